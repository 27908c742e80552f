"""The one scorer: held-out R (Eq. 31), kept as sums over contiguous blocks of the test rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from recov import correlation
from recov.cells import Cell, modes_by_cutoff
from recov.errors import DivergedError
from recov.progress import UNWATCHED, Monitor
from recov.question import Question

FEWEST_BLOCKS, MOST_BLOCKS = 8, 500

Predictor = Callable[[np.ndarray, list[int]], list[np.ndarray]]
"""(one cutoff's observation, values of k) -> one (n, d_k) prediction for each k."""


class Scores(NamedTuple):
    cells: np.ndarray
    """(cells, 2): k and k_cut."""
    validation: np.ndarray
    """(cells,): R on the validation block, which is what estimators are chosen by."""
    error: np.ndarray
    """(cells, blocks): the squared error summed over each stretch of the test block."""
    spread: np.ndarray
    """(cells, blocks): likewise for the target's squared distance from its test mean."""

    @property
    def test(self) -> np.ndarray:
        return 1 - self.error.sum(axis=1) / self.spread.sum(axis=1)

    def row(self, cell: Cell) -> int:
        return self.cells.tolist().index(list(cell))


class Failure(NamedTuple):
    """A fit that has no scores."""

    cells: np.ndarray
    reason: str


def residuals(
    predict: Predictor, question: Question, block: np.ndarray, k_cut: int, modes: list[int]
) -> list[np.ndarray]:
    """Target less prediction (Eq. 36). The predictor is handed a copy of the observed columns alone."""
    guesses = predict(block[:, question.observed_columns(k_cut)].copy(), modes)
    if not all(np.isfinite(guess).all() for guess in guesses):
        raise DivergedError(f"The fit diverged: its predictions at k_cut = {k_cut} are not finite.")
    targets = question.by_cell(block, modes, k_cut, 0)
    return [target.astype(np.float64) - guess for target, guess in zip(targets, guesses, strict=True)]


def score(
    predict: Predictor,
    question: Question,
    cells: Sequence[Cell],
    validation: np.ndarray,
    test: np.ndarray,
    *,
    memory: float = 1,
    monitor: Monitor = UNWATCHED,
) -> Scores:
    """Score `cells` on the two blocks. `memory`, in rows, sets the length of the stretches."""
    count = int(np.clip(len(test) // correlation.rows_apart(memory), FEWEST_BLOCKS, MOST_BLOCKS))
    starts = np.arange(count) * len(test) // count
    validation_spread = _squared_anomaly(validation).sum(axis=0)
    spread = np.add.reduceat(_squared_anomaly(test), starts)

    validated, error = {}, {}
    cutoffs = modes_by_cutoff(cells)
    for done, (k_cut, modes) in enumerate(cutoffs.items(), 1):
        for k, missed in zip(modes, residuals(predict, question, validation, k_cut, modes), strict=True):
            validated[k, k_cut] = 1 - np.sum(missed**2) / validation_spread[question.target_columns(k, k_cut)].sum()
        for k, missed in zip(modes, residuals(predict, question, test, k_cut, modes), strict=True):
            error[k, k_cut] = np.add.reduceat(np.sum(missed**2, axis=1), starts)
        monitor.progress("scoring", done, len(cutoffs))
    return Scores(
        cells=np.array(cells, int).reshape(-1, 2),
        validation=np.array([validated[cell] for cell in cells]),
        error=np.array([error[cell] for cell in cells]).reshape(-1, count),
        spread=np.array([spread[:, question.target_columns(*cell)].sum(axis=1) for cell in cells]).reshape(-1, count),
    )


def _squared_anomaly(block: np.ndarray) -> np.ndarray:
    return (block - block.mean(axis=0, dtype=np.float64)) ** 2
