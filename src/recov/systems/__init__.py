"""Dynamical systems that generate snapshots.

To add one, write a module here with a subclass of `base.System`, and list it in `BUILT_IN`. They are imported by
name, so that editing one never reruns another.
"""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

from recov.grid import Grid

BUILT_IN = {
    "lorenz96": "Lorenz96",
    "two_scale": "TwoScale",
    "kuramoto_sivashinsky": "KuramotoSivashinsky",
    "kolmogorov": "Kolmogorov",
}
"""Each module, with its class."""
CUSTOM = "custom"


def system_type(name: str) -> Any:
    return getattr(import_module(f"{__name__}.{name}"), "Custom" if name == CUSTOM else BUILT_IN[name])


@dataclass(frozen=True)
class SystemSpec:
    """A system as plain data, which can be stored and needs no JAX until it is built."""

    name: str
    keywords: dict[str, Any]

    @cached_property
    def built(self) -> Any:
        return system_type(self.name)(**self.keywords)


class Ensemble(NamedTuple):
    system: SystemSpec
    start: str
    members: int
    length: int
    """Snapshots of each member."""
    stride: int
    burn_in: int
    seed: int

    @property
    def grid(self) -> Grid:
        """Without building the system, which would run a user's own code."""
        return system_type(self.system.name)(sites=self.system.keywords["sites"]).grid
