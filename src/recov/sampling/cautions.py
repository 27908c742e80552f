"""Signs that snapshots are not a sample of one chaotic, periodic field. Each gives a sentence, or nothing.

With `open_ends` or `shuffled`, scores could be false. With the others they still hold for the record as given.
"""

import math

import numpy as np
import scipy.fft

from recov.grid import Grid
from recov.options import option, option_set
from recov.sampling.autocorrelation import autocorrelation
from recov.sampling.leaks import has_close_neighbours
from recov.sampling.ordering import Order
from recov.sampling.summary import LITTLE_DATA_BELOW, DataSummary
from recov.snapshots import Rows, Snapshots

PERIODIC = "The data is nearly periodic"
RETURNS_ABOVE = 0.8
LINE_SHARE, LINE_ABOVE, FEWEST_CYCLES = 0.05, 30, 4
TIED_ABOVE = 0.3
STRETCHES, DRIFTING_COLUMNS = 12, 32
DRIFT_T, DRIFT_SIZE = 7.0, 0.25
OPEN_ENDS_ABOVE, SURELY_OPEN_ABOVE = 1.25, 6
"""Ratios of variances, for ample data and for any."""
FEWEST_SNAPSHOTS = 40
SAMPLED_VALUES, FEWEST_ROWS, MOST_COLUMNS = 2**21, 128, 4096


def of_field(order: Order, summary: DataSummary, standardised: np.ndarray) -> list[str]:
    found, snapshots = [], order.snapshots
    if standardised.any():
        longest: Rows = max(snapshots.runs, key=len)
        if len(order.rows) < len(snapshots):  # without the copies
            longest = np.intersect1d(order.rows, longest)
        most = max(FEWEST_ROWS, SAMPLED_VALUES // snapshots.grid.size)
        steps = sorted({1, max(1, math.ceil(len(longest) / most))})
        periodic = next(filter(None, (near_periodic(snapshots, longest[::step][:most], step) for step in steps)), "")
        found = [periodic, drifting(standardised, "data", snapshots.grid), outliers(standardised)]
        if summary.effective_snapshots < LITTLE_DATA_BELOW:
            effect = "scores are noisy, and may lie far below the true R"
            if all(summary.unscored[1:]):
                effect = "too little data for a map"
            found.append(f"The data holds only {summary.worth}: {effect}.")
    return [caution for caution in found if caution]


def of_given(standardised: np.ndarray, grid: Grid, *, too_slow: bool) -> list[str]:
    found = [drifting(standardised, "target", grid), outliers(standardised)]
    if too_slow:
        found.append("The target changes too slowly for data this short, so its scores mean little.")
    return [caution for caution in found if caution]


def near_periodic(snapshots: Snapshots, rows: Rows, step: int) -> str:
    """The field decorrelates and then returns, wholly or in part."""
    if len(rows) < 40:
        return ""
    lowest = np.arange(min(len(snapshots.grid.mode_shells), MOST_COLUMNS))
    modes, spacing = snapshots.modes(rows, lowest), step * snapshots.stride
    variance = modes.var(axis=0)
    strongest = np.argsort(-variance)[:16]
    weights = variance[strongest] / variance[strongest].sum()
    rho = autocorrelation(modes[None, :, strongest], len(modes) // 2).real @ weights
    after = np.where(np.logical_or.accumulate(rho < 0.5), rho, 0)
    if after.max() < RETURNS_ABOVE:
        return "" if snapshots.system else _cycle(modes[:, strongest], spacing)
    first = int(np.argmax(after >= RETURNS_ABOVE))
    lag = first + int(np.argmax(np.diff(after[first:], append=-np.inf) < 0))
    return (
        f"{PERIODIC}: it returns to a correlation of {min(rho[lag], 1):.2f} after {lag * spacing:,} "
        "snapshots, so held-out snapshots repeat fitted ones."
    )


def _cycle(modes: np.ndarray, spacing: int) -> str:
    """One frequency holds much of the variance, and far more than those around it."""
    power = np.sum(np.abs(scipy.fft.fft(modes - modes.mean(axis=0), 4 * len(modes), axis=0)) ** 2, axis=1)
    power = (power + np.roll(power[::-1], 1))[: len(power) // 2]
    peak = int(power.argmax())
    around = np.median(np.r_[power[peak // 2 : max(0, peak - 8)][-40:], power[peak + 8 : peak + 48], power[-1]])
    if peak < 4 * FEWEST_CYCLES or power[peak] < max(LINE_SHARE * power.sum() / 4, LINE_ABOVE * around):
        return ""
    return (
        f"The data has a cycle of about {4 * len(modes) * spacing / peak:.4g} snapshots, and the scores include what "
        f"that explains. If it is imposed, as the seasons are, give its exact length as {option('cycle')}."
    )


def drifting(standardised: np.ndarray, subject: str, grid: Grid) -> str:
    """Over twelve stretches, a mode or the energy has a clear trend, or the first stretch stands apart."""
    if len(standardised) < 4 * STRETCHES:
        return ""
    parts = np.array_split(standardised, STRETCHES)
    columns = grid.size if grid.is_ring else DRIFTING_COLUMNS  # among many thousands, some would drift by chance
    energy = np.log([np.mean(part**2, dtype=float) + 1e-300 for part in parts])
    levels = np.c_[[part[:, :columns].mean(axis=0, dtype=float) for part in parts], energy]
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


def open_ends(snapshots: Snapshots, effective: float) -> str:
    """Along some axis, a variable or its slope changes clearly more across the ends than between any neighbours."""
    grid, count = snapshots.grid, max(FEWEST_SNAPSHOTS, SAMPLED_VALUES / 2 / snapshots.grid.size)
    field = snapshots.take(range(0, len(snapshots), math.ceil(len(snapshots) / count)))
    field, open_axes = field.reshape(len(field), grid.variables, *grid.shape), []
    for axis, size in enumerate(grid.shape) if len(field) >= FEWEST_SNAPSHOTS / 2 and min(grid.shape) > 2 else ():
        independent = min(effective, len(field)) * math.sqrt(grid.points / size)  # of the lines along it
        margin = min(OPEN_ENDS_ABOVE * math.exp(8 / math.sqrt(independent)), SURELY_OPEN_ABOVE)
        lines = (np.moveaxis(field[:, own], axis + 1, -1).reshape(-1, size) for own in range(grid.variables))
        if axis not in grid.bounded and any(_jumps(own, margin, snapshots.round_off) for own in lines):
            open_axes.append(axis)
    if not open_axes:
        return ""
    names = [snapshots.axes[axis] if snapshots.axes else axis for axis in sorted([*open_axes, *grid.bounded])]
    return (
        "The field is not periodic in space: the jump between its ends would show up in every high mode, and pass "
        f"for skill. If it has two ends, add {option_set('bounded', *names)}. If it has padding, leave that out with "
        f"{option('slice')}. If its axes were misread, name them with {option('time_axis')} and {option('site_axis')}."
    )


def _jumps(lines: np.ndarray, margin: float, round_off: float) -> bool:
    for order in (1, 2):
        lines = lines - np.roll(lines, 1, axis=1)
        steps = lines.var(axis=0)
        if steps[:order].max() > margin * max(steps[order:].max(initial=0), 4**order * round_off):
            return True
    return False


def outliers(standardised: np.ndarray) -> str:
    """One snapshot in a hundred holds most of the variance."""
    energy = np.sort(np.einsum("ij,ij->i", standardised, standardised, dtype=float))
    if len(energy) < 100 or energy[-(len(energy) // 100) :].sum() <= energy.sum() / 2:
        return ""
    return "A few snapshots hold most of the variance, so they decide the scores and the intervals are too narrow."


def close_pairs_are_real(snapshots: Snapshots, cautions: list[str]) -> bool:
    """As in a simulation, on a periodic orbit, or in a field such as rain, whose values are often exactly equal."""
    if snapshots.system or snapshots.independent or any(caution.startswith(PERIODIC) for caution in cautions):
        return True
    sample = snapshots.take(range(0, len(snapshots), math.ceil(len(snapshots) * snapshots.grid.size / 2**16)))
    return bool(np.unique(sample, return_counts=True)[1].max() > TIED_ABOVE * sample.size)


def shuffled(fitting: np.ndarray, held_out: np.ndarray, variance: np.ndarray, time: float) -> str:
    if not has_close_neighbours(fitting, held_out, variance, time):
        return ""
    return (
        "Held-out snapshots have close neighbours among the fitted ones, as in a shuffled trajectory or ensemble, so "
        "scores would be far too high. Restore the order of time, or save a coordinate `time` with the snapshots. "
        f"If they really are independent draws, set {option('independent')}."
    )
