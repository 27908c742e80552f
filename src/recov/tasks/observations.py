"""What a predictor is told about a snapshot. A `k_cut` is one cutoff, or an array with one for each row."""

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


class FourierTruncation(Observation):
    """Modes 0 to k_cut (Eq. 25)."""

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


class Sites(Observation):
    """Every m-th site, for each m that divides the ring. k_cut is the number of sites observed, N / m."""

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


class Boxes(Sites):
    """Averages over boxes of m sites, for each m that divides the ring. k_cut is the number of boxes, N / m."""

    WORDS = "the averages over k_cut equal boxes"
    AXIS = "Boxes observed"
    TOO_COARSE = "no box size divides the ring"

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        xp, size, firsts = columns.__array_namespace__(), self._spacing(k_cut), self._firsts(k_cut)
        sums = xp.cumulative_sum(self.grid.field(columns), axis=1, include_initial=True)
        return (xp.take_along_axis(sums, firsts + size, axis=1) - xp.take_along_axis(sums, firsts, axis=1)) / size

    def projected(self, columns: Array, k_cut: Array) -> Array:
        box = np.arange(self.grid.points) // self._spacing(k_cut)
        return self.grid.columns(columns.__array_namespace__().take_along_axis(self(columns, k_cut), box, axis=1))


class ShellEnergies(Observation):
    """The energies of the shells up to mode k_cut. Shell 0 is mode 0, and each later one holds `shell_width` modes."""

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
