"""Named arrays in a versioned `.npz` file. Like every file that recov writes, it appears whole or not at all."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from recov.errors import StoreError

FORMAT_KEY = "recov_format"
FORMAT_VERSION = 3
"""`intermediates` and `old_predictors` read the blocks and predictors of versions 1 and 2."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path to write; on success the draft becomes `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{path.name}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def save(path: Path, arrays: Mapping[str, Any]) -> None:
    versioned: dict[str, Any] = {FORMAT_KEY: FORMAT_VERSION, **arrays}
    with replacing(path) as draft:
        np.savez(draft, allow_pickle=False, **versioned)


def load(path: Path, names: Iterable[str] | None = None) -> dict[str, Any]:
    """Read those of the named arrays that are there, or all. The zip checksums catch truncation and corruption."""
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            require_format(path, stored.get(FORMAT_KEY) if isinstance(stored, Mapping) else None, FORMAT_VERSION)
            return {name: stored[name] for name in names or stored if name in stored and name != FORMAT_KEY}
    except (BadZipFile, EOFError, FileNotFoundError, ValueError) as error:
        raise StoreError(f"{path} is missing or damaged. Delete its folder and run again.") from error


def require_format(path: Path, found: Any, supported: int) -> None:
    if found is None:
        raise StoreError(f"{path} was not written by recov: it has no format version.")
    if not any(found == version for version in range(1, supported + 1)):
        raise StoreError(f"{path} has format version {found} and this recov reads up to {supported}. Upgrade recov.")
