"""Estimators of the conditional mean of a target, given an observation.

To add one, write a module here with a subclass of `base.Estimator`, and list it in `ESTIMATORS`. They are imported
by name, so that editing one never reruns another.
"""

from importlib import import_module
from typing import Any

ESTIMATORS = {
    "linear": "Linear",
    "triad": "Triad",
    "equivariant": "Equivariant",
    "dense": "Dense",
    "mlp": "Mlp",
    "rewind": "Rewind",
}
"""Each module, with its class."""


def estimator_type(name: str) -> Any:
    return getattr(import_module(f"{__name__}.{name}"), ESTIMATORS[name])
