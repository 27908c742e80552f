"""The energies of the shells up to mode k_cut. Shell 0 is mode 0, and each later one holds `shell_width` modes."""

from functools import cached_property

import numpy as np

from recov.grid import Array
from recov.tasks.observations.base import Observation


class ShellEnergies(Observation):
    WORDS = "the energies of the shells up to mode k_cut"
    AXIS = "Top observed mode"
    LINEAR = False

    @cached_property
    def counts(self) -> dict[int, int]:
        tops = [*range(0, self.grid.top, self.shell_width), self.grid.top]
        return {top: shell + 1 for shell, top in enumerate(tops)}

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        """They add up to half the sum of the field's squares."""
        return (columns * self.grid.norms) ** 2 @ self._membership / 2

    @cached_property
    def _membership(self) -> np.ndarray:
        return np.eye(self.width)[np.searchsorted(list(self.counts), self.grid.shells)]
