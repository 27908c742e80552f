"""Each mode's variance and autocorrelation time, and whether it holds more than round-off."""

from typing import NamedTuple

import numpy as np

from recov.sampling import symmetry
from recov.sampling.blocks import Affine
from recov.sampling.ordering import Order
from recov.snapshots import FIELD, Rows, Snapshots


class Spectrum(NamedTuple):
    """By shell."""

    energy: np.ndarray
    live: np.ndarray
    times: np.ndarray
    """Along a run."""
    round_off: float
    scaling: Affine
    """Of the field's columns."""
    has_profile: bool
    """Whether the time mean varies in space."""


def spectrum_of(order: Order, fitting: int, late: Rows) -> Spectrum:
    """From the first `fitting` rows. A mode that has died away by the `late` rows is not live either."""
    snapshots, grid = order.snapshots, order.snapshots.grid
    mean, variance = moments(snapshots, order.rows[:fitting])
    by_shell = grid.mean_by_shell(variance)
    round_off = _round_off_level(snapshots.round_off, by_shell)
    live = np.minimum(by_shell, grid.mean_by_shell(moments(snapshots, late)[1])) > round_off
    times = order.autocorrelation_times(fitting, live) if live.any() else np.ones(len(live))

    shells = grid.shells
    varying = live[shells] & (shells > 0)
    independent = fitting / times[shells][varying] / order.redundancy
    has_profile = bool(varying.any()) and symmetry.has_profile(mean[varying], by_shell[shells][varying], independent)
    if not has_profile:  # then the sample means are noise, and taking them away would break the symmetry
        mean[varying] = 0
    scaling = Affine(mean, np.sqrt(by_shell * live)[shells])
    return Spectrum(grid.sum_by_shell(variance), live, times, round_off, scaling, has_profile)


def moments(snapshots: Snapshots, rows: Rows, variable: str = FIELD) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance of each column."""
    [origin] = snapshots.columns(rows[:1], variable)  # summing about it keeps a large offset harmless
    sums, squares = np.zeros((2, len(origin)))
    for piece in snapshots.pieces(rows, variable):
        shifted = snapshots.grid.columns(piece) - origin
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    return origin + sums / len(rows), np.maximum(squares / len(rows) - (sums / len(rows)) ** 2, 0)


def _round_off_level(of_storage: float, variances: np.ndarray) -> float:
    """Arithmetic can leave a somewhat higher floor than storage does. It shows as a flat tail far below the peak."""
    tail = variances[-max(3, len(variances) // 4) :]
    flat_and_low = tail.max() < min(30 * tail.min(), 1000 * of_storage, 1e-8 * variances.max())
    return max(of_storage, 10 * float(tail.max())) if flat_and_low else of_storage
