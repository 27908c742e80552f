"""Fit one estimator and score it: the step that every interface shares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from recov import estimators
from recov.blocks import Blocks
from recov.cells import Cell
from recov.errors import DivergedError
from recov.progress import UNWATCHED, Monitor
from recov.scores import Failure, Scores, score


def fit_and_score(
    name: str, options: Mapping[str, Any], blocks: Blocks, cells: Sequence[Cell], monitor: Monitor = UNWATCHED
) -> tuple[estimators.Model | None, Scores | Failure | None]:
    """The estimator is never handed the test block. A fit that diverges has no model and no scores.

    There is no outcome at all if no cell's target varies.
    """
    question, cells = blocks.question, blocks.scaling.varying(blocks.question, cells)
    if not cells:
        return None, None
    try:
        model = estimators.by_name(name).fit(blocks.known, cells, monitor=monitor, **options)
        predict = estimators.predictor(name, model, question)
        cells = estimators.covered(name, model, question, cells)
        return model, score(
            predict, question, cells, blocks.validation, blocks.test, memory=blocks.memory, monitor=monitor
        )
    except DivergedError as error:
        return None, Failure(np.array(cells), f"failed: {error}")
