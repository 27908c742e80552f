"""Where the fitting, validation and test blocks lie in a set of runs: the one rule against leaks."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from recov.errors import InputError
from recov.grid import Grid
from recov.options import option
from recov.sampling.autocorrelation import rows_apart

FITTING_SHARE, VALIDATION_SHARE, TEST_SHARE = 0.68, 0.1, 0.2
SHORTEST_GAP_SHARE, LONGEST_GAP_SHARE = 0.01, 0.04
LEAST_FITTING_SHARE = 1 - VALIDATION_SHARE - TEST_SHARE - 2 * LONGEST_GAP_SHARE
MOST_VALIDATION, MOST_TEST = (1500, 300_000), (4000, 900_000)
"""On a ring, scoring is kept to this many rows or this many values, whichever is more."""
MOST_OTHER_VALIDATION, MOST_OTHER_TEST = (12, 2**18), (32, 2**20)
"""On any other grid."""
FEWEST_STRETCHES = 8
"""The bootstrap resamples at least this many stretches of the test block."""


class Sizes(NamedTuple):
    """In snapshots."""

    fitting: int
    validation: int
    test: int


class Split(NamedTuple):
    """For each block, (rows, 2) indices: the run, and the time in snapshots."""

    fitting: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    gap: int
    """The least distance between blocks within a run, in rows."""
    autocorrelation_time: float
    """Of the slowest mode, in rows of the test block."""


class Layout(NamedTuple):
    """Each block's rows, with the runs laid end to end."""

    blocks: tuple[range, range, range]
    gap: int


def lay_out(lengths: Sequence[int], sizes: Sizes, gap: int) -> Layout:
    """Fitting first, validation next, and test last, so that it stays put when the others change.

    A block starts `gap` rows after the one before, or with the next run if that comes sooner.
    """
    ends, (fitting, validation, test) = list(accumulate(lengths)), sizes

    def next_free(row: int) -> int:
        return row if row >= ends[-1] else min(row + gap, ends[bisect_left(ends, row)])

    start = next_free(fitting)
    needed = next_free(start + validation) + test
    if needed > ends[-1]:
        raise InputError(
            f"{fitting:,} fitting, {validation:,} validation and {test:,} test snapshots, kept {gap:,} apart, "
            f"need {needed:,} snapshots, but there are {ends[-1]:,}"
        )
    return Layout((range(fitting), range(start, start + validation), range(ends[-1] - test, ends[-1])), gap)


def fixed_layout(lengths: Sequence[int], sizes: Sizes, slowest: float) -> Layout:
    """Blocks of the sizes that were asked for. `slowest` is the longest autocorrelation time, in rows."""
    if sizes.test < FEWEST_STRETCHES * slowest:
        raise InputError(
            f"Too little data: the slowest mode stays correlated over {slowest:.0f} snapshots, and "
            f"{option('blocks.test')} must be {FEWEST_STRETCHES} times that. Raise it or "
            f"{option('simulation.stride')}; at weak forcing the flow may not be chaotic."
        )
    return lay_out(lengths, sizes, rows_apart(slowest))


def adaptive_layout(lengths: Sequence[int], grid: Grid, slowest: float) -> Layout:
    """Blocks that share out all the rows. Long held-out blocks are thinned."""
    count = sum(lengths)
    affordable = np.clip(slowest, SHORTEST_GAP_SHARE * count, LONGEST_GAP_SHARE * count)
    gap = math.ceil(min(rows_apart(slowest), affordable))
    held_out = int(VALIDATION_SHARE * count), int(TEST_SHARE * count)
    fitting, validation, test = lay_out(lengths, Sizes(count - sum(held_out) - 2 * gap, *held_out), gap).blocks

    def thinned(block: range, rows: int, values: int) -> range:
        return block[:: math.ceil(len(block) / max(rows, values // grid.points))]

    most = (MOST_VALIDATION, MOST_TEST) if grid.is_ring else (MOST_OTHER_VALIDATION, MOST_OTHER_TEST)
    return Layout((fitting, thinned(validation, *most[0]), thinned(test, *most[1])), gap)
