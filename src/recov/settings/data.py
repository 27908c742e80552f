"""Settings that name a user's files, and say how to read them."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from recov.settings.fields import Section, Whole, as_list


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


class Reading(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    variable: str | None = None
    time_axis: str | None = None
    site_axis: str | None = None
    slice: Annotated[str | None, BeforeValidator(_as_index)] = None
    burn_in: Whole = 0
    given_variable: str | None = None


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
