"""Modes 0 to k_cut (Eq. 25)."""

from functools import cached_property

import numpy as np

from recov.grid import Array
from recov.tasks.observations.base import Observation, by_row


class FourierTruncation(Observation):
    WORDS = "modes 0 to k_cut"
    AXIS = "Cutoff"
    IS_FIELD = True

    @cached_property
    def counts(self) -> dict[int, int]:
        return dict(enumerate(np.cumsum(np.bincount(self.grid.shells)).tolist()))

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        return columns

    def projected(self, columns: Array, k_cut: Array) -> Array:
        return columns * (by_row(k_cut) >= self.grid.shells)
