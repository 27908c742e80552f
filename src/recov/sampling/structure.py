"""Along which axes a field's law is the same from place to place, and which of the grid's waves it uses.

Along such an axis, the time mean of the field, or of any square of it, has no wave but the uniform one.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from recov.grid import Grid
from recov.snapshots import Rows, Snapshots

STRETCHES, SAMPLED_VALUES = 32, 2**23
FALSE_ALARMS = 1e-3
MOST_HARMONICS = 3
FAINTEST = 1e-6
"""Of a quantity's strongest wave: the mean below which a wave holds only round-off."""


class Structure(NamedTuple):
    """For each axis."""

    homogeneous: list[bool]
    harmonics: list[list[int]]
    """The wavenumbers with which the law varies most clearly."""
    waves: list[int]
    """How many of the waves along it hold more than round-off."""


def structure_of(snapshots: Snapshots, fitting: Rows, mean: np.ndarray, scale: np.ndarray) -> Structure:
    """From the `mean` and the `scale` of each column, which is 0 if it holds only round-off."""
    grid = snapshots.grid
    rows = fitting[:: math.ceil(len(fitting) / max(STRETCHES, SAMPLED_VALUES // grid.size))]
    t, count = np.zeros(grid.size), min(STRETCHES, len(rows))
    if count > 2:
        stretches = (rows[len(rows) * i // count : len(rows) * (i + 1) // count] for i in range(count))
        t = _largest_t(np.stack([_means(grid, snapshots.columns(own), mean, scale) for own in stretches]))
    clear = t > -stdtrit(max(count, 2) - 1, FALSE_ALARMS / (6 * grid.size))
    harmonics = []
    for wavenumbers in grid.wavenumbers:
        evidence = np.bincount(wavenumbers, np.where(clear & (wavenumbers > 0), t**2, 0))
        harmonics.append([int(k) for k in np.argsort(-evidence)[:MOST_HARMONICS] if evidence[k]])
    homogeneous = [axis not in grid.bounded and not own for axis, own in enumerate(harmonics)]
    return Structure(homogeneous, harmonics, (grid.waves[:, scale > 0].max(axis=1, initial=0) + 1).tolist())


def _means(grid: Grid, columns: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Of the field, of its square, and of its square once every shell has the same variance."""
    uniform = np.where(grid.shells == 0, mean, 0)
    departures = (columns - uniform) * (scale > 0)
    whitened = departures / np.where(scale > 0, scale, np.inf)
    squares = [grid.columns(np.mean(grid.field(own) ** 2, axis=0)) for own in (departures, whitened)]
    return np.stack([whitened.mean(axis=0), *squares]).astype(np.float32)


def _largest_t(means: np.ndarray) -> np.ndarray:
    """(stretches, quantities, columns) -> each column's clearest mean, in standard errors."""
    mean = means.mean(axis=0)
    error = means.std(axis=0, ddof=1) / math.sqrt(len(means)) + FAINTEST * np.abs(mean).max(axis=1, keepdims=True)
    return np.max(np.abs(mean) / error.clip(1e-30), axis=0)
