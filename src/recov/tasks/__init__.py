"""What is observed and what is predicted. Both are computed from a field's columns, a batch at a time.

To add an observation or a target, subclass `Observation` or `Target` in a module here, and list it below.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recov.errors import InputError
from recov.grid import Array, Grid
from recov.tasks.cells import Cell
from recov.tasks.filters import Boxes, Gaussian, Sites
from recov.tasks.observations import FourierTruncation, Observation, ShellEnergies
from recov.tasks.targets import FourierMode, Given, Rest, ShellEnergy, SubgridStress, SubgridTendency, Target

OBSERVATIONS: dict[str, type[Observation]] = {
    "fourier_truncation": FourierTruncation,
    "sites": Sites,
    "boxes": Boxes,
    "gaussian": Gaussian,
    "shell_energy": ShellEnergies,
}
TARGETS: dict[str, type[Target]] = {
    "fourier_mode": FourierMode,
    "rest": Rest,
    "subgrid_tendency": SubgridTendency,
    "subgrid_stress": SubgridStress,
    "shell_energy": ShellEnergy,
    "given": Given,
}
MOST_POINTS = 1024
"""Along an axis, for any question but the paper's."""


@dataclass(frozen=True)
class Question:
    """An observation and a target by name, before any grid is known."""

    observation: str = "fourier_truncation"
    target: str = "fourier_mode"
    shell_width: int = 1

    @property
    def observation_type(self) -> type[Observation]:
        return OBSERVATIONS[self.observation]

    @property
    def target_type(self) -> type[Target]:
        return TARGETS[self.target]

    @property
    def is_the_papers(self) -> bool:
        return self == Question()

    @property
    def shifts_with_field(self) -> bool:
        """Whether the observation and the target both keep the phases."""
        return self.observation_type.LINEAR and self.target_type.ON_GRID

    def require_sense(self) -> None:
        self.refuse_for(self.target_type.objection(self.observation_type))

    def refuse_for(self, reason: str) -> None:
        if reason:
            raise InputError(f"The observation {self.observation} does not go with the target {self.target}: {reason}.")


@dataclass(frozen=True)
class Task:
    """A question on a grid. A *level* is the rank of a cutoff among `cutoffs`."""

    grid: Grid
    question: Question = Question()
    given_variables: int = 1
    only: tuple[int, ...] | None = None
    """The cutoffs to keep, if not all."""

    @cached_property
    def observation(self) -> Observation:
        kind = self.question.observation_type
        if self.grid.is_ring and kind.ON_RING:
            kind = kind.ON_RING
        return kind(self.grid, self.question.shell_width)

    @cached_property
    def target(self) -> Target:
        return self.question.target_type(self.observation, self.given_variables)

    @cached_property
    def cutoffs(self) -> list[int]:
        """Those at which there is something to predict."""
        every = self.observation.counts if self.only is None else self.only
        return [k_cut for k_cut in every if self.target.cells(k_cut).max() >= 0]

    def level(self, k_cut: Array) -> Array:
        cutoffs = np.array(self.cutoffs)
        return (cutoffs < (k_cut[:, None] if np.ndim(k_cut) else k_cut)).sum(axis=-1)

    def modes(self, k_cut: int) -> list[int]:
        """The increasing values of k at a cutoff."""
        k = self.target.cells(k_cut)
        return np.unique(k[k >= 0]).tolist()

    def cells(self, cutoffs: Iterable[int] | None = None) -> list[Cell]:
        """For the paper's question these are the pairs of Eq. 23: 210 of them for 40 sites."""
        return sorted((k, k_cut) for k_cut in (self.cutoffs if cutoffs is None else cutoffs) for k in self.modes(k_cut))

    def target_columns(self, k_cut: int, modes: Sequence[int] | None = None) -> np.ndarray:
        """Those of the target's columns that belong to a cutoff's cells: all of them, or those of `modes`."""
        k = self.target.cells(k_cut)
        return np.flatnonzero(k >= 0 if modes is None else np.isin(k, modes))

    def sum_by_cell(self, values: np.ndarray, k_cut: int, modes: Sequence[int]) -> np.ndarray:
        """(..., the `target_columns` of increasing `modes`) -> (..., modes)."""
        k = self.target.cells(k_cut)
        return np.add.reduceat(values, np.searchsorted(k[np.isin(k, modes)], modes), axis=-1)

    def sum_by_variable(self, values: np.ndarray, k_cut: int, modes: Sequence[int]) -> np.ndarray:
        """Likewise -> (the target's variables, ..., modes)."""
        k, count = self.target.cells(k_cut), self.target.own_grid.variables
        starts = np.searchsorted(k[np.isin(k, modes)], modes) // count
        return np.stack([np.add.reduceat(values[..., own::count], starts, axis=-1) for own in range(count)])

    def require_sense(self) -> None:
        question, points = self.question, max(self.grid.shape)
        question.require_sense()
        if not question.is_the_papers and points > MOST_POINTS:
            question.refuse_for(
                f"{points:,} sites are past the limit of {MOST_POINTS:,} for any question but the default"
            )
        if not self.cutoffs:
            question.refuse_for(f"on {' × '.join(map(str, self.grid.shape))} sites, {self.observation.TOO_COARSE}")
