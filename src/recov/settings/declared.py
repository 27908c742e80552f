"""Sections for the settings that estimators and systems declare for themselves, with `options.setting`."""

import dataclasses
import re
from functools import cache
from typing import Annotated, Any

from pydantic import ConfigDict, Field, create_model

from recov.estimators import ESTIMATORS, estimator_type
from recov.options import option
from recov.settings.fields import Cells, Number, Section, Whole
from recov.systems import BUILT_IN, CUSTOM, system_type
from recov.tasks.cells import CellChoice

OWN_SYSTEM = re.compile(r".+\.py:\w+")


class AnyKeywords(Section):
    model_config = ConfigDict(extra="allow")


@cache
def section_of(kind: Any) -> type[Section]:
    fields: dict[str, Any] = {}
    for field in filter(lambda field: field.metadata, dataclasses.fields(kind)):
        details = dict(field.metadata)
        if field.type in (int, float) and not {"gt", "ge"} & set(details):
            details |= {"ge": 1} if field.type is int else {"gt": 0}
        checked = {int: Whole, float: Number, CellChoice: Cells}.get(field.type, field.type)
        fields[field.name] = Annotated[checked, Field(**details)], field.default
    return create_model(kind.__name__, __base__=Section, **fields)


def _estimator_field(name: str) -> Any:
    section = section_of(estimator_type(name))
    return section, Field(section(), description=estimator_type(name).__doc__)


EstimatorSections: Any = create_model(
    "Sections", __base__=Section, **{one: _estimator_field(one) for one in ESTIMATORS}
)


def system_name(system: Any) -> str:
    """That of the module in `recov.systems`."""
    if callable(system) or (isinstance(system, str) and OWN_SYSTEM.fullmatch(system)):
        return CUSTOM
    if not isinstance(system, str) or system not in BUILT_IN:
        raise ValueError(f"{option('system')}: should be {', '.join(BUILT_IN)} or FILE.py:FUNCTION, not {system!r}")
    return system


def parameters_of(name: str) -> type[Section]:
    return AnyKeywords if name == CUSTOM else section_of(system_type(name))
