"""Field types that accept a value however YAML or `--config` happens to deliver it."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag

from recov.estimators import ESTIMATORS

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
EstimatorName = Literal[tuple(ESTIMATORS)]  # type: ignore[valid-type]
