"""Snapshots of a field: what a simulation and a user's file both become."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from recov.grid import Grid
from recov.systems import SystemSpec

FIELD, GIVEN = "x", "given"
"""The variables: the field, and a target that comes with each snapshot."""
MOST_VALUES_KEPT = 2**25
"""Of a file, or of a simulation that is sized as a file is. See `most_values_kept`."""
MOST_VALUES_IN_SNAPSHOT, MOST_VARIABLES = 2**20, 16
VALUES_AT_ONCE = 2**18
MOST_LEVELS = 32

type Rows = range | np.ndarray
"""Snapshots, counted from 0 with the runs laid end to end."""


class Provenance(NamedTuple):
    sources: list[str]
    snapshots: int
    """How many were read. The mean and the standard deviation are over all of their values."""
    mean: float
    std: float
    notes: list[str]
    """How they were read or made, in words."""
    variables: list[str]
    """The names of those that were asked for."""


class Measures(NamedTuple):
    """Where there are several variables, each is held in a unit of its own, so that all are of about one size."""

    units: list[float] = [1.0]  # noqa: RUF012
    given_units: list[float] = [1.0]  # noqa: RUF012
    given_names: list[str] = [GIVEN]  # noqa: RUF012
    round_offs: list[float] = []  # noqa: RUF012
    """Of each variable, if they differ."""


class Position(NamedTuple):
    """Of one map among several along an axis."""

    axis: str
    number: int
    value: Any
    seems_complete: bool = True


class Clock(NamedTuple):
    """When a user's snapshots were taken, and what to take away for that."""

    times: np.ndarray
    """Of each row: days if they were dates, or the file's own numbers, or else the snapshot's number."""
    year: float
    """The days in a year, if they were dates, or else 0."""
    cycle: float | str
    trend: str
    """The options of those names."""


def from_the_middle(positions: list[Position]) -> list[Position]:
    """Those that seem complete come first."""
    return sorted(positions, key=lambda one: (not one.seems_complete, abs(one.number - len(positions) // 2)))


@dataclass(frozen=True)
class Snapshots:
    label: str
    grid: Grid
    variables: Mapping[str, Any]
    """(rows, *field_shape) float64 values, in order of run and then time. They may be on disk until sliced."""
    lengths: list[int]
    """Of the runs."""
    stride: int
    """One snapshot in this many was kept."""
    round_off: float
    """The variance up to which a Fourier mode may hold nothing else."""
    provenance: Provenance
    system: SystemSpec | None = None
    clock: Clock | None = None
    independent: bool = False
    """Whether the user vouches that they are independent draws."""
    measures: Measures = Measures()  # noqa: RUF009
    axes: tuple[str, ...] = ()
    """The names of the grid's axes, as an option takes them."""
    position: Position | None = None
    fault: str = ""
    """Why a position could not be read. It then has no snapshots."""

    def __len__(self) -> int:
        return sum(self.lengths)

    @property
    def runs(self) -> list[range]:
        return [range(start, stop) for start, stop in pairwise(np.cumsum([0, *self.lengths]).tolist())]

    def take(self, rows: Rows, variable: str = FIELD) -> np.ndarray:
        return self.variables[variable][slice(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows]

    def pieces(self, rows: Rows, variable: str = FIELD) -> Iterator[np.ndarray]:
        """The values of `rows`, a cache-sized piece at a time."""
        step = max(1, VALUES_AT_ONCE // self.grid.size)
        for start in range(0, len(rows), step):
            yield self.take(rows[start : start + step], variable)

    def columns(self, rows: Rows, variable: str = FIELD) -> np.ndarray:
        return self.grid_of(variable).columns(self.take(rows, variable))

    def modes(self, rows: Rows, chosen: np.ndarray, variable: str = FIELD) -> np.ndarray:
        """Some of the complex modes, without holding the others."""
        grid = self.grid_of(variable)
        return np.concatenate([grid.complex_modes(grid.columns(part), chosen) for part in self.pieces(rows, variable)])

    def grid_of(self, variable: str) -> Grid:
        return self.grid if variable == FIELD else self.grid.with_variables(len(self.measures.given_units))

    def locate(self, rows: Rows) -> np.ndarray:
        """(rows, 2): the run of each, and its time there in snapshots."""
        rows = np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows
        starts = np.cumsum([0, *self.lengths[:-1]])
        run = np.searchsorted(starts, rows, side="right") - 1
        return np.c_[run, (rows - starts[run]) * self.stride]


def most_values_kept(shape: tuple[int, ...]) -> int:
    """A plane or a volume gets more, since it has so many values in each snapshot."""
    return MOST_VALUES_KEPT if len(shape) == 1 else 4 * MOST_VALUES_KEPT


def pooled_moments(tallies: list[tuple[int, float, float]]) -> tuple[float, float]:
    """The mean and the standard deviation of pieces that are each given by their size, mean and variance."""
    counts, means, variances = np.transpose(tallies)
    mean = np.average(means, weights=counts)
    return float(mean), float(np.sqrt(np.average(variances + (means - mean) ** 2, weights=counts)))


def is_discrete(values: np.ndarray) -> bool:
    """Whether a field takes only a few values, as counts and states do. Those are exact, and not rounded."""
    sample = values.ravel()[-(2**14) :]
    return len(np.unique(sample)) <= min(MOST_LEVELS, len(sample) // 10)
