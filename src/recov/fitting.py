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
) -> tuple[estimators.Model | None, Scores | Failure]:
    """The estimator is never handed the test block. A fit that diverges has no model and no scores."""
    try:
        model = estimators.by_name(name).fit(blocks.fitting, blocks.validation, cells, monitor=monitor, **options)
        predict = estimators.predictor(name, model)
        cells = estimators.covered(name, model, cells)
        return model, score(predict, cells, blocks.validation, blocks.test, memory=blocks.memory, monitor=monitor)
    except DivergedError as error:
        return None, Failure(np.array(cells), f"failed: {error}")
