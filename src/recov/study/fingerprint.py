"""Hashes of what decides a result: settings and source code."""

import ast
import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from recov.storage.owned import checksum

PACKAGE = Path(__file__).parents[1]


def digest(value: Any) -> str:
    """A hash of JSON data that ignores the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def content_fingerprint(paths: Sequence[Path]) -> str:
    """A hash of the bytes of files, and of the files in folders such as Zarr stores."""
    found = [(top, path) for top in paths for path in (top, *sorted(top.rglob("*"))) if path.is_file()]
    return digest([(path.relative_to(top).as_posix(), checksum(path)) for top, path in found])


@cache
def source_fingerprint(script: Path, extras: tuple[str, ...] = ()) -> str:
    """A hash of a script, all of recov that it imports, and `extras` (files named from the package's root).

    Comments, docstrings and layout do not count.
    """
    found: dict[Path, str] = {}
    pending = [script, *(PACKAGE / extra for extra in extras)]
    while pending:
        if (path := pending.pop()) not in found:
            found[path], imported = _read(path)
            pending += imported
    return digest(sorted(found.values()))


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    if path.suffix != ".py":
        return path.read_text(encoding="utf-8"), []
    tree = ast.parse(path.read_bytes())
    imported: list[Path] = []
    for node in ast.walk(tree):
        imported += _imported_files(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
    return ast.unparse(tree), imported


def _is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imported_files(node: ast.AST) -> Iterator[Path]:
    if isinstance(node, ast.Import):
        modules = [_module_file(alias.name) for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        modules = [_module_file(f"{node.module}.{a.name}") or _module_file(node.module) for a in node.names]
    else:
        return
    yield from filter(None, modules)


def _module_file(name: str | None) -> Path | None:
    top, *parts = (name or "").split(".")
    stem = PACKAGE.joinpath(*parts)
    candidates = [stem / "__init__.py", stem.with_suffix(".py")] if top == "recov" else []
    return next((path for path in candidates if path.is_file()), None)
