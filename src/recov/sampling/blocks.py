"""The three standardised blocks. They hold the field alone: observations and targets are computed as needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from recov.grid import ROUND_OFF, Array
from recov.sampling.baseline import Baseline
from recov.sampling.split import Split
from recov.sampling.structure import Structure
from recov.systems import SystemSpec
from recov.tasks import Task

VALUES_AT_ONCE = 2**17
ONE = np.ones(1)


class Affine(NamedTuple):
    """For each column, or for each level and column. One that holds only round-off has scale 0, and becomes 0."""

    mean: Array
    scale: Array

    def at(self, level: Array) -> Self:
        if self.mean.ndim == 1:
            return self
        xp = level.__array_namespace__()
        return type(self)(xp.asarray(self.mean)[level], xp.asarray(self.scale)[level])

    @property
    def inverse_scale(self) -> Array:
        return 1 / self.scale.__array_namespace__().where(self.scale > 0, self.scale, np.inf)

    def standardised(self, values: Array) -> Array:
        """The arithmetic is in float64 for NumPy values. Only its result is cast to float32."""
        return ((values - self.mean) * self.inverse_scale).astype(np.float32)

    def restored(self, standardised: Array) -> Array:
        return self.mean + self.scale * standardised


class Scaling(NamedTuple):
    """The columns of a mode, or of a cell, share one scale. So R is the same here as in the data's units."""

    field: Affine
    observed: Affine
    target: Affine
    baseline: Baseline | None = None
    """What was taken away before all of these."""
    units: Array = ONE
    given_units: Array = ONE
    """In which each variable was held."""

    @classmethod
    def of_field(cls, field: Affine) -> Self:
        """Where the observation and the target are the field's own columns."""
        return cls(field, field, field)


def fit_scaling(task: Task, field: Affine, sample: np.ndarray, needed: object, structure: Structure | None) -> Scaling:
    """`sample` has (rows, points) columns from the fitting block, and `needed` is what the target needs for them."""
    observation, target = task.observation, task.target
    observed = wanted = field

    def of_observation(k_cut: int) -> Affine:
        mean, variance = _moments(observation(sample, k_cut))
        if not observation.NESTED:
            count = observation.counts[k_cut]
            variance[:count] = _shared(variance[:count], observation.cells(k_cut))
        if observation.LINEAR:  # so that, once standardised, it is linear in the field with no offset
            mean = observation(field.mean[None], k_cut)[0]
        return Affine(mean, np.sqrt(variance) * _varies(mean, variance))

    def of_target(k_cut: int) -> Affine:
        mean, variance = _moments(target(sample, k_cut, needed))
        if target.LINEAR:
            mean = target(field.mean[None], k_cut)[0]
        elif structure and target.ON_GRID:  # where the law is the same from place to place, so is the mean
            mean[target.own_grid.wavenumbers[structure.homogeneous].any(axis=0) & _varies(mean, variance)] = 0
        count = target.own_grid.variables
        shared = _shared(variance, target.cells(k_cut) * count + np.arange(len(variance)) % count)
        return Affine(mean, np.sqrt(shared) * _varies(mean, variance))

    if not observation.IS_FIELD:
        observed = _by_level(task, of_observation, differs=not observation.NESTED)
    if not target.IS_FIELD:
        wanted = _by_level(task, of_target, differs=target.follows_cutoff)
    return Scaling(field, observed, wanted)


def _by_level(task: Task, at_cutoff: Callable[[int], Affine], *, differs: bool) -> Affine:
    if not differs:
        return at_cutoff(task.cutoffs[0])
    return Affine(*map(np.stack, zip(*map(at_cutoff, task.cutoffs), strict=True)))


def _shared(variance: np.ndarray, cells: np.ndarray) -> np.ndarray:
    cell = np.unique(cells, return_inverse=True)[1]
    return (np.bincount(cell, variance) / np.bincount(cell))[cell]


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.mean(axis=0), (values - values[0]).var(axis=0)


def _varies(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return variance > (ROUND_OFF * mean) ** 2


@dataclass(frozen=True)
class Block:
    """Snapshots as standardised float32 columns. Slicing gives a block of some rows."""

    task: Task
    scaling: Scaling
    columns: np.ndarray
    """(rows, points)."""
    system: SystemSpec | None = None
    given: np.ndarray | None = None
    """Likewise for a target that came with the snapshots."""
    given_scaling: Affine | None = None
    structure: Structure | None = None

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return replace(self, columns=self.columns[rows], given=None if self.given is None else self.given[rows])

    def observed(self, k_cut: Array) -> np.ndarray:
        """A new array of all that a predictor may see.

        For one cutoff it holds just the observed values. With a cutoff for each row, zeros pad them to one width.
        """
        task, values = self.task, self.columns
        if not task.observation.IS_FIELD:
            values = self._computed(self.scaling.observed, k_cut, lambda part, at: task.observation(part.field(), at))
        if not np.ndim(k_cut):
            return values[:, : task.observation.counts[k_cut]].copy()
        counts = np.array([task.observation.counts[one] for one in task.cutoffs])[task.level(k_cut)]
        return np.where(np.arange(values.shape[1]) < counts[:, None], values, 0)

    def target(self, k_cut: Array) -> np.ndarray:
        """All of the target's values. `task.target_columns` picks out those of a cell."""
        target = self.task.target
        if target.IS_FIELD:
            return self.columns
        return self._computed(self.scaling.target, k_cut, lambda part, at: target(part.field(), at, part.needed()))

    def field(self) -> np.ndarray:
        """The columns in the data's units."""
        return self.scaling.field.restored(self.columns)

    def needed(self) -> Any:
        """What the target needs beside the field."""
        if self.task.target.NEEDS == "tendency" and self.system:
            return self.system.built.rates
        return self.given_scaling.restored(self.given) if self.given_scaling else None

    def pieces(self, values: int = VALUES_AT_ONCE) -> Iterator[slice]:
        step = max(1, values // self.columns.shape[1])
        return (slice(start, start + step) for start in range(0, len(self), step))

    def _computed(self, scaling: Affine, k_cut: Array, compute: Callable[[Self, Array], np.ndarray]) -> np.ndarray:
        parts = []
        for rows in self.pieces():
            at = k_cut[rows] if np.ndim(k_cut) else k_cut
            parts.append(scaling.at(self.task.level(at)).standardised(compute(self[rows], at)))
        return np.concatenate(parts)


class TrainingData(NamedTuple):
    """All that an estimator may learn from."""

    task: Task
    fitting: Block
    validation: Block


class Blocks(NamedTuple):
    split: Split
    """Where each row lies in time."""
    fitting: Block
    validation: Block
    test: Block

    @property
    def task(self) -> Task:
        """For the paper's question, its grid lacks the field's high modes if most are empty."""
        return self.test.task

    @property
    def training_data(self) -> TrainingData:
        return TrainingData(self.task, self.fitting, self.validation)
