"""Settings that name a user's files, and say how to read them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from recov.settings.fields import Number, Section, Whole, WordOr, as_list


def _as_index(value: Any) -> Any:
    """Python's own slices become text. A bare number is refused, because YAML reads 1:20 as the number 80."""
    if isinstance(value, int | float):
        raise ValueError("put the slice in quotes")
    parts = value if isinstance(value, tuple) else [value] if isinstance(value, slice) else None
    if parts is None:
        return value
    bounds = [(part.start, part.stop, part.step) if isinstance(part, slice) else [part] for part in parts]
    return ",".join(":".join("" if n is None else "..." if n is ... else str(n) for n in part) for part in bounds)


Label = Annotated[str, BeforeValidator(str), Field(pattern=r"^[^\W_][\w.-]{0,79}$")]


def _as_selections(value: Any) -> Any:
    """{"lat": 50} and {"lat": slice(30, 60)} become text."""
    if not isinstance(value, Mapping):
        return _as_names(value)
    return [f"{name}={_as_index(at).removesuffix(':') if isinstance(at, slice) else at}" for name, at in value.items()]


def _require_value(selection: str) -> str:
    if not selection.partition("=")[2].strip():
        raise ValueError(f"write it as lat=50 or lat=30:60, not {selection!r}")
    return selection


def _as_names(value: Any) -> Any:
    return [] if value is None else as_list(value)


Names = Annotated[list[str], BeforeValidator(_as_names)]


class Reading(Section):
    """docs/your-data.md says what each one does."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    variable: Names = []
    time_axis: str | None = None
    site_axis: Annotated[Names, Field(max_length=3)] = []
    bounded: Names = []
    run_axis: str | None = None
    variable_axis: str | None = None
    by: str | None = None
    slice: Annotated[str | None, BeforeValidator(_as_index)] = None
    select: Annotated[list[Annotated[str, AfterValidator(_require_value)]], BeforeValidator(_as_selections)] = []
    burn_in: Whole = 0
    cycle: WordOr[Literal["auto", "none"], Annotated[Number, Field(ge=2)]] = "auto"
    trend: Literal["auto", "none", "linear"] = "auto"
    independent: bool = False
    given_variable: Names = []


class Data(Reading):
    files: Annotated[list[Any], BeforeValidator(as_list)]
    """Paths or, from Python, arrays too."""
    given: Annotated[list[Any], BeforeValidator(as_list)] = []

    def as_config(self, root: Path) -> dict[str, Any]:
        """Relative paths start at `root`. Arrays have no place in a config."""
        paths = {key: getattr(self, key) for key in ("files", "given")}
        for key, sources in paths.items():
            are_paths = all(isinstance(source, str | os.PathLike) for source in sources)
            paths[key] = [str(root / Path(source).expanduser()) for source in sources] if are_paths else []
        return paths | self.model_dump(exclude=set(paths))
