"""Write the default config with each setting's meaning: `python -m recov.settings.reference`."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml
from pydantic import BaseModel

from recov.settings import automatic
from recov.settings.study import Settings

HEADER = """\
# The default study, and the reference for every setting. Other configs overlay this one and hold
# only what differs. `python -m recov.settings.reference` prints it from the settings model.
# A value of auto follows the system, or the question.
"""


def default_config() -> str:
    return HEADER + "\n".join(_lines(Settings(), "", "")) + "\n"


def _lines(section: BaseModel, indent: str, path: str) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        value, plain = getattr(section, name), section.model_dump()[name]
        if not indent:
            yield ""
        prefix = f"{indent}# "
        yield from textwrap.wrap(field.description or "", 108, initial_indent=prefix, subsequent_indent=prefix)
        if isinstance(value, BaseModel) and plain:
            yield f"{indent}{name}:"
            yield from _lines(value, indent + "  ", f"{path}{name}.")
        elif isinstance(value, list) and value and isinstance(value[0], BaseModel):
            yield f"{indent}{name}:"
            yield from (f"{indent}  - {_inline(item)}" for item in plain)
        elif path + name in automatic.KEYS:
            yield f"{indent}{name}: auto  # {_inline(plain)} for Lorenz-96"
        else:
            yield f"{indent}{name}: {_inline(plain)}"


def _inline(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]


if __name__ == "__main__":
    print(default_config(), end="")
