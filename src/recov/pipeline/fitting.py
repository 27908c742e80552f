"""Fit one estimator and score it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from recov.errors import DivergedError
from recov.estimators import estimator_type
from recov.predictor import Predictor
from recov.runtime.progress import UNWATCHED, Monitor
from recov.sampling.blocks import Blocks
from recov.sampling.summary import DataSummary
from recov.scoring import NOT_APPLICABLE, Failure, Fit, best_fits, pooled, score_variables
from recov.tasks.cells import CellChoice, chosen_cells

FEWEST_FITTING_ROWS = 100


class FitRequest(NamedTuple):
    estimator: str
    options: dict[str, Any]
    """The estimator's own settings."""
    seed: int = 0
    cells: CellChoice = "all"
    sized: bool = False
    """Whether its size follows how much the data holds."""
    only_if_suited: bool = False
    fitting_share: float = 1
    varied: str = ""


def fit_and_score(
    request: FitRequest,
    summary: DataSummary,
    blocks: Blocks | None,
    monitor: Monitor = UNWATCHED,
    **others: Any,
) -> tuple[Fit, Predictor | None]:
    """The estimator is never handed the test block. `others` are further fields of it, which are not settings.

    There is no predictor if the fit diverges or does not apply.
    """
    fit = Fit(summary.label, request.estimator, NOT_APPLICABLE, {}, request.varied)
    estimator = estimator_type(request.estimator)(**request.options, **others)
    cells = chosen_cells(request.cells, summary.cells)
    if blocks is None or not cells or (request.only_if_suited and not estimator.suits_data(summary)):
        return fit, None
    if request.sized:
        estimator = estimator.sized(summary, blocks.task)
    fitting = blocks.fitting[: max(FEWEST_FITTING_ROWS, round(request.fitting_share * len(blocks.fitting)))]
    if estimator.IS_NETWORK:
        fit = fit._replace(sizes={"snapshots": len(fitting), "width": estimator.width, "steps": estimator.steps})
    try:
        model = estimator.fit(blocks.training_data._replace(fitting=fitting), cells, seed=request.seed, monitor=monitor)
        if not (cells := [cell for cell in cells if model.covers(cell)]):
            return fit, None
        scores = score_variables(model, blocks, cells, monitor)
    except DivergedError as error:
        return fit._replace(outcome=Failure(np.array(cells), f"failed: {error}")), None
    choice = tuple((k, k_cut, 0) for k, k_cut in cells)
    fit = fit._replace(outcome=pooled(scores), by_variable=scores if len(scores) > 1 else ())
    task = summary.task if summary.task.grid.is_ring else blocks.task
    return fit, Predictor(task, fitting.scaling, [model], choice, tuple(summary.axes), tuple(summary.variables))


def refining(
    request: FitRequest, base: Predictor | None, summary: DataSummary, blocks: Blocks | None, monitor: Monitor
) -> tuple[Fit, Predictor | None]:
    """Fit an estimator that starts from another's model. If that one failed, it is reported already."""
    if base is None:
        return fit_and_score(request, summary, None)
    return fit_and_score(request, summary, blocks, monitor, base=base.models[0])


def best_predictor[Handle](
    fits: Sequence[Fit], handles: Sequence[Handle], load: Callable[[Handle], Predictor | None]
) -> Predictor | None:
    """Each cell by the best of a dataset's fits. Only those that win a cell are loaded, each from its handle."""
    winners = best_fits(fits)
    place = {index: place for place, index in enumerate(sorted(set(winners.values())))}
    chosen = [predictor for index in place if (predictor := load(handles[index]))]
    if not chosen:
        return None
    choice = tuple((k, k_cut, place[index]) for (k, k_cut), index in winners.items())
    won = [{k_cut for _, k_cut, at in choice if at == index} for index in range(len(chosen))]
    models = [predictor.models[0].only_at(cutoffs) for predictor, cutoffs in zip(chosen, won, strict=True)]
    return replace(chosen[0], models=models, choice=choice)
