"""The energy of a shell that is not observed. k is the shell's highest mode."""

from functools import cached_property
from typing import Any

import numpy as np

from recov.grid import Array
from recov.tasks.observations.shell_energy import ShellEnergies
from recov.tasks.targets.base import NO_CELL, Target


class ShellEnergy(Target):
    WORDS = "the energy of the shell that ends at mode k"
    AXIS = "Top mode $k$ of the shell"
    ON_GRID = False

    def cells(self, k_cut: int) -> np.ndarray:
        tops = np.array(list(self._energies.counts))
        lowest_modes = np.r_[0, tops[:-1] + 1]
        hidden = (lowest_modes > self.observation.resolved(k_cut)) & (not self.observation.sees_all(k_cut))
        return np.where(hidden, tops, NO_CELL)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        return self._energies(columns, k_cut)

    @cached_property
    def _energies(self) -> ShellEnergies:
        return ShellEnergies(self.grid, self.observation.shell_width)
