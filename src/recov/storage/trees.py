"""Nested dataclasses and named tuples as JSON, with their arrays set aside by name."""

import dataclasses
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from recov.storage import archives

STRUCTURE, ARRAY = "structure", "$array"


def save(path: Path, tree: Any) -> None:
    arrays: dict[str, Any] = {}
    archives.save(path, {STRUCTURE: json.dumps(encoded(tree, arrays)), **arrays})


def load[Tree](path: Path, kind: type[Tree]) -> Tree:
    arrays = archives.load(path)
    return decoded(kind, structure_of(arrays), arrays)


def structure_of(arrays: Mapping[str, Any]) -> Any:
    return json.loads(str(arrays[STRUCTURE]))


def encoded(value: Any, arrays: dict[str, Any], name: str = "") -> Any:
    """JSON data. Each array is put in `arrays`, under the path of its field."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: encoded(item, arrays, f"{name}.{key}".lstrip(".")) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encoded(item, arrays, f"{name}.{index}") for index, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return {ARRAY: name}
    return value.item() if isinstance(value, np.generic) else value


def decoded(kind: Any, stored: Any, arrays: Mapping[str, Any]) -> Any:
    """The inverse of `encoded`. The annotations of `kind` say what to build, so a file never names a class."""
    if get_origin(kind) in (Union, UnionType):
        kind = next(one for one in get_args(kind) if one is not NoneType)
    if isinstance(stored, list):
        items = [decoded(next(iter(get_args(kind)), Any), item, arrays) for item in stored]
        return tuple(items) if get_origin(kind) is tuple else items
    if not isinstance(stored, dict):
        return stored
    if ARRAY in stored:
        return arrays[stored[ARRAY]]
    if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
        return kind(**{name: decoded(_annotations(kind)[name], item, arrays) for name, item in stored.items()})
    return {name: decoded(Any, item, arrays) for name, item in stored.items()}


_annotations = cache(get_type_hints)
