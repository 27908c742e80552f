"""The RFF check of a fitted predictor, cell by cell (Table 2)."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from recov import fourier
from recov.cells import Cell
from recov.diagnostics.rff.check import residual_check
from recov.errors import TooFewRowsError
from recov.progress import Monitor, Within
from recov.scores import Predictor, Scores, residuals


def check_cells(
    predict: Predictor,
    scores: Scores,
    test: np.ndarray,
    cells: Sequence[Cell],
    options: Mapping[str, Any],
    monitor: Monitor,
) -> dict[str, np.ndarray]:
    """Columns with one entry for each setting of each cell."""
    parts = []
    for k, k_cut in cells:
        [residual] = residuals(predict, test, k_cut, [k])
        observed = test[:, fourier.observed_columns(k_cut)]
        try:
            check = residual_check(observed, residual, monitor=Within(monitor, f"cell {k}-{k_cut}"), **options)
        except TooFewRowsError:
            print(f"The test block has too few independent rows for an RFF check of {k}|{k_cut}.", file=sys.stderr)
            continue
        mean = check.mean_residual / np.ptp(test[:, fourier.target_columns(k)], axis=0)  # Eq. 46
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
