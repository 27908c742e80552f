"""Filters that are sampled at every m-th point, on any grid. k_cut is the number of samples along the longest axis.

A predictor is told the smoothest field that has the same samples. That says as much as they do, and its columns can
be standardised shell by shell.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from recov.grid import Array, Grid, along_axes
from recov.tasks.observations import Observation, RingBoxes, RingSites, by_cutoff

type Kernel = Callable[[Grid, int], np.ndarray]
"""A line and a spacing -> the (points, points) matrix of a filter."""

GAUSSIAN_WIDTH = 2
"""In spacings of the samples."""


def point_kernel(line: Grid, spacing: int) -> np.ndarray:
    return np.eye(line.points)


def _box_kernel(line: Grid, spacing: int) -> np.ndarray:
    box = np.arange(line.points) // spacing
    return (box[:, None] == box) / spacing


def _gaussian_kernel(line: Grid, spacing: int) -> np.ndarray:
    """It has the second moment of a box of that width."""
    wavenumbers = (np.pi if line.bounded else 2 * np.pi) * line.shells / line.points
    return line.basis() * np.exp(-((wavenumbers * GAUSSIAN_WIDTH * spacing) ** 2) / 24) @ line.basis().T


class Filter(Observation):
    NESTED = False
    kernel: Kernel

    @cached_property
    def counts(self) -> dict[int, int]:
        shape, common = self.grid.shape, math.gcd(*self.grid.shape)
        spacings = [m for m in range(common, 0, -1) if common % m == 0 and min(shape) >= 2 * m]
        return {max(shape) // m: len(self.places(max(shape) // m)) for m in spacings}

    def places(self, k_cut: int) -> np.ndarray:
        highest = [[_waves(line, self.spacing(k_cut))] for line in self._lines]
        return np.flatnonzero(np.all(self.grid.waves < highest, axis=0))

    def spacing(self, k_cut: int) -> int:
        return max(self.grid.shape) // k_cut

    def sees_all(self, k_cut: int) -> bool:
        return self.spacing(k_cut) == 1

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        def values(columns: Array, k_cut: int) -> Array:
            smooth = self.from_samples(self.samples(self.grid.field(columns), k_cut), k_cut)
            own = self.grid.columns(smooth)[:, self.places(k_cut)]
            return columns.__array_namespace__().pad(own, ((0, 0), (0, self.width - own.shape[1])))

        return by_cutoff(values, columns, k_cut)

    def as_columns(self, values: Array, k_cut: Array) -> Array:
        def placed(values: Array, k_cut: int) -> Array:
            sources = np.full(self.grid.size, self.counts[k_cut])
            sources[self.places(k_cut)] = np.arange(self.counts[k_cut])
            return values.__array_namespace__().pad(values[:, : self.counts[k_cut]], ((0, 0), (0, 1)))[:, sources]

        return by_cutoff(placed, values, k_cut)

    def projected(self, columns: Array, k_cut: Array) -> Array:
        def least(columns: Array, k_cut: int) -> Array:
            lifts = [_least(self.kernel, line, self.spacing(k_cut)) for line in self._lines]
            return self.grid.columns(along_axes(lifts, self.samples(self.grid.field(columns), k_cut)))

        return by_cutoff(least, columns, k_cut)

    def samples(self, field: Array, k_cut: int) -> Array:
        """(..., *shape) values -> the filtered values on the coarse grid."""
        return along_axes([_sampling(self.kernel, line, self.spacing(k_cut)) for line in self._lines], field)

    def from_samples(self, samples: np.ndarray, k_cut: int) -> np.ndarray:
        return self.smoothest(samples, k_cut, self.kernel)

    def smoothest(self, samples: Array, k_cut: int, kernel: Kernel) -> Array:
        """The field of the lowest waves that a `kernel` turns into these samples."""
        return along_axes([_smoothest(kernel, line, self.spacing(k_cut)) for line in self._lines], samples)

    @property
    def _lines(self) -> list[Grid]:
        return [self.grid.line(axis) for axis in range(len(self.grid.shape))]


class Sites(Filter):
    """The values at every m-th point along each axis."""

    WORDS = "k_cut evenly spaced sites"
    AXIS = "Sites observed"
    TOO_COARSE = "no spacing divides every side"
    ON_RING = RingSites
    FILTERS = False
    kernel = staticmethod(point_kernel)


class Boxes(Filter):
    """The averages over boxes of m points along each axis."""

    WORDS = "the averages over k_cut equal boxes"
    AXIS = "Boxes observed"
    TOO_COARSE = "no box size divides every side"
    ON_RING = RingBoxes
    kernel = staticmethod(_box_kernel)


class Gaussian(Filter):
    """A Gaussian filter two spacings wide, at every m-th point along each axis."""

    WORDS = "a Gaussian filter at k_cut evenly spaced sites"
    AXIS = "Filtered sites observed"
    TOO_COARSE = Sites.TOO_COARSE
    kernel = staticmethod(_gaussian_kernel)


def _waves(line: Grid, spacing: int) -> int:
    """How many of a line's waves the samples resolve. At their Nyquist wavenumber, both the cosine and the sine."""
    count = line.points // spacing
    return count if line.bounded else min(count // 2 * 2 + 1, line.points)


@cache
def _sampling(kernel: Kernel, line: Grid, spacing: int) -> np.ndarray:
    return np.eye(line.points) if spacing == 1 else kernel(line, spacing)[::spacing].copy()


@cache
def _least(kernel: Kernel, line: Grid, spacing: int) -> np.ndarray:
    return np.linalg.pinv(_sampling(kernel, line, spacing))


@cache
def _smoothest(kernel: Kernel, line: Grid, spacing: int) -> np.ndarray:
    waves = line.basis()[:, : _waves(line, spacing)]
    return waves @ np.linalg.pinv(_sampling(kernel, line, spacing) @ waves)
