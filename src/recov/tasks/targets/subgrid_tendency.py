"""The closure term: the tendency of retained mode k, less what the retained modes alone give it."""

from typing import Any

import numpy as np

from recov.grid import Array
from recov.tasks.observations.base import Observation
from recov.tasks.targets.base import NO_CELL, Target

ROUND_OFF = 1e-13
"""Relative to the whole tendency. A term that vanishes identically leaves less than this."""


class SubgridTendency(Target):
    WORDS = "the subgrid tendency of mode k"
    AXIS = "Retained mode $k$"
    FIXED = False
    NEEDS = "tendency"

    def cells(self, k_cut: int) -> np.ndarray:
        retained = (self.grid.shells <= k_cut) & (not self.observation.sees_all(k_cut))
        return np.where(retained, self.grid.shells, NO_CELL)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        grid, xp = self.grid, columns.__array_namespace__()
        whole = needed(grid.field(columns))
        term = grid.columns(whole - needed(grid.field(self.observation.projected(columns, k_cut))))
        largest = xp.abs(whole).reshape(len(whole), -1).max(axis=1, keepdims=True)
        return xp.where(xp.abs(term) < ROUND_OFF * largest, 0, term)

    @classmethod
    def objection(cls, observation: type[Observation]) -> str:
        return "" if observation.IS_FIELD else "the term is defined for a Fourier truncation"
