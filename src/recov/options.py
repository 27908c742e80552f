"""Options: how a class declares its own, and how a message names one."""

import dataclasses
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

AT = "@"
"""In the label of a dataset, it parts the entry under `data` from a position."""
READING_KEYS = """variable time_axis site_axis bounded run_axis variable_axis by slice select burn_in cycle trend
    independent given given_variable""".split()  # noqa: SIM905


def setting(default: Any, description: str, **bounds: float) -> Any:
    """A dataclass field that users can set. The `bounds` are `gt`, `ge` and `le`; numbers are positive by default.

    `recov.settings` validates these fields, so that the class itself needs no pydantic.
    """
    return dataclasses.field(default=default, metadata={"description": description, **bounds})


def keyword(key: str) -> str:
    """The Python keyword for a config key: `data.LABEL.burn_in` is `burn_in`."""
    return key.rpartition(".")[2] if key.startswith("data.") else key


_SPELLING: ContextVar[Callable[[str], str]] = ContextVar("spelling", default=keyword)


def option(key: str) -> str:
    """An option, given by its config key or keyword, as the caller spells it: a flag, a keyword or a config key."""
    return _SPELLING.get()(key)


def option_set(key: str, *values: object) -> str:
    """An option with its values, ready to be pasted: `--site-axis 1 --site-axis 2`, or `site_axis=[1, 2]`."""
    name, texts = option(key), list(map(str, values))
    if name.startswith("--"):
        return " ".join(f"{name} {shlex.quote(text)}" for text in texts)
    literals = [int(text) if text.isdecimal() and key != "slice" else text for text in texts]
    return f"{name}{': ' if '.' in name else '='}{literals[0] if len(literals) == 1 else literals!r}"


@contextmanager
def spelled_by(spelling: Callable[[str], str]) -> Iterator[None]:
    before = _SPELLING.set(spelling)
    try:
        yield
    finally:
        _SPELLING.reset(before)


def for_data(label: str) -> AbstractContextManager[None]:
    """Within this, the options that say how to read files are those of one entry under `data`."""
    spelling = _SPELLING.get()
    return spelled_by(lambda key: spelling(f"data.{label}.{key}" if key in READING_KEYS else key))
