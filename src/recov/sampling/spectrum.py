"""Each mode's variance and autocorrelation time, and whether it holds more than round-off."""

from typing import NamedTuple

import numpy as np

from recov.sampling import symmetry
from recov.sampling.blocks import Affine
from recov.sampling.ordering import Order
from recov.sampling.structure import Structure, structure_of
from recov.snapshots import FIELD, Rows, Snapshots

EMPTY_WITHIN = 100
"""A column is empty if it lies within this factor of round-off, and this far below the rest of its shell."""


class Spectrum(NamedTuple):
    """By shell."""

    energy: np.ndarray
    """(shells, variables)."""
    live: np.ndarray
    times: np.ndarray
    """Along a run."""
    round_off: float
    scaling: Affine
    """Of the field's columns."""
    has_profile: bool
    """Whether the time mean varies in space."""
    structure: Structure | None
    """Of any grid but a ring."""


def spectrum_of(order: Order, fitting: int, late: Rows) -> Spectrum:
    """From the first `fitting` rows. A mode that has died away by the `late` rows is not live either."""
    snapshots, grid = order.snapshots, order.snapshots.grid
    mean, variance = moments(snapshots, order.rows[:fitting])
    by_shell, stored = grid.mean_by_variable(variance), snapshots.measures.round_offs or [snapshots.round_off]
    round_off = np.array([_round_off_level(*own) for own in zip(stored, by_shell.T, strict=True)])
    alive = np.minimum(by_shell, grid.mean_by_variable(moments(snapshots, late)[1])) > round_off
    live, structure = alive.any(axis=1), None
    # A solver may leave part of a shell empty. The rest of it shares one scale.
    least = np.minimum(EMPTY_WITHIN * round_off[grid.variable_of], grid.by_column(by_shell) / EMPTY_WITHIN)
    resolved = grid.by_column(alive) & (grid.is_ring | (variance > least))
    shared = grid.sum_by_variable(variance * resolved) / grid.sum_by_variable(resolved).clip(1)
    scale = grid.by_column(np.sqrt(shared)) * resolved
    times = order.autocorrelation_times(fitting, live) if live.any() else np.ones(len(live))

    # Where the law is the same from place to place, sample means are noise, and taking them away would break that.
    varying = (scale > 0) & (grid.shells > 0)
    if grid.is_ring:
        independent = fitting / times[grid.shells][varying] / order.redundancy
        if not (varying.any() and symmetry.has_profile(mean[varying], scale[varying] ** 2, independent)):
            mean[varying] = 0
    else:
        structure = structure_of(snapshots, order.rows[:fitting], mean, scale)
        mean[varying & grid.wavenumbers[structure.homogeneous].any(axis=0)] = 0
    energy, has_profile = grid.sum_by_variable(variance), bool(mean[varying].any())
    return Spectrum(energy, live, times, float(round_off[0]), Affine(mean, scale), has_profile, structure)


def moments(snapshots: Snapshots, rows: Rows, variable: str = FIELD) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance of each column."""
    [origin] = snapshots.columns(rows[:1], variable)  # summing about it keeps a large offset harmless
    sums, squares = np.zeros((2, len(origin)))
    for piece in snapshots.pieces(rows, variable):
        shifted = snapshots.grid_of(variable).columns(piece) - origin
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    return origin + sums / len(rows), np.maximum(squares / len(rows) - (sums / len(rows)) ** 2, 0)


def _round_off_level(of_storage: float, variances: np.ndarray) -> float:
    """Arithmetic can leave a somewhat higher floor than storage does. It shows as a flat tail far below the peak."""
    tail = variances[-max(3, len(variances) // 4) :]
    flat_and_low = tail.max() < min(30 * tail.min(), 1000 * of_storage, 1e-8 * variances.max())
    return max(of_storage, 10 * float(tail.max())) if flat_and_low else of_storage
