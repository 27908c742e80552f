"""What an array's values say about an axis: whether it is a ring, a stretch of time, or neither."""

import math

import numpy as np

from recov.reading.coordinates import FEWEST_SITES, MOST_SITES
from recov.reading.stored import Stored
from recov.reading.values import LARGEST

EDGE = 8
SAMPLED_LINES = {2: 512, 3: 48}
"""Entries to read along each other axis, by the array's rank."""
RELATED_ABOVE = 0.2


def end_gap(view: Stored, axis: int) -> float:
    """The distance from the last slice to the first, in units of that between neighbouring slices."""
    start, end = _lines(view, axis, slice(EDGE)), _lines(view, axis, slice(-EDGE, None))
    steps = [np.diff(part, axis=0) ** 2 for part in (start, end[::-1])]
    step = max(max(squares.mean(), squares[0].mean()) for squares in steps) if len(start) > 1 else 0
    return float(np.sqrt(np.mean((start[0] - end[-1]) ** 2) / step)) if step > 0 else 1.0


def is_ring(view: Stored, axis: int) -> bool:
    """Whether entries one or two apart are related, and as clearly so across the ends as within."""
    if not FEWEST_SITES <= view.shape[axis] <= MOST_SITES:
        return False
    lines = _lines(view, axis, slice(None))
    for lag in (1, 2):
        within, across = _correlations(lines, lag)
        if abs(within) > RELATED_ABOVE and across * np.sign(within) > max(abs(within) / 2, 4 / np.sqrt(lines.shape[1])):
            return True
    return False


def persistence(view: Stored, axis: int) -> float:
    """The correlation of successive entries."""
    return _correlations(_lines(view, axis, slice(256)), 1)[0] if view.shape[axis] >= FEWEST_SITES else 0


def _correlations(lines: np.ndarray, lag: int) -> tuple[float, float]:
    """Within the axis and across its ends, beyond what a whole line shares, as an ensemble's members may."""
    anomaly = lines - lines.mean(axis=0)
    products = anomaly * np.roll(anomaly, lag, axis=0) / (np.mean(anomaly**2) or 1) + 1 / (len(lines) - 1)
    return products[lag:].mean(), products[:lag].mean()


def _lines(view: Stored, axis: int, part: slice) -> np.ndarray:
    """(entries, lines): `part` of one axis, at a sample of places on the others."""
    for other, size in enumerate(view.shape):
        view = view.along(
            other, part if other == axis else slice(None, None, math.ceil(size / SAMPLED_LINES[len(view.shape)]))
        )
    values = np.nan_to_num(np.moveaxis(view.read().real, axis, 0).astype(float), posinf=0, neginf=0)
    return values.reshape(len(values), -1).clip(-LARGEST, LARGEST)
