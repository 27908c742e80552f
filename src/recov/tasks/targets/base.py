"""What every target has. A `k_cut` is one cutoff or, in a call, an array with one for each row."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from recov.grid import Array, Grid
from recov.tasks.observations.base import Observation

NO_CELL = -1


@dataclass(frozen=True)
class Target(ABC):
    WORDS: ClassVar[str]
    """What is predicted, in terms of k."""
    AXIS: ClassVar[str] = ""
    """What k is, for a figure."""
    ON_GRID: ClassVar[bool] = True
    """Whether it is a field, held as Fourier columns, that shifts when the snapshot does."""
    LINEAR: ClassVar[bool] = False
    """Whether it is a linear function of the snapshot."""
    IS_FIELD: ClassVar[bool] = False
    """Whether its values are the snapshot's own columns."""
    WHOLE: ClassVar[bool] = False
    """Whether a cutoff has one cell, k = 0, for a whole field. Its columns are then orthonormal."""
    FIXED: ClassVar[bool] = True
    """Whether a cell's target is the same at every cutoff."""
    NEEDS: ClassVar[str] = ""
    """What a call takes as `needed`: the `given` variable's columns, the system's `tendency`, or nothing."""

    observation: Observation

    @abstractmethod
    def cells(self, k_cut: int) -> np.ndarray:
        """For each of the values: the k of the cell that it belongs to, in increasing order, or `NO_CELL`."""

    @abstractmethod
    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        """(rows, points) columns -> (rows, values), as many at every cutoff."""

    @classmethod
    def objection(cls, observation: type[Observation]) -> str:
        """Why the target makes no sense with an observation, or nothing."""
        return ""

    @property
    def grid(self) -> Grid:
        return self.observation.grid

    @property
    def follows_cutoff(self) -> bool:
        """Whether the values depend on the cutoff, and not just which of them are wanted."""
        return not self.FIXED
