"""Random Fourier probes (Eq. 34), evaluated a tile at a time on the CPU or the GPU."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from recov.diagnostics.rff.backends import Backend

WIDEST_TILE = 2000
MEDIAN_SAMPLE_ROWS = 1000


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
