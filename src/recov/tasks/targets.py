"""What a predictor is asked for. A `k_cut` is one cutoff or, in a call, an array with one for each row."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, ClassVar

import numpy as np

from recov.grid import Array, Grid
from recov.tasks.filters import Boxes, Filter, point_kernel
from recov.tasks.observations import Observation, ShellEnergies, by_cutoff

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
    given_variables: int = 1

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
    def own_grid(self) -> Grid:
        """With the target's variables, which lie side by side among its values."""
        return self.grid

    def names(self, variables: Sequence[str], given: Sequence[str]) -> list[str]:
        """Of its variables."""
        return list(variables)

    def units(self, variables: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The unit of each of its variables, from those of the field's and of any given ones."""
        return variables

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
        return "" if observation.LINEAR else "energies carry no phase, so they cannot place anything in space"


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
        return np.full(self.grid.size, NO_CELL if self.observation.sees_all(k_cut) else 0)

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


class SubgridStress(Target):
    """For each pair of variables, their filtered product less the product of the filtered ones.

    It is the smoothest field through its values on the coarse grid. For a truncation, that is its retained modes.
    """

    WORDS = "the subgrid stress"
    WHOLE = True
    FIXED = False

    def cells(self, k_cut: int) -> np.ndarray:
        resolved = np.zeros(self.grid.size, bool)
        resolved[self._filter.places(k_cut)] = not self.observation.sees_all(k_cut)
        return np.where(resolved[:: self.grid.variables], 0, NO_CELL).repeat(len(self._pairs))

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        # A uniform offset changes no stress, and would only add round-off.
        return by_cutoff(self._stress, columns * (self.grid.shells > 0), k_cut)

    @classmethod
    def objection(cls, observation: type[Observation]) -> str:
        return "" if observation.LINEAR and observation.FILTERS else "the stress is defined for a filter"

    @property
    def own_grid(self) -> Grid:
        return self.grid.with_variables(len(self._pairs))

    def names(self, variables: Sequence[str], given: Sequence[str]) -> list[str]:
        return [f"{variables[i]}*{variables[j]}" for i, j in self._pairs]

    def units(self, variables: np.ndarray, given: np.ndarray) -> np.ndarray:
        return variables[self._pairs].prod(axis=1)

    def _stress(self, columns: Array, k_cut: int) -> Array:
        grid, own, field, filtering = self.grid, self.own_grid, self.grid.field(columns), self._filter
        if isinstance(filtering, Filter):
            coarse = filtering.samples(self._products(field), k_cut) - self._products(filtering.samples(field, k_cut))
            stress = filtering.smoothest(coarse, k_cut, point_kernel)
        else:
            stress = self._products(field) - self._products(grid.field(filtering.projected(columns, k_cut)))
        return own.columns(stress) * own.norms * (self.cells(k_cut) >= 0)

    def _products(self, field: Array) -> Array:
        return field**2 if self.grid.variables == 1 else field[:, self._pairs[:, 0]] * field[:, self._pairs[:, 1]]

    @cached_property
    def _pairs(self) -> np.ndarray:
        return np.array(list(combinations_with_replacement(range(self.grid.variables), 2)))

    @cached_property
    def _filter(self) -> Observation:
        return Boxes(self.grid) if type(self.observation) is Boxes.ON_RING else self.observation


class ShellEnergy(Target):
    """The energy of a shell that is not observed. k is the shell's highest mode."""

    WORDS = "the energy of the shell that ends at mode k"
    AXIS = "Top mode $k$ of the shell"
    ON_GRID = False

    def cells(self, k_cut: int) -> np.ndarray:
        tops = np.array(list(self.energies.counts))
        lowest_modes = np.r_[0, tops[:-1] + 1]
        hidden = (lowest_modes > self.observation.resolved(k_cut)) & (not self.observation.sees_all(k_cut))
        return np.where(hidden, tops, NO_CELL).repeat(self.grid.variables)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        return self.energies(columns, k_cut)

    def units(self, variables: np.ndarray, given: np.ndarray) -> np.ndarray:
        return variables**2

    @cached_property
    def energies(self) -> ShellEnergies:
        return ShellEnergies(self.grid, self.observation.shell_width)


class Given(Target):
    """A field that comes with each snapshot: a user's stored flux, or the two-scale system's coupling term."""

    WORDS = "the field given with each snapshot"
    WHOLE = True
    NEEDS = "given"

    def cells(self, k_cut: int) -> np.ndarray:
        return np.zeros(self.own_grid.size, int)

    def __call__(self, columns: Array, k_cut: Array, needed: Any = None) -> Array:
        return needed * self.own_grid.norms

    @property
    def own_grid(self) -> Grid:
        return self.grid.with_variables(self.given_variables)

    def names(self, variables: Sequence[str], given: Sequence[str]) -> list[str]:
        return list(given)

    def units(self, variables: np.ndarray, given: np.ndarray) -> np.ndarray:
        return given
