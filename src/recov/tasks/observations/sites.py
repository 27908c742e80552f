"""Every m-th site, for each m that divides the ring. k_cut is the number of sites observed, N / m."""

from functools import cached_property

import numpy as np

from recov.grid import Array
from recov.tasks.observations.base import Observation, by_row


class Sites(Observation):
    WORDS = "k_cut evenly spaced sites"
    AXIS = "Sites observed"
    TOO_COARSE = "no spacing divides the ring"
    NESTED = False

    @cached_property
    def counts(self) -> dict[int, int]:
        return {count: count for count in range(2, self.grid.points + 1) if self.grid.points % count == 0}

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        return columns.__array_namespace__().take_along_axis(self.grid.field(columns), self._firsts(k_cut), axis=1)

    def projected(self, columns: Array, k_cut: Array) -> Array:
        observed = np.arange(self.grid.points) % self._spacing(k_cut) == 0
        return self.grid.columns(self.grid.field(columns) * observed)

    def _spacing(self, k_cut: Array) -> Array:
        return self.grid.points // by_row(k_cut)

    def _firsts(self, k_cut: Array) -> Array:
        """Sites 0, m, 2m, …, round and round the ring."""
        return self._spacing(k_cut) * np.arange(self.grid.points) % self.grid.points
