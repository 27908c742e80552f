"""Fields that accept a value however YAML or `--config` delivers it, and faults worded by their option."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, ValidationError

from recov.errors import InputError
from recov.estimators import ESTIMATORS
from recov.options import option

Word = TypeVar("Word")
Item = TypeVar("Item")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, validate_default=True
    )


def _as_number(value: Any) -> Any:
    """YAML reads `1e6` as text, and `--config` passes nested values as text."""
    if isinstance(value, bool):
        raise ValueError("a number is needed, not true or false")
    try:
        return float(value) if isinstance(value, str) and not value.isdecimal() else value
    except ValueError:
        return value


def _word_or_value(value: Any) -> str:
    is_word = isinstance(value, str) and value[:1].isalpha() and value not in ESTIMATORS
    return "word" if is_word else "value"


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | None) else [value]


def _in_order(values: list[Any]) -> list[Any]:
    if not values:
        raise ValueError("the list is empty")
    return sorted(set(values))


Number = Annotated[float, BeforeValidator(_as_number)]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[Number, Field(gt=0, lt=1)]
Whole = Annotated[int, BeforeValidator(_as_number), Field(ge=0, lt=2**31)]
Count = Annotated[Whole, Field(ge=1)]

SetOf = Annotated[list[Item], BeforeValidator(as_list), AfterValidator(_in_order)]
"""A list whose order and repeats mean nothing. One bare value stands for a list of one."""

WordOr = Annotated[Annotated[Word, Tag("word")] | Annotated[Item, Tag("value")], Discriminator(_word_or_value)]
"""A keyword or a value. A fault is reported against the one that was meant, not both."""

Cells = WordOr[Literal["representative", "all"], SetOf[tuple[Whole, Whole]]]
Forcings = WordOr[Literal["all"], SetOf[Number]]
EstimatorNames: Any = SetOf[Literal[tuple(ESTIMATORS)]]  # type: ignore[misc, valid-type]


def validated[Model: BaseModel](model: type[Model], given: Mapping[str, Any], between: str = "; ") -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        faults = dict.fromkeys(_describe(error, list(_keys(model))) for error in invalid.errors())
        raise InputError(between.join(faults)) from None


def _describe(error: Mapping[str, Any], keys: list[str]) -> str:
    known = {part for key in keys for part in key.split(".")}
    place = error["loc"]
    if place[:1] == ("cases",) and len(place) > 1 and place[2:] != ("[key]",):
        within = _describe({**error, "loc": place[2:]}, keys)
        return f"cases.{place[1]}{'.' if place[2:] else ': '}{within.lstrip(': ')}"
    label = place[1] if place[:1] in (("data",), ("cases",)) and len(place) > 1 else None
    if error["type"] in ("extra_forbidden", "invalid_key"):
        return _unknown([str(part) for part in place[:-1] if not isinstance(part, int)], str(place[-1]), label, keys)
    key = ".".join(str(part) for part in place if part in known or part == label)
    key = option(key) if key else ""
    if error["type"] == "value_error":
        return f"{key}: {error['ctx']['error']}".lstrip(": ")
    if error["type"] == "string_pattern_mismatch":
        return f"{key}: a label starts with a letter or digit, and has only those, '_', '.' and '-'"
    if error["type"] in ("model_type", "dict_type"):
        return f"{key}: this is a section and takes keys of its own, not {error['input']!r}"
    given = "" if error["type"] == "missing" else f", not {error['input']!r}"
    return f"{key}: {error['msg'].replace('Input should', 'should')}{given}"


def _unknown(section: list[str], name: str, label: str | None, keys: list[str]) -> str:
    """Suggest the same name in another section, or else the nearest spelling."""
    key = ".".join([*section, name])
    keys = [known.replace("data.", f"data.{label or 'LABEL'}.") for known in keys]
    moved = [known for known in keys if known.split(".")[-1] == name]
    nearest = moved or difflib.get_close_matches(key, keys, n=1, cutoff=0.5)
    return f"{option(key)}: unknown key" + (f"; did you mean {' or '.join(map(option, nearest))}?" if nearest else "")


def _keys(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel) and kind is not model:
                yield from (f"{name}.{key}" for key in _keys(kind))
