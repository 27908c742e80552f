"""The RFF check of a fitted predictor, cell by cell (Table 2)."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from recov.cells import Cell
from recov.diagnostics.rff.check import residual_check
from recov.errors import TooFewRowsError
from recov.progress import Monitor, Within
from recov.question import Question
from recov.scores import Predictor, Scores, residuals


def check_cells(
    predict: Predictor,
    question: Question,
    scores: Scores,
    test: np.ndarray,
    cells: Sequence[Cell],
    options: Mapping[str, Any],
    monitor: Monitor,
) -> dict[str, np.ndarray]:
    """Columns with one entry for each setting of each cell."""
    parts = []
    for k, k_cut in cells:
        observed = test[:, question.observed_columns(k_cut)]
        if [k, k_cut] not in scores.cells.tolist() or not observed.any():  # a constant target or observation
            continue
        [residual] = residuals(predict, question, test, k_cut, [k])
        try:
            check = residual_check(observed, residual, monitor=Within(monitor, f"cell {k}-{k_cut}"), **options)
        except TooFewRowsError:
            print(f"The test block has too few independent rows for an RFF check of {k}|{k_cut}.", file=sys.stderr)
            continue
        extent = np.ptp(test[:, question.target_columns(k, k_cut)], axis=0)
        mean = check.mean_residual / np.where(extent > 0, extent, np.inf)  # Eq. 46
        if question.aim.WHOLE:
            mean = mean[[np.abs(mean).argmax()]]
        about = {
            "k": k,
            "k_cut": k_cut,
            "R": scores.test[scores.row((k, k_cut))],
            "mean_residual_re": mean[0],
            "mean_residual_im": np.r_[mean, np.nan][1],
            "rows": len(test),
            "block_rows": check.block_rows,
        }
        parts.append({name: np.full(len(check.details["probes"]), v) for name, v in about.items()} | check.details)
    return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
