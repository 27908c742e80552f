"""The RFF check of a fitted predictor, cell by cell (Table 2)."""

import sys
from typing import Any, NamedTuple

import numpy as np

from recov.diagnostics.rff.check import residual_check
from recov.errors import TooFewRowsError
from recov.predictor import Predictor
from recov.runtime.progress import Monitor, Within
from recov.sampling.blocks import Blocks
from recov.scoring import Fit, Scores, target_and_residual
from recov.tasks.cells import CellChoice, chosen_cells

MOST_COLUMNS = 64


class RffRequest(NamedTuple):
    cells: CellChoice
    rows: int
    options: dict[str, Any]
    """Keywords of `residual_check`."""


def check_cells(
    request: RffRequest, fit: Fit, predictor: Predictor | None, blocks: Blocks | None, monitor: Monitor
) -> dict[str, np.ndarray]:
    """Columns with one entry for each setting of each cell. A fit that failed has no residual, and so has none."""
    if not isinstance(scores := fit.outcome, Scores) or predictor is None or blocks is None:
        return {}
    test, task, parts = blocks.test[:: max(1, len(blocks.test) // request.rows)][: request.rows], blocks.task, []
    for k, k_cut in chosen_cells(request.cells, list(scores.rows)):
        if not (observed := test.observed(k_cut)).any():
            continue
        target, residual = target_and_residual(predictor.standardised, test, k_cut, [k])
        if not task.grid.is_ring:  # random probes can cover only so many dimensions
            observed = observed[:, np.flatnonzero(observed.any(axis=0))[-MOST_COLUMNS:]]
            kept = np.argsort(-target.var(axis=0), kind="stable")[:MOST_COLUMNS]
            target, residual = target[:, kept], residual[:, kept]
        try:
            check = residual_check(observed, residual, monitor=Within(monitor, f"cell {k}-{k_cut}"), **request.options)
        except TooFewRowsError:
            print(f"The test block has too few independent rows for an RFF check of {k}|{k_cut}.", file=sys.stderr)
            continue
        extent = np.ptp(target, axis=0)
        mean = check.mean_residual / np.where(extent > 0, extent, np.inf)  # Eq. 46
        if task.target.WHOLE or not task.grid.is_ring:
            mean = mean[[np.abs(mean).argmax()]]
        about = {
            "estimator": fit.estimator,
            "k": k,
            "k_cut": k_cut,
            "R": scores.test[scores.rows[k, k_cut]],
            "mean_residual_re": mean[0],
            "mean_residual_im": np.r_[mean, np.nan][1],
            "rows": len(test),
            "block_rows": check.block_rows,
        }
        parts.append({name: np.full(len(check.details["probes"]), v) for name, v in about.items()} | check.details)
    return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
