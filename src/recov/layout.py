"""Where the fitting, validation and test blocks lie in a set of runs."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from recov.errors import InputError


class Layout(NamedTuple):
    """Row ranges, with the runs laid end to end."""

    fitting: range
    validation: range
    test: range


def lay_out(lengths: Sequence[int], *, fitting: int, validation: int, test: int, gap: int) -> Layout:
    """Fitting first, validation next, and test last, so that it stays put when the others change.

    A block starts `gap` rows after the one before, or with the next run if that comes sooner.
    """
    ends = list(accumulate(lengths))

    def next_free(row: int) -> int:
        return row if row >= ends[-1] else min(row + gap, ends[bisect_left(ends, row)])

    start = next_free(fitting)
    needed = next_free(start + validation) + test
    if needed > ends[-1]:
        raise InputError(
            f"{fitting:,} fitting, {validation:,} validation and {test:,} test snapshots, kept {gap:,} apart, "
            f"need {needed:,} snapshots, but there are {ends[-1]:,}"
        )
    return Layout(range(fitting), range(start, start + validation), range(ends[-1] - test, ends[-1]))
