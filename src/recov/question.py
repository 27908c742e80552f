"""What is observed and what is predicted, and where both lie among a block's columns.

A block starts with the field's Fourier columns. Those of the observation follow, and then those of the
target, unless they are the field's own, as both are in the paper's question.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recov.cells import Cell
from recov.errors import InputError
from recov.observations import OBSERVATIONS, Observation
from recov.targets import TARGETS, Target

MOST_SITES = 1024
"""For any question but the paper's."""


@dataclass(frozen=True)
class Question:
    sites: int
    observation: str = "fourier_truncation"
    target: str = "fourier_mode"
    shell_width: int = 1

    @property
    def observer(self) -> Observation:
        return OBSERVATIONS[self.observation]

    @property
    def aim(self) -> Target:
        return TARGETS[self.target]

    @property
    def is_the_papers(self) -> bool:
        return (self.observation, self.target) == ("fourier_truncation", "fourier_mode")

    def require_sense(self) -> None:
        reason = self.aim.refusal(self)
        if not reason and not self.is_the_papers and self.sites > MOST_SITES:
            reason = f"{self.sites:,} sites are past the limit of {MOST_SITES:,} for any question but the default"
        if not reason and not self.cutoffs:
            reason = f"on {self.sites} sites, {self.observer.TOO_COARSE}"
        if reason:
            raise InputError(f"The observation {self.observation} does not go with the target {self.target}: {reason}.")

    @cached_property
    def cutoffs(self) -> list[int]:
        """Those at which there is something to predict."""
        return [k_cut for k_cut in self._levels if self.modes(k_cut)]

    def modes(self, k_cut: int) -> Sequence[int]:
        """The values of k at a cutoff."""
        return self.aim.modes(self, k_cut)

    def cells(self, cutoffs: Iterable[int] | None = None) -> list[Cell]:
        """For the paper's question these are the pairs of Eq. 23: 210 of them for 40 sites."""
        return sorted((k, k_cut) for k_cut in (self.cutoffs if cutoffs is None else cutoffs) for k in self.modes(k_cut))

    def resolved(self, k_cut: int) -> int:
        """The highest mode that counts as observed."""
        return k_cut if self.observer.BY_WAVENUMBER else 0

    def sees_all(self, k_cut: int) -> bool:
        return self.observer.LINEAR and _width(self._levels[k_cut]) == self.sites

    def cutoff_of(self, observed: np.ndarray) -> int:
        """The cutoff that a (rows, columns) observation was made at."""
        return self._cutoff_by_width[observed.shape[-1]]

    def observed_columns(self, k_cut: int) -> slice:
        return _moved(self._levels[k_cut], self.observation_part.start)

    def target_columns(self, k: int, k_cut: int) -> slice:
        return _moved(self.aim.columns(self, k, k_cut), self.target_part.start)

    def wanted_columns(self, k_cut: int) -> slice:
        """Of all the cells at a cutoff."""
        modes = self.modes(k_cut)
        return slice(self.target_columns(modes[0], k_cut).start, self.target_columns(modes[-1], k_cut).stop)

    def by_cell(self, values: np.ndarray, modes: Iterable[int], k_cut: int, first: int) -> list[np.ndarray]:
        """Each cell's columns of `values`, which start at the block's column `first`."""
        return [values[:, _moved(self.target_columns(k, k_cut), -first)] for k in modes]

    def ring_columns(self, k_cut: int) -> np.ndarray:
        """For a target that is a field: the Fourier column that each of the wanted columns holds."""
        count = _width(self.wanted_columns(k_cut))
        return np.arange(count) + (self.sites - count) * self.aim.LINEAR

    @cached_property
    def observation_part(self) -> slice:
        """The columns of every cutoff's observation."""
        count = max(columns.stop for columns in self._levels.values())
        return _moved(slice(0, count), self.sites * (self.observer.values is not None))

    @cached_property
    def target_part(self) -> slice:
        """The columns of every cell's target."""
        last = self.cutoffs[-1]
        count = self.aim.columns(self, self.modes(last)[-1], last).stop
        return _moved(slice(0, count), self.observation_part.stop * (self.aim.values is not None))

    @property
    def width(self) -> int:
        """Of a block."""
        return max(self.observation_part.stop, self.target_part.stop)

    @cached_property
    def _levels(self) -> dict[int, slice]:
        return self.observer.columns(self)

    @cached_property
    def _cutoff_by_width(self) -> dict[int, int]:
        return {_width(columns): k_cut for k_cut, columns in self._levels.items()}


def _moved(columns: slice, by: int) -> slice:
    return slice(columns.start + by, columns.stop + by)


def _width(columns: slice) -> int:
    return columns.stop - columns.start
