"""Averages over boxes of m sites, for each m that divides the ring. k_cut is the number of boxes, N / m."""

import numpy as np

from recov.grid import Array
from recov.tasks.observations.sites import Sites


class Boxes(Sites):
    WORDS = "the averages over k_cut equal boxes"
    AXIS = "Boxes observed"
    TOO_COARSE = "no box size divides the ring"

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        xp, size, firsts = columns.__array_namespace__(), self._spacing(k_cut), self._firsts(k_cut)
        sums = xp.cumulative_sum(self.grid.field(columns), axis=1, include_initial=True)
        return (xp.take_along_axis(sums, firsts + size, axis=1) - xp.take_along_axis(sums, firsts, axis=1)) / size

    def projected(self, columns: Array, k_cut: Array) -> Array:
        box = np.arange(self.grid.points) // self._spacing(k_cut)
        return self.grid.columns(columns.__array_namespace__().take_along_axis(self(columns, k_cut), box, axis=1))
