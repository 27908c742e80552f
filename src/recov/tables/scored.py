"""Gather a dataset's fits by estimator, and choose `best` among them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from recov.cells import Cell
from recov.question import Question
from recov.scores import Failure, Scores
from recov.tables import Dataset

BEST = "best"


@dataclass(frozen=True)
class Scored:
    dataset: Dataset
    question: Question
    cells: Sequence[Cell]
    """Those of a complete map."""
    outcomes: Sequence[tuple[str, Scores | Failure]]
    """By estimator. One fitted cell by cell appears many times."""
    unscored: Mapping[Cell, str] = field(default_factory=dict)
    """Further cells, each with the reason why it cannot be estimated."""
    caution: str = ""

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """For each estimator that has any, and for `best`, with cells in order."""
        if not self._fitted:
            return {}
        return self._fitted | {BEST: _rows(_joined(self._fitted.values()), self._winners)}

    @cached_property
    def chosen(self) -> dict[Cell, str]:
        """The estimator behind each cell of `best`."""
        rows = [((k, k_cut), name) for name, scores in self._fitted.items() for k, k_cut in scores.cells.tolist()]
        return dict(rows[row] for row in self._winners)

    @property
    def complete(self) -> dict[str, Scores]:
        return {name: scores for name, scores in self.scores.items() if len(scores.cells) == len(self.cells)}

    @property
    def failures(self) -> list[tuple[str, Failure]]:
        return [(name, outcome) for name, outcome in self.outcomes if isinstance(outcome, Failure)]

    @cached_property
    def _fitted(self) -> dict[str, Scores]:
        parts: dict[str, list[Scores]] = {}
        for name, outcome in self.outcomes:
            if isinstance(outcome, Scores) and len(outcome.cells):
                parts.setdefault(name, []).append(outcome)
        joined = {name: _joined(parts[name]) for name in sorted(parts)}
        return {name: _rows(scores, np.lexsort(scores.cells.T[::-1])) for name, scores in joined.items()}

    @cached_property
    def _winners(self) -> np.ndarray:
        """Among all estimators' rows, each cell's highest on the validation block."""
        cells = np.concatenate([scores.cells for scores in self._fitted.values()])
        validation = np.concatenate([scores.validation for scores in self._fitted.values()])
        order = np.argsort(-validation, kind="stable")
        return order[np.unique(cells[order], axis=0, return_index=True)[1]]


def _joined(parts: Iterable[Scores]) -> Scores:
    return Scores(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _rows(scores: Scores, rows: np.ndarray) -> Scores:
    return Scores(*(array[rows] for array in scores))
