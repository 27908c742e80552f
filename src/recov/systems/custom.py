"""A user's own system: a function from a (sites,) state to its tendency, stepped by RK4."""

import hashlib
import runpy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.errors import InputError
from recov.options import option
from recov.systems.base import System


@dataclass(frozen=True, eq=False)
class Custom(System):
    sites: int = 40
    time_step: float = 0.01
    function: Any = None
    """The function itself, or `FILE.py:NAME`."""
    parameters: dict[str, Any] = field(default_factory=dict)
    checksum: str = ""
    """Of that file, as it was when the study was planned."""

    @property
    def title(self) -> str:
        return f"The system {getattr(self.function, '__name__', self.function)}"

    def suggestions(self) -> dict[str, Any]:
        return {"simulation.snapshots": 256_000, "diagnostics.lyapunov.duration": max(20, round(8e5 / self.sites**2))}

    def __post_init__(self) -> None:
        if self.function is not None:
            _ = self._tried

    def tendency(self, x: jax.Array) -> jax.Array:
        return jax.vmap(self._tried, in_axes=1, out_axes=1)(x)

    @cached_property
    def _tried(self) -> Callable[[jax.Array], jax.Array]:
        """The function with its parameters. It is tried once, so that a fault is named plainly."""
        function = self.function
        if checksum_of(function) != self.checksum:
            raise InputError(f"{self.title} changed after this job was planned. Run the workflow again.")
        try:
            if isinstance(function, str):
                file, _, name = function.rpartition(":")
                if not callable(function := runpy.run_path(file).get(name)):
                    raise NameError(f"the file defines no function {name}")
            bound = partial(function, **self.parameters)
            with jax.enable_x64(True):
                result = jax.eval_shape(lambda x: jnp.asarray(bound(x)), np.zeros(self.sites))
        except (jax.errors.JAXTypeError, jax.errors.JAXIndexError) as error:
            raise InputError(
                f"{self.title} cannot be compiled ({type(error).__name__}). Write it with jax.numpy in place of "
                "numpy, and with jnp.where in place of an if on the state."
            ) from error
        except Exception as error:  # the user's own code can raise anything
            raise InputError(f"{self.title} failed with {type(error).__name__}: {error}") from error
        if result.shape != (self.sites,) or result.dtype.kind != "f":
            raise InputError(
                f"{self.title} must return {self.sites} real values, not {result.shape} of {result.dtype}."
            )
        return bound


def checksum_of(function: Any) -> str:
    """Of the file in `FILE.py:NAME`. A function itself has none."""
    if not isinstance(function, str):
        return ""
    file = Path(function.rpartition(":")[0])
    if not file.is_file():
        raise InputError(f"{option('system')}: there is no {file.resolve()}")
    return hashlib.sha256(file.read_bytes()).hexdigest()
