"""What every observation has. A `k_cut` is one cutoff, or an array with one for each row."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from recov.grid import Array, Grid


@dataclass(frozen=True)
class Observation(ABC):
    WORDS: ClassVar[str]
    """What is observed, in terms of k_cut."""
    AXIS: ClassVar[str]
    """What k_cut is, for a figure."""
    TOO_COARSE: ClassVar[str] = "no shell lies above another: lower the shells' width"
    """Why a grid may have no cutoff with anything to predict."""
    LINEAR: ClassVar[bool] = True
    """Whether it is a linear function of the field, which keeps the phases."""
    NESTED: ClassVar[bool] = True
    """Whether k_cut is a wavenumber. Each cutoff then observes the values of the one before it, and more."""
    IS_FIELD: ClassVar[bool] = False
    """Whether its values are the field's own columns."""

    grid: Grid
    shell_width: int = 1

    @cached_property
    def counts(self) -> dict[int, int]:
        """How many values each cutoff observes, in increasing order."""
        raise NotImplementedError

    @abstractmethod
    def __call__(self, columns: Array, k_cut: Array) -> Array:
        """(rows, points) columns -> (rows, `width`) values, of which the first `counts[k_cut]` are observed."""

    def projected(self, columns: Array, k_cut: Array) -> Array:
        """If it is linear: the columns of the least field that has the same observation."""
        raise NotImplementedError

    @property
    def width(self) -> int:
        return max(self.counts.values())

    def resolved(self, k_cut: int) -> int:
        """The highest mode that counts as observed."""
        return k_cut if self.NESTED else 0

    def sees_all(self, k_cut: int) -> bool:
        return self.LINEAR and self.counts[k_cut] == self.grid.points


def by_row(k_cut: Array) -> Array:
    """In a shape that broadcasts against (rows, columns)."""
    return k_cut[:, None] if np.ndim(k_cut) else np.full((1, 1), k_cut)
