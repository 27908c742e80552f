"""The input or output units of a network that serves every cutoff."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recov.grid import Array
from recov.tasks import Task

EVERY_LEVEL = -1


@dataclass(frozen=True)
class Units:
    columns: tuple[int, ...]
    """The column of the observation or the target that each unit stands for."""
    levels: tuple[int, ...]
    """The one level at which it does, or `EVERY_LEVEL`."""

    @classmethod
    def shared(cls, columns: np.ndarray) -> Self:
        return cls(tuple(columns.tolist()), (EVERY_LEVEL,) * len(columns))

    @classmethod
    def separate(cls, by_level: list[np.ndarray]) -> Self:
        levels = np.repeat(range(len(by_level)), [len(columns) for columns in by_level])
        return cls(tuple(np.concatenate(by_level).tolist()), tuple(levels.tolist()))

    @classmethod
    def of_observation(cls, task: Task) -> Self:
        """Nested observations share their units, and others have their own."""
        if task.observation.NESTED:
            return cls.shared(np.arange(task.observation.width))
        return cls.separate([np.arange(task.observation.counts[k_cut]) for k_cut in task.cutoffs])

    def __len__(self) -> int:
        return len(self.columns)

    def active(self, levels: Array) -> Array:
        """(rows,) levels -> (rows, units)."""
        own = np.array(self.levels)
        return (levels[:, None] == own) | (own == EVERY_LEVEL)

    def values(self, by_column: Array, levels: Array) -> Array:
        """(rows, columns) -> (rows, units), with zeros for those that are not active."""
        return by_column[:, np.array(self.columns)] * self.active(levels)
