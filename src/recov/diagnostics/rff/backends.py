"""The array library that the RFF check computes with."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np

SMALLEST_HALVED = 48


class Backend(NamedTuple):
    xp: Any
    solve_triangular: Callable[..., Any]
    """(matrix, right, lower=…) -> matrix⁻¹ right."""


def _solve_by_halves(matrix: np.ndarray, right: np.ndarray, *, lower: bool) -> np.ndarray:
    """SciPy's solver has a BLAS of its own, whose threads and NumPy's would spin against each other."""
    solution = np.array(right, order="C")

    def solve(a: np.ndarray, x: np.ndarray) -> None:
        if len(a) <= SMALLEST_HALVED:
            x[:] = np.linalg.inv(a) @ x
            return
        first, second = (slice(len(a) // 2), slice(len(a) // 2, None))[:: 1 if lower else -1]
        solve(a[first, first], x[first])
        x[second] -= a[second, first] @ x[first]
        solve(a[second, second], x[second])

    solve(matrix, solution)
    return solution


NUMPY = Backend(np, _solve_by_halves)
JAX = Backend(jnp, jax.scipy.linalg.solve_triangular)


def fastest_backend() -> Backend:
    """On a CPU, OpenBLAS multiplies and factorises in float64 faster than XLA does."""
    return NUMPY if jax.default_backend() == "cpu" else JAX
