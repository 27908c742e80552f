"""Put snapshots in an order in which rows that lie far apart are unrelated."""

import math
from typing import NamedTuple

import numpy as np

from recov.sampling import autocorrelation
from recov.snapshots import FIELD, Rows, Snapshots, is_discrete

RELATED_ABOVE = 0.3
REPEATED_ABOVE = 0.05
SAMPLED_VALUES = 2**20
FEWEST_SAMPLED_ROWS = 4096


class Order(NamedTuple):
    snapshots: Snapshots
    rows: Rows
    lengths: list[int]
    """Of the stretches that are independent of one another."""
    together: int
    """How many related runs are interleaved."""
    notes: list[str]

    def autocorrelation_times(self, count: int, shells: np.ndarray, variable: str = FIELD) -> np.ndarray:
        """In rows, over the first `count`: that of each shell's slowest mode, or 1 where `shells` is false."""
        grid, times = self.snapshots.grid, np.ones(len(shells))
        along_runs = np.sort(self.rows[:count]) if self.together > 1 else self.rows[:count]
        most, chosen = max(FEWEST_SAMPLED_ROWS, SAMPLED_VALUES // grid.points), shells[grid.mode_shells]

        def measured(rows: Rows) -> np.ndarray:
            return autocorrelation.times(grid.complex_modes(self.snapshots.columns(rows, variable))[None, :, chosen])

        found, step = measured(along_runs[:most]), math.ceil(count / most)
        if step > 1:  # a thinned sample catches what a consecutive one cannot
            found = np.maximum(found, step * (measured(along_runs[::step]) - 1))
        np.maximum.at(times, grid.mode_shells[chosen], self.together * found)
        return times


def splitting_order(snapshots: Snapshots) -> Order:
    """Independent runs go end to end. Related ones, such as members that follow one truth, go by time."""
    rows: Rows = range(len(snapshots))
    if snapshots.system:  # its runs start apart, and never repeat
        return Order(snapshots, rows, snapshots.lengths, 1, [])
    notes = []
    firsts = np.sort(np.unique(np.concatenate([*map(_marks, snapshots.pieces(rows))]), return_index=True)[1])
    if 1 < len(firsts) < (1 - REPEATED_ABOVE) * len(rows) and not is_discrete(snapshots.take(snapshots.runs[0])):
        notes.append(f"{len(rows) - len(firsts):,} snapshots repeat earlier ones exactly, and were left out.")
        rows = firsts
    run, time = snapshots.locate(rows).T
    if run[-1] > run[0] and _likeness(snapshots) > RELATED_ABOVE:
        notes.append("The runs resemble one another at equal times, so all are split at the same times.")
        by_time = np.asarray(rows)[np.argsort(time, kind="stable")]
        return Order(snapshots, by_time, [len(rows)], len(np.unique(run)), notes)
    return Order(snapshots, rows, [int(length) for length in np.bincount(run) if length], 1, notes)


def _marks(values: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each snapshot."""
    bits = np.ascontiguousarray(values).reshape(len(values), -1).view(np.uint64)
    weights = np.random.default_rng(0).integers(0, 2**64, bits.shape[1], np.uint64) | np.uint64(1)
    return (bits ^ (bits >> np.uint64(29))) @ weights


def _likeness(snapshots: Snapshots) -> float:
    """The correlation of successive runs at equal times."""
    runs = [run for run in snapshots.runs[:64] if run]
    length = min(map(len, runs))
    step = math.ceil(length * len(runs) * snapshots.grid.points / SAMPLED_VALUES)
    sample = np.stack([snapshots.columns(run[:length:step]) for run in runs])
    sample -= sample.mean(axis=(0, 1))
    return float(np.mean(sample[1:] * sample[:-1]) / (np.mean(sample**2) or 1))
