"""A field that comes with each snapshot: a user's stored flux, or the two-scale system's coupling term."""

from typing import Any

import numpy as np

from recov.grid import Array
from recov.tasks.targets.base import Target


class Given(Target):
    WORDS = "the field given with each snapshot"
    WHOLE = True
    NEEDS = "given"

    def cells(self, k_cut: int) -> np.ndarray:
        return np.zeros(self.grid.points, int)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        return needed * self.grid.norms
