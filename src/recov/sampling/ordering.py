"""Put snapshots in an order in which rows that lie far apart are unrelated."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from recov.grid import Grid
from recov.sampling import autocorrelation
from recov.snapshots import FIELD, Rows, Snapshots

RELATED_ABOVE, CHANCE_TIMES = 0.3, 5
"""Runs are related if they correlate this strongly, or this many times as much as they would by chance."""
SAMPLED_VALUES, SAMPLED_RUNS = 2**20, 64
FEWEST_SAMPLED_ROWS, MODES_IN_SHELL = 4096, 4
FEWEST_ROWS_OF_RUN, FEWEST_TIMES_OF_RUN = 40, 10
"""A run's mean is its own only if the run is this long, in rows and in autocorrelation times."""
FALSE_ALARMS = 1e-4
MOST_COLUMNS = 256


class Order(NamedTuple):
    snapshots: Snapshots
    rows: Rows
    lengths: list[int]
    """Of the stretches that are known to be independent of one another."""
    together: int = 1
    """How many runs are interleaved."""
    likeness: float = 0
    """Their correlation at equal times."""
    unlike: bool = False
    """Whether their means differ."""
    reach: int = 0
    repeats: float = 1
    """For overlapping windows of one run: how many rows apart they share states, and how often each state recurs."""

    @property
    def redundancy(self) -> float:
        """How many rows that copy one another are worth one."""
        return self.repeats * (1 + (self.together - 1) * self.likeness)

    @property
    def notes(self) -> list[str]:
        if self.reach:
            return [f"Stretches overlap up to {self.reach:,} snapshots back, and the split allows for that."]
        if self.likeness:
            return ["The runs resemble one another at equal times, so all are split at the same times."]
        return ["The runs' means differ, so each run has a part in every block."] if self.unlike else []

    def autocorrelation_times(self, count: int, shells: np.ndarray, variable: str = FIELD) -> np.ndarray:
        """Along a run, over the first `count` rows: that of each shell's slowest mode, or 1 where `shells` is false."""
        grid, times = self.snapshots.grid_of(variable), np.ones(len(shells))
        along_runs = np.sort(self.rows[:count]) if self.together > 1 else self.rows[:count]
        most, chosen = max(FEWEST_SAMPLED_ROWS, SAMPLED_VALUES // grid.size), grid.typical_modes(MODES_IN_SHELL)
        chosen = chosen.compress(shells.take(grid.mode_shells[chosen]))

        def measured(rows: Rows) -> np.ndarray:
            modes = self.snapshots.modes(rows, chosen, variable)
            if variable == FIELD and grid.variables > 1:  # a shell may be live in just some of them
                modes *= (modes - modes[0]).var(axis=0) > np.take(
                    self.snapshots.measures.round_offs, chosen % grid.variables
                )
            if self.unlike:
                modes = about_own_means(modes, self.snapshots.locate(rows)[:, 0])
            return autocorrelation.times(modes[None])

        found, step = measured(along_runs[:most]), math.ceil(count / most)
        if step > 1:  # a thinned sample catches what a consecutive one cannot
            found = np.maximum(found, step * (measured(along_runs[::step]) - 1))
        np.maximum.at(times, grid.mode_shells[chosen], found)
        return times


def splitting_order(snapshots: Snapshots, rows: Rows, *, unlike: bool) -> Order:
    """Runs go end to end. They go by time if they are related, as members that follow one truth are, or `unlike`."""
    likeness = _likeness(snapshots) if len(snapshots.lengths) > 1 else 0
    if not likeness and not unlike:
        return Order(snapshots, rows, [len(rows)])
    run, time = snapshots.locate(rows).T
    progress = time if likeness else time / np.take(snapshots.lengths, run)
    ties = np.random.default_rng(0).random(len(rows))  # so that thinning favours no run
    by_time = np.asarray(rows)[np.lexsort([ties, progress])]
    return Order(snapshots, by_time, [len(rows)], len(np.unique(run)), likeness, unlike)


def means_differ(snapshots: Snapshots) -> bool:
    """Whether the runs' means lie further apart than their fluctuations and their memory explain."""
    runs = [run for run in snapshots.runs if len(run) >= FEWEST_ROWS_OF_RUN]
    if len(runs) < 2 or sum(map(len, runs)) < 0.9 * len(snapshots):
        return False
    runs = runs[:: math.ceil(len(runs) / SAMPLED_RUNS)]
    most = max(FEWEST_ROWS_OF_RUN, SAMPLED_VALUES // _compared(snapshots.grid) // len(runs))
    runs = [run[:: math.ceil(len(run) / most)] for run in runs]
    lengths = np.array(list(map(len, runs)))
    values = np.hstack([lowest_columns(snapshots, np.concatenate(runs), name) for name in snapshots.variables])
    within = about_own_means(values, np.repeat(range(len(runs)), lengths))
    times, variance = autocorrelation.times(within[None]), within.var(axis=0)
    tested = (variance > snapshots.round_off) & (FEWEST_TIMES_OF_RUN * times <= np.median(lengths))
    scatter = len(values) * (values - within).var(axis=0)[tested] / (2 * times * variance)[tested]
    return bool(np.any(chdtrc(len(runs) - 1, scatter) * len(scatter) < FALSE_ALARMS))


def lowest_columns(snapshots: Snapshots, rows: Rows, variable: str = FIELD) -> np.ndarray:
    """Those by which runs are compared."""
    grid = snapshots.grid_of(variable)
    return np.vstack([grid.columns(piece)[:, : _compared(grid)].copy() for piece in snapshots.pieces(rows, variable)])


def _compared(grid: Grid) -> int:
    return grid.size if grid.is_ring else min(grid.size, MOST_COLUMNS)


def about_own_means(values: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Each row less the mean of its run. The rows of a run are consecutive."""
    _, starts, counts = np.unique(runs, return_index=True, return_counts=True)
    return values - np.repeat(np.add.reduceat(values, starts) / counts[:, None], counts, axis=0)


def _likeness(snapshots: Snapshots) -> float:
    """The mean correlation of two runs at equal times, or 0 if shifting them in time would give as much."""
    length = int(np.quantile(snapshots.lengths, 0.5, method="lower"))
    runs = [run for run in snapshots.runs if len(run) >= length][:SAMPLED_RUNS]
    step = math.ceil(length * len(runs) * _compared(snapshots.grid) / (SAMPLED_VALUES // 4))
    sample = np.stack([lowest_columns(snapshots, run[:length:step]) for run in runs])
    sample -= sample.mean(axis=1, keepdims=True)
    if not (power := np.sum(sample**2)):
        return 0

    def correlation(shifts: np.ndarray) -> float:
        total = sum(np.roll(run, shift, axis=0) for run, shift in zip(sample, shifts, strict=True))
        return float(np.sum(total**2) / power - 1) / (len(runs) - 1)

    shifts = np.random.default_rng(0).integers(0, sample.shape[1], (24, len(runs)))
    found, chance = correlation(0 * shifts[0]), np.median(np.abs([*map(correlation, shifts)])) * 1.5
    return found if found > np.clip(CHANCE_TIMES * chance, 0.01, RELATED_ABOVE) else 0
