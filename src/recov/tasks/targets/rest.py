"""All of the field that the observation leaves out: the field less its orthogonal projection on what is observed.

That is the modes above the cutoff, the values at the other sites, or the departures from the box averages.
"""

from typing import Any

import numpy as np

from recov.grid import Array
from recov.tasks.observations.base import Observation
from recov.tasks.targets.base import NO_CELL, Target
from recov.tasks.targets.fourier_mode import FourierMode


class Rest(Target):
    WORDS = "the unobserved rest of the field"
    LINEAR = WHOLE = True
    FIXED = False

    def cells(self, k_cut: int) -> np.ndarray:
        if self.observation.IS_FIELD:
            return np.where(self.grid.shells > k_cut, 0, NO_CELL)
        return np.full(self.grid.points, NO_CELL if self.observation.sees_all(k_cut) else 0)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        if self.follows_cutoff:
            columns = columns - self.observation.projected(columns, k_cut)
        return columns * self.grid.norms

    @classmethod
    def objection(cls, observation: type[Observation]) -> str:
        return FourierMode.objection(observation)

    @property
    def follows_cutoff(self) -> bool:
        return not self.observation.IS_FIELD
