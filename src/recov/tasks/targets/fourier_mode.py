"""A Fourier mode that is not observed (Eqs. 20–21)."""

from typing import Any

import numpy as np

from recov.grid import Array
from recov.tasks.observations.base import Observation
from recov.tasks.targets.base import NO_CELL, Target


class FourierMode(Target):
    WORDS = "Fourier mode k"
    AXIS = "Target mode $k$"
    LINEAR = IS_FIELD = True

    def cells(self, k_cut: int) -> np.ndarray:
        hidden = (self.grid.shells > self.observation.resolved(k_cut)) & (not self.observation.sees_all(k_cut))
        return np.where(hidden, self.grid.shells, NO_CELL)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        return columns

    @classmethod
    def objection(cls, observation: type[Observation]) -> str:
        return "" if observation.LINEAR else "energies carry no phase, so they cannot place anything on the ring"
