"""Random Fourier probes (Eq. 34) and their statistics (Eqs. 42–44), a tile at a time on the CPU or the GPU."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
from scipy.spatial.distance import pdist

SMALLEST_HALVED = 48
ROWS_AT_ONCE, WIDEST_TILE = 4096, 2000
MEDIAN_SAMPLE_ROWS = 1000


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


def median_distance(points: np.ndarray, rng: np.random.Generator) -> float:
    """The median heuristic, over the distinct pairs of a subsample."""
    distances = pdist(points[rng.permutation(len(points))[:MEDIAN_SAMPLE_ROWS]])
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def draw(dimension: int, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """(dimension, count) frequencies for a unit lengthscale, and phases. More probes extend fewer."""
    for_frequencies, for_phases = rng.spawn(2)
    return for_frequencies.normal(size=(count, dimension)).T, for_phases.uniform(0, 2 * np.pi, count)


def tiles_for(counts: Sequence[int]) -> list[slice]:
    """Split the probes into tiles, with an edge at each of the increasing `counts`."""
    edges = [0]
    for count in counts:
        pieces = math.ceil((count - edges[-1]) / WIDEST_TILE)
        edges += [edges[-1] + (count - edges[-1]) * i // pieces for i in range(1, pieces + 1)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


class Probes:
    """The probes at one lengthscale. The factor √2 cancels in every statistic and is left out."""

    def __init__(self, points: np.ndarray, frequencies: np.ndarray, phases: np.ndarray, backend: Backend) -> None:
        self.backend = backend
        self._points = backend.xp.asarray(np.c_[points, np.ones(len(points))], np.float32)
        self._waves = backend.xp.asarray(np.vstack([frequencies, phases]), np.float32)

    def values(self, rows: slice, tile: slice) -> Any:
        """(rows, probes) in float32. Rounding only makes a slightly different, equally valid probe."""
        return self.backend.xp.cos(self._points[rows] @ self._waves[:, tile])


class TileStatistics(NamedTuple):
    second_moment: np.ndarray
    """(probes,): v̂."""
    covariance: np.ndarray
    """(components, probes): μ̂."""
    t: np.ndarray
    """(probes,): the largest |t| over the components."""
    null_maxima: np.ndarray
    """(draws,): the largest |t| over this tile in each bootstrap draw."""


def tile_statistics(
    probes: Probes, tile: slice, residual: np.ndarray, multipliers: np.ndarray, block_rows: int
) -> TileStatistics:
    """`multipliers` is (blocks, draws): each stretch of `block_rows` rows shares one."""
    xp = probes.backend.xp
    count, components = residual.shape
    width, draws = tile.stop - tile.start, multipliers.shape[1]
    squares = xp.zeros((1 + components, width), np.float64)
    sums = xp.zeros((components, width), np.float64)
    resampled = xp.zeros((draws, components * width), np.float32)

    step = max(1, ROWS_AT_ONCE // block_rows) * block_rows
    for start in range(0, count, step):
        rows = slice(start, start + step)
        psi, e = probes.values(rows, tile), xp.asarray(residual[rows], np.float32)
        squares += xp.hstack([xp.ones_like(e[:, :1]), e**2]).T @ psi**2
        if short := -len(e) % block_rows:
            psi, e = (xp.pad(array, ((0, short), (0, 0))) for array in (psi, e))
        by_block = e.reshape(-1, block_rows, components).mT @ psi.reshape(-1, block_rows, width)
        sums += by_block.sum(axis=0)
        xi = xp.asarray(multipliers[start // block_rows :][: len(by_block)])
        resampled += xi.T @ by_block.reshape(len(by_block), -1)

    block_sizes = np.minimum(block_rows, count - np.arange(0, count, block_rows)).astype(np.float32)
    mean = sums / count
    noise = xp.sqrt(xp.where(squares[1:] > 0, squares[1:], np.inf))
    centring = xp.asarray(block_sizes @ multipliers)[:, None, None] * mean.astype(np.float32)
    null = xp.abs(resampled.reshape(draws, components, width) - centring) / noise.astype(np.float32)
    parts = squares[0] / count, mean, (xp.abs(sums) / noise).max(axis=0), null.max(axis=(1, 2))
    return TileStatistics(*map(np.asarray, parts))
