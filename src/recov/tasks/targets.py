"""What a predictor is asked for. A `k_cut` is one cutoff or, in a call, an array with one for each row."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from recov.grid import Array, Grid
from recov.tasks.observations import Observation, ShellEnergies

NO_CELL = -1
ROUND_OFF = 1e-13
"""Relative to the whole tendency. A term that vanishes identically leaves less than this."""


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


class FourierMode(Target):
    """A Fourier mode that is not observed (Eqs. 20–21)."""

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


class Rest(Target):
    """All of the field that the observation leaves out: the field less its orthogonal projection on what is observed.

    That is the modes above the cutoff, the values at the other sites, or the departures from the box averages.
    """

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


class SubgridTendency(Target):
    """The closure term: the tendency of retained mode k, less what the retained modes alone give it."""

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


class ShellEnergy(Target):
    """The energy of a shell that is not observed. k is the shell's highest mode."""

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


class Given(Target):
    """A field that comes with each snapshot: a user's stored flux, or the two-scale system's coupling term."""

    WORDS = "the field given with each snapshot"
    WHOLE = True
    NEEDS = "given"

    def cells(self, k_cut: int) -> np.ndarray:
        return np.zeros(self.grid.points, int)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        return needed * self.grid.norms
