"""Dynamical systems that generate snapshots.

A built-in one is a module here whose `SYSTEM` is a subclass of `base.System`, and has an entry in
`settings/systems.py`. They are imported by name, so that editing one never reruns another.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recov.systems.base import System


def build(name: str, **keywords: Any) -> "System":
    return import_module(f"{__name__}.{name}").SYSTEM(**keywords)
