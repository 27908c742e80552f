"""A user's own system: a function from a (sites,) state to its tendency, stepped by RK4."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.errors import InputError
from recov.systems.base import System


@dataclass(frozen=True)
class Custom(System):
    sites: int
    time_step: float
    name: str
    function: Callable[[jax.Array], jax.Array]

    @property
    def title(self) -> str:
        return f"The system {self.name}"

    def tendency(self, x: jax.Array) -> jax.Array:
        return jax.vmap(self.function, in_axes=1, out_axes=1)(x)


def loaded(sites: int, time_step: float, function: Any, parameters: dict[str, Any]) -> Custom:
    """`function` is the function itself or `FILE.py:NAME`. It is tried once, so that a fault is named at once."""
    name = function if isinstance(function, str) else getattr(function, "__name__", "function")
    try:
        if isinstance(function, str):
            file, _, attribute = function.rpartition(":")
            if not callable(function := runpy.run_path(file).get(attribute)):
                raise NameError(f"the file defines no function {attribute}")
        bound = partial(function, **parameters)
        with jax.enable_x64(True):
            result = jax.eval_shape(lambda x: jnp.asarray(bound(x)), np.zeros(sites))
    except (jax.errors.JAXTypeError, jax.errors.JAXIndexError) as error:
        raise InputError(
            f"The system {name} cannot be compiled ({type(error).__name__}). Write it with jax.numpy in place of "
            "numpy, and with jnp.where in place of an if on the state."
        ) from error
    except Exception as error:  # the user's own code can raise anything
        raise InputError(f"The system {name} failed with {type(error).__name__}: {error}") from error
    if result.shape != (sites,) or result.dtype.kind != "f":
        raise InputError(f"The system {name} must return {sites} real values, not {result.shape} of {result.dtype}.")
    return Custom(sites, time_step, name, bound)


SYSTEM = loaded
