"""The linear baseline (Table 5)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from recov.outputs.context import Context, Outputs
from recov.scoring import Fit, Scores
from recov.tasks.cells import chosen_cells


def linear_baseline(context: Context, maps: pd.DataFrame, linear: Iterable[tuple[Fit, Any]]) -> Outputs:
    """At the checked cells, and wherever `mlp` was fitted. Each linear fit comes with its predictor."""
    rows = []
    for fit, predictor in linear:
        if isinstance(fit.outcome, Scores):
            scores = dict(zip(fit.outcome.rows, fit.outcome.test, strict=True))
            own = maps[(maps["dataset"] == fit.dataset) & (maps["estimator"] == "mlp")]
            mlp = own.set_index(["k", "k_cut"])["R"].to_dict()
            for cell in sorted({*chosen_cells(context.about[fit.dataset].checked, list(scores)), *mlp} & set(scores)):
                network = mlp.get(cell, np.nan)
                calibration = predictor.models[0].calibration[cell]
                rows.append((fit.dataset, *cell, calibration, scores[cell], network, network - scores[cell]))
    return Outputs({"linear_baseline": context.table("k k_cut R_linear_calibration R_linear_test R_mlp gap", rows)}, {})
