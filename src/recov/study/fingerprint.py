"""Hashes of what decides a result: settings, files and source code."""

import ast
import hashlib
import io
import json
import re
import tokenize
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from recov.storage.owned import checksum

PACKAGE = Path(__file__).parents[1]


def digest(value: Any) -> str:
    """A hash of JSON data that ignores the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def content_fingerprint(paths: Sequence[Path]) -> str:
    """A hash of the bytes of files, and of the files in folders such as Zarr stores."""
    found = [(top, path) for top in paths for path in (top, *sorted(top.rglob("*"))) if path.is_file()]
    return digest([(path.relative_to(top).as_posix(), checksum(path)) for top, path in found])


@cache
def source_fingerprint(script: Path, modules: tuple[str, ...] = ()) -> str:
    """A hash of a script, of `modules` that it imports by name, and of all of recov that those import."""
    found: dict[Path, str] = {}
    pending = [script, *filter(None, map(_module_file, modules))]
    while pending:
        if (path := pending.pop()) not in found:
            found[path], used = _read(path)
            pending += used
    return digest(sorted(found.values()))


def code_of(source: str, tree: ast.Module) -> str:
    """The source's own text, less comments, docstrings and blank lines. No version of Python rewrites it."""
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline) if "#" in source else ():
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = token.line[: token.start[1]]
    for node in _statements(tree):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring and not lines[node.lineno - 1][: node.col_offset].strip():
            lines[node.lineno - 1 : node.end_lineno] = [""] * ((node.end_lineno or 0) - node.lineno + 1)
    return "\n".join(filter(None, map(str.rstrip, lines)))


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """A file's code, and the modules and the files beside it that it uses."""
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return source, []
    tree = ast.parse(source)
    used = [path.with_name(name) for name in re.findall(r'__file__\)\.with_name\("([\w.]+)"\)', source)]
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            used += filter(None, (_module_file(alias.name) for alias in node.names))
        elif isinstance(node, ast.ImportFrom):
            used += filter(
                None, (_module_file(f"{node.module}.{a.name}") or _module_file(node.module) for a in node.names)
            )
    return code_of(source, tree), used


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, ast.expr):
            yield from _statements(child)


@cache
def _module_file(name: str | None) -> Path | None:
    top, *parts = (name or "").split(".")
    stem = PACKAGE.joinpath(*parts)
    candidates = [stem / "__init__.py", stem.with_suffix(".py")] if top == "recov" else []
    return next((path for path in candidates if path.is_file()), None)
