"""Signs that snapshots are not a sample of one chaotic, periodic field. Each gives a sentence, or nothing."""

import math

import numpy as np

from recov.options import option
from recov.sampling.autocorrelation import autocorrelation
from recov.sampling.summary import LITTLE_DATA_BELOW, DataSummary
from recov.snapshots import Snapshots

RETURNS_ABOVE = 0.8
STRETCHES = 12
DRIFT_T, DRIFT_SIZE = 7.0, 0.25
OPEN_ENDS_ABOVE = 2.5
PROBED_ROWS, MOST_COMPARED_VALUES = 100, 2**23
SAMPLED_VALUES = 2**21


def of_field(snapshots: Snapshots, summary: DataSummary, standardised: np.ndarray) -> list[str]:
    found = []
    if standardised.any():
        most, longest = SAMPLED_VALUES // snapshots.grid.points, max(snapshots.runs, key=len)
        near, far = longest[:most], longest[:: math.ceil(len(longest) / most)]
        periodic = near_periodic(snapshots, near) or (near != far and near_periodic(snapshots, far))
        found = [periodic, drifting(standardised, "data"), open_ends(snapshots.take(far)), outliers(standardised)]
        if summary.effective_snapshots > len(standardised) / 2 and not snapshots.system:
            found.append(shuffled(standardised))
        if summary.effective_snapshots < LITTLE_DATA_BELOW:
            effect = "scores are noisy, and may lie far below the true R"
            if all(summary.unscored[1:]):
                effect = "too little data for a map"
            found.append(f"The data holds only {summary.worth}: {effect}.")
    return [caution for caution in found if caution]


def of_given(standardised: np.ndarray, *, too_slow: bool) -> list[str]:
    found = [drifting(standardised, "target"), outliers(standardised)]
    if too_slow:
        found.append("The target changes too slowly for data this short, so its scores mean little.")
    return [caution for caution in found if caution]


def near_periodic(snapshots: Snapshots, rows: range) -> str:
    """The field decorrelates and then returns."""
    if len(rows) < 40:
        return ""
    modes, spacing = snapshots.grid.complex_modes(snapshots.columns(rows)), rows.step * snapshots.stride
    variance = modes.var(axis=0)
    strongest = np.argsort(-variance)[:16]
    weights = variance[strongest] / variance[strongest].sum()
    rho = autocorrelation(modes[None, :, strongest], len(modes) // 2).real @ weights
    after = np.where(np.logical_or.accumulate(rho < 0.5), rho, 0)
    if after.max() < RETURNS_ABOVE:
        return ""
    first = int(np.argmax(after >= RETURNS_ABOVE))
    lag = first + int(np.argmax(np.diff(after[first:], append=-np.inf) < 0))
    return (
        f"The data is nearly periodic: it returns to a correlation of {min(rho[lag], 1):.2f} after {lag * spacing:,} "
        "snapshots, so held-out snapshots repeat fitted ones."
    )


def drifting(standardised: np.ndarray, subject: str) -> str:
    """Over twelve stretches, a mode or the energy has a clear trend, or the first stretch stands apart."""
    if len(standardised) < 4 * STRETCHES:
        return ""
    parts = np.array_split(standardised, STRETCHES)
    energy = np.log([np.mean(part**2, dtype=float) + 1e-300 for part in parts])
    levels = np.c_[[part.mean(axis=0, dtype=float) for part in parts], energy]
    time = np.linspace(-0.5, 0.5, STRETCHES)
    change = time @ levels / (time @ time)
    scatter = np.std(levels - np.outer(time, change), axis=0, ddof=2)
    trend = np.abs(change) > np.maximum(DRIFT_T * scatter / np.sqrt(time @ time), DRIFT_SIZE)
    start = np.abs(levels[0] - levels[1:].mean(axis=0)) > np.maximum(
        DRIFT_T * levels[1:].std(axis=0, ddof=1), DRIFT_SIZE
    )
    if trend.any():
        return f"The {subject} drifts, so the fitting and test blocks do not sample one state."
    return f"The {subject} drifts at its start: drop the transient with {option('burn_in')}." if start.any() else ""


def open_ends(field: np.ndarray) -> str:
    """Along some axis, the last site is much further from the first than any two neighbours are."""
    lines = (np.moveaxis(field, axis, -1).reshape(-1, field.shape[axis]) for axis in range(1, field.ndim))
    steps = (np.var(line - np.roll(line, 1, axis=1), axis=0) for line in lines)
    if len(field) < 20 or all(step[0] <= OPEN_ENDS_ABOVE**2 * step[1:].max() for step in steps):
        return ""
    return "The field does not look periodic in space: the jump between its ends shows up in every high mode."


def outliers(standardised: np.ndarray) -> str:
    """One snapshot in a hundred holds most of the variance."""
    energy = np.sort(np.einsum("ij,ij->i", standardised, standardised, dtype=float))
    if len(energy) < 100 or energy[-(len(energy) // 100) :].sum() <= energy.sum() / 2:
        return ""
    return "A few snapshots hold most of the variance, so they decide the scores and the intervals are too narrow."


def shuffled(standardised: np.ndarray) -> str:
    """For rows that look independent in their order: each still has neighbours along a curve, as in a trajectory.

    In a set of dimension d, the eighth nearest neighbour is 4^(1/d) times as far as the second.
    """
    rows = standardised[: MOST_COMPARED_VALUES // standardised.shape[1]].astype(float)
    if len(rows) < 2 * PROBED_ROWS or np.count_nonzero(rows.any(axis=0)) < 6:
        return ""
    squares = np.einsum("ij,ij->i", rows, rows)
    probes = np.linspace(0, len(rows) - 1, PROBED_ROWS).astype(int)
    nearest = np.vstack([_nearest(rows, squares, few) for few in np.array_split(probes, 10)])
    if np.median(nearest[:, 2]) < 1e-9 or np.median(nearest[:, 8] / np.maximum(nearest[:, 2], 1e-9)) < 4 ** (2 / 3):
        return ""
    return (
        "The snapshots seem to be a trajectory in shuffled order, so held-out ones have close neighbours among "
        "the fitted ones and the scores may be far too high."
    )


def _nearest(rows: np.ndarray, squares: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """The nine least squared distances from each probed row."""
    distances = -2 * rows[probes] @ rows.T
    distances += squares
    distances.partition(8)
    return np.sort(distances[:, :9]) + squares[probes, None]
