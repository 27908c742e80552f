"""What every estimator has, and the model that it fits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import equinox as eqx
import numpy as np

from recov.grid import Array
from recov.runtime.progress import Monitor
from recov.sampling.blocks import TrainingData
from recov.sampling.split import Sizes
from recov.sampling.summary import DataSummary
from recov.tasks import Question, Task
from recov.tasks.cells import Cell, CellChoice

EVERY_LEVEL = -1


class Model(eqx.Module):
    """All that a prediction needs. It is stored field by field, so renaming one needs a migration."""

    ESTIMATOR: ClassVar[str]

    task: Task = eqx.field(static=True)

    @abstractmethod
    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        """(rows, values) observed at a cutoff -> the target columns of the increasing `modes`, all standardised."""

    def covers(self, cell: Cell) -> bool:
        return True

    def only_at(self, cutoffs: Container[int]) -> Self:
        """Without any weights that serve only other cutoffs."""
        return self


class Cost(NamedTuple):
    """Of a fit with its scoring, beyond holding the blocks."""

    flops: float
    bytes: float = 0
    steps: int = 0
    """Of training, each of which takes a GPU a least time."""


@dataclass(frozen=True)
class Estimator(ABC):
    """A frozen dataclass. Its fields, declared with `options.setting`, are its section of the config."""

    MODEL: ClassVar[type[Model]]
    IS_NETWORK: ClassVar[bool] = False
    """A network has `width` and `steps`, trains on the device, and is refitted by the diagnostics."""
    ONLY_IF_NAMED: ClassVar[bool] = False
    """Whether `estimators: auto` leaves it out when the sizes follow the data."""

    @abstractmethod
    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> Model: ...

    @abstractmethod
    def cost(self, task: Task, sizes: Sizes) -> Cost: ...

    @classmethod
    def model_type(cls, task: Task) -> type[Model]:
        return cls.MODEL

    @classmethod
    def objection(cls, question: Question) -> str:
        """Why it makes no sense for a question, or nothing."""
        return ""

    @classmethod
    def suits_system(cls, task: Task, *, symmetric: bool) -> bool:
        """Whether `estimators: auto` fits it at fixed sizes. `symmetric`: the law is the same at every site."""
        return True

    @classmethod
    def suits_data(cls, summary: DataSummary) -> bool:
        """Likewise where the sizes follow the data."""
        return True

    def sized(self, summary: DataSummary, task: Task) -> Self:
        """At a size that suits how much the data holds."""
        return self

    def jobs(self, cells: Callable[[], list[Cell]]) -> Sequence[CellChoice]:
        """The cells of each of its jobs. `cells` gives those of the map, which may mean waiting for the data."""
        return ["all"]


def needs_the_papers_question(question: Question) -> str:
    return "" if question.is_the_papers else "it needs the observation fourier_truncation and the target fourier_mode"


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
