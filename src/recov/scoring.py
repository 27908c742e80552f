"""The one scorer: held-out R (Eq. 31), kept as sums over stretches of the test block, and its intervals."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from recov.errors import DivergedError
from recov.runtime.progress import UNWATCHED, Monitor
from recov.sampling.autocorrelation import rows_apart
from recov.sampling.blocks import Block, Blocks
from recov.sampling.split import FEWEST_STRETCHES
from recov.sampling.widening import CONFIDENCE, widening
from recov.tasks.cells import Cell, modes_by_cutoff

MOST_STRETCHES = 500
FEWEST_EARLIER_ROWS = 512

type Predict = Callable[[np.ndarray, int, Sequence[int]], np.ndarray]
"""(observation, k_cut, increasing values of k) -> a prediction of those cells' target columns, all standardised."""


class Scores(NamedTuple):
    cells: np.ndarray
    """(cells, 2): k and k_cut."""
    validation: np.ndarray
    """(cells,): R on the validation block, which is what estimators are chosen by."""
    error: np.ndarray
    """(cells, stretches): the squared error summed over each stretch of the test block."""
    spread: np.ndarray
    """(cells, stretches): likewise for the target's squared distance from its test mean."""
    widening: np.ndarray
    """(cells,): how much wider an interval must be than the stretches suggest. See `sampling.widening`."""

    @property
    def test(self) -> np.ndarray:
        return 1 - self.error.sum(axis=1) / self.spread.sum(axis=1)

    @property
    def rows(self) -> dict[Cell, int]:
        return {(k, k_cut): row for row, (k, k_cut) in enumerate(self.cells.tolist())}


class Failure(NamedTuple):
    """A fit that has no scores. One that did not apply has no cells either."""

    cells: np.ndarray
    reason: str


NOT_APPLICABLE = Failure(np.empty((0, 2), int), "")


class Fit(NamedTuple):
    """What became of one estimator on one dataset."""

    dataset: str
    estimator: str
    outcome: Scores | Failure
    sizes: dict[str, int]
    """The fitting block's `snapshots`, and a network's `width` and `steps`."""
    varied: str = ""
    """For a diagnostic's refit, what differs from the map's fit."""
    by_variable: Sequence[Scores] = ()
    """If the target has several variables. The outcome is then that of all together, each with the same weight."""

    def by_cell(self, bootstrap: "Bootstrap", among: Container[Cell] | None = None) -> dict[Cell, np.ndarray]:
        """R and its interval, which are NaN if the fit failed."""
        cells = {(k, k_cut): row for row, (k, k_cut) in enumerate(self.outcome.cells.tolist())}
        cells = {cell: row for cell, row in cells.items() if among is None or cell in among}
        if not isinstance(self.outcome, Scores) or not cells:
            return dict.fromkeys(cells, np.full(3, np.nan))
        own = Scores(*(array[list(cells.values())] for array in self.outcome))
        return dict(zip(cells, np.c_[own.test, *bootstrap.interval(own.error, own.spread, own.widening)], strict=True))


def best_fits(fits: Sequence[Fit]) -> dict[Cell, int]:
    """For each cell in order, the index of the fit that scores highest on the validation block."""
    entries = [
        (score, index, cell)
        for index, fit in enumerate(fits)
        if isinstance(fit.outcome, Scores)
        for cell, score in zip(fit.outcome.rows, fit.outcome.validation.tolist(), strict=True)
    ]
    return dict(sorted({cell: index for _, index, cell in sorted(entries)}.items()))


def target_and_residual(
    predict: Predict, block: Block, k_cut: int, modes: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The target, and the target less its prediction (Eq. 36). The predictor is handed the observation alone."""
    guess = predict(block.observed(k_cut), k_cut, modes)
    if not np.isfinite(guess).all():
        raise DivergedError(f"The fit diverged: its predictions at k_cut = {k_cut} are not finite.")
    target = block.target(k_cut).take(block.task.target_columns(k_cut, modes), axis=1).astype(np.float64)
    return target, target - guess


def score(predict: Predict, blocks: Blocks, cells: Sequence[Cell], monitor: Monitor = UNWATCHED) -> Scores:
    return pooled(score_variables(predict, blocks, cells, monitor))


def pooled(by_variable: Sequence[Scores]) -> Scores:
    """A variable that holds only round-off in some cell has no spread there, and does not count."""
    cells, validation, error, spread, widening = map(np.stack, zip(*by_variable, strict=True))
    varies = spread.any(axis=2)
    validation = np.sum(validation * varies, axis=0) / varies.sum(axis=0).clip(1)
    return Scores(
        cells[0], validation, np.sum(error * varies[..., None], axis=0), spread.sum(axis=0), widening.max(axis=0)
    )


def score_variables(predict: Predict, blocks: Blocks, cells: Sequence[Cell], monitor: Monitor) -> list[Scores]:
    stretches = len(blocks.test) // rows_apart(blocks.split.autocorrelation_time)
    stretches = int(np.clip(stretches, FEWEST_STRETCHES, MOST_STRETCHES))
    fewest = FEWEST_EARLIER_ROWS if blocks.task.grid.is_ring else FEWEST_STRETCHES
    earlier = blocks.fitting[:: max(1, len(blocks.fitting) // max(fewest, len(blocks.test) // 4))]

    def squares(block: Block, k_cut: int, modes: list[int], *counts: int) -> list[np.ndarray]:
        """For each count of stretches, the (2, modes × variables, count) squared error and spread."""
        target, residual = target_and_residual(predict, block, k_cut, modes)
        target -= target.mean(axis=0)
        both = [np.square(values, out=values) for values in (residual, target)]
        sums = {count: [np.add.reduceat(one, _starts(len(block), count)) for one in both] for count in set(counts)}
        by_cell = [[block.task.sum_by_variable(one, k_cut, modes) for one in sums[count]] for count in counts]
        return [
            np.transpose(own, (0, 3, 1, 2)).reshape(2, -1, count) for own, count in zip(by_cell, counts, strict=True)
        ]

    found: dict[Cell, tuple] = {}
    cutoffs = modes_by_cutoff(cells)
    for done, (k_cut, modes) in enumerate(cutoffs.items(), 1):
        [(missed, spread)] = squares(blocks.validation, k_cut, modes, 1)
        coarse, fine = squares(blocks.test, k_cut, modes, stretches, min(MOST_STRETCHES, len(blocks.test)))
        wider = widening(coarse, fine, partial(squares, earlier, k_cut, modes, min(MOST_STRETCHES, len(earlier))))
        figures = (1 - missed / np.where(spread > 0, spread, np.inf))[:, 0], *coarse, wider
        rows = zip(*(np.split(own, len(modes)) for own in figures), strict=True)
        found |= {(k, k_cut): row for k, row in zip(modes, rows, strict=True)}
        monitor.progress("scoring", done, len(cutoffs))
    by_variable = (np.stack(own, axis=1) for own in zip(*(found[cell] for cell in cells), strict=True))
    return [Scores(np.array(cells), *own) for own in zip(*by_variable, strict=True)]


def _starts(rows: int, stretches: int) -> np.ndarray:
    return np.arange(stretches) * rows // stretches


@dataclass(frozen=True)
class Bootstrap:
    """The draws depend only on the seed and the number of stretches, so a dataset's cells share them."""

    draws: int
    seed: int

    def replicates(self, error: np.ndarray, reference: np.ndarray, widening: np.ndarray) -> np.ndarray:
        """(cells, stretches) sums -> (cells, draws) values of 1 − Σ error / Σ reference, with its logarithm widened."""
        count = error.shape[1]
        times_drawn = np.random.default_rng(self.seed).multinomial(count, [1 / count] * count, self.draws).T
        whole = (error.sum(axis=1) / reference.sum(axis=1))[:, None].clip(1e-300)
        return 1 - whole * ((error @ times_drawn) / (reference @ times_drawn) / whole) ** widening[:, None]

    def interval(self, error: np.ndarray, reference: np.ndarray, widening: np.ndarray) -> np.ndarray:
        """(2, cells): the ends of the 95% percentile interval."""
        return np.quantile(self.replicates(error, reference, widening), interval_quantiles(error.shape[1]), axis=1)


def interval_quantiles(stretches: int) -> tuple[float, float]:
    """With few stretches they lie further apart, as those of Student's t do."""
    tail = float(ndtr(np.sqrt(stretches / (stretches - 1)) * stdtrit(stretches - 1, (1 - CONFIDENCE) / 2)))
    return tail, 1 - tail
