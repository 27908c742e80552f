"""What a predictor is told about a snapshot. A `k_cut` is one cutoff, or an array with one for each row."""

from abc import ABC, abstractmethod
from collections.abc import Callable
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
    FILTERS: ClassVar[bool] = True
    """Whether, if it is linear, it averages over the field."""
    ON_RING: ClassVar["type[Observation] | None"] = None
    """Any other form that it takes on a ring."""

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

    def from_samples(self, samples: np.ndarray, k_cut: int) -> np.ndarray:
        """If it is sampled on a coarse grid: a field that has these samples."""
        return np.repeat(samples, self.grid.points // k_cut, axis=-1)

    def places(self, k_cut: int) -> np.ndarray:
        """If its values are columns of a field on the grid: which ones."""
        return np.arange(self.counts[k_cut])

    def as_columns(self, values: Array, k_cut: Array) -> Array:
        """(rows, `width`) values, which are zero if they are not observed -> all of that field's columns."""
        return values

    def cells(self, k_cut: int) -> np.ndarray:
        """A number for each observed value. Those with the same number share a scale."""
        places = self.places(k_cut)
        return self.grid.shells[places] * self.grid.variables + self.grid.variable_of[places]

    @cached_property
    def width(self) -> int:
        return max(self.counts.values())

    def resolved(self, k_cut: int) -> int:
        """The highest mode that counts as observed."""
        return k_cut if self.NESTED else 0

    def sees_all(self, k_cut: int) -> bool:
        return self.LINEAR and self.counts[k_cut] == self.grid.size


def by_row(k_cut: Array) -> Array:
    """In a shape that broadcasts against (rows, columns)."""
    return k_cut[:, None] if np.ndim(k_cut) else np.full((1, 1), k_cut)


def by_cutoff(function: Callable[[Array, int], Array], rows: Array, k_cut: Array) -> Array:
    """`function(rows, k_cut)`, for one that takes a single cutoff. Several cutoffs need NumPy rows."""
    if not np.ndim(k_cut):
        return function(rows, int(k_cut))
    order, parts = np.argsort(k_cut, kind="stable"), [function(rows[k_cut == at], int(at)) for at in np.unique(k_cut)]
    return np.concatenate(parts)[np.argsort(order)]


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


class RingSites(Observation):
    """`filters.Sites` as the values themselves, in a form that can be compiled with a cutoff for each row."""

    TOO_COARSE = "no spacing divides the ring"
    NESTED = False

    @cached_property
    def counts(self) -> dict[int, int]:
        return {count: count for count in range(2, self.grid.size + 1) if self.grid.size % count == 0}

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        return columns.__array_namespace__().take_along_axis(self.grid.field(columns), self._firsts(k_cut), axis=1)

    def projected(self, columns: Array, k_cut: Array) -> Array:
        observed = np.arange(self.grid.size) % self._spacing(k_cut) == 0
        return self.grid.columns(self.grid.field(columns) * observed)

    def cells(self, k_cut: int) -> np.ndarray:
        return np.arange(k_cut)

    def _spacing(self, k_cut: Array) -> Array:
        return self.grid.size // by_row(k_cut)

    def _firsts(self, k_cut: Array) -> Array:
        """Sites 0, m, 2m, …, round and round the ring."""
        return self._spacing(k_cut) * np.arange(self.grid.size) % self.grid.size


class RingBoxes(RingSites):
    """Likewise for `filters.Boxes`."""

    TOO_COARSE = "no box size divides the ring"

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        xp, size, firsts = columns.__array_namespace__(), self._spacing(k_cut), self._firsts(k_cut)
        sums = xp.cumulative_sum(self.grid.field(columns), axis=1, include_initial=True)
        return (xp.take_along_axis(sums, firsts + size, axis=1) - xp.take_along_axis(sums, firsts, axis=1)) / size

    def projected(self, columns: Array, k_cut: Array) -> Array:
        box = np.arange(self.grid.size) // self._spacing(k_cut)
        return self.grid.columns(columns.__array_namespace__().take_along_axis(self(columns, k_cut), box, axis=1))


class ShellEnergies(Observation):
    """The energies of the shells up to mode k_cut. Shell 0 is mode 0, and each later one holds `shell_width` modes."""

    WORDS = "the energies of the shells up to mode k_cut"
    AXIS = "Top observed mode"
    LINEAR = False

    @cached_property
    def counts(self) -> dict[int, int]:
        tops = [*range(0, self.grid.top, self.shell_width), self.grid.top]
        return {top: (shell + 1) * self.grid.variables for shell, top in enumerate(tops)}

    def __call__(self, columns: Array, k_cut: Array) -> Array:
        """They add up to half the sum of the field's squares. The variables of a shell lie side by side."""
        squares = ((columns * self.grid.norms) ** 2 / 2).reshape(len(columns), -1, self.grid.variables)
        ends = np.searchsorted(self.grid.shells[:: self.grid.variables], list(self.counts), side="right")
        xp = columns.__array_namespace__()
        return xp.hstack([shell.sum(axis=1) for shell in xp.split(squares, ends[:-1], axis=1)])

    def cells(self, k_cut: int) -> np.ndarray:
        return np.arange(self.counts[k_cut])
