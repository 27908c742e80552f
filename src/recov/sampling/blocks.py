"""The three blocks. They hold the field alone: observations and targets are computed for the rows at hand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from recov.grid import Array
from recov.sampling.scaling import Affine, Scaling
from recov.sampling.split import Split
from recov.systems import SystemSpec
from recov.tasks import Task

VALUES_AT_ONCE = 2**17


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
