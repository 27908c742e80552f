"""The paper's tables about single fits: the RFF check and the linear baseline."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from recov.diagnostics.rff import structure_remains
from recov.outputs.context import Context, Outputs
from recov.scoring import Fit, Scores
from recov.tasks.cells import chosen_cells

CELL = ["dataset", "F", "estimator", "k", "k_cut"]
SCORE_AND_MEAN = ["R", "mean_residual_re", "mean_residual_im", "rows", "block_rows"]
SETTING = ["lengthscale", "probes", "significant", "max_t", "threshold", "max_effect", "e_joint", "penalty"]


def rff_tables(context: Context, checks: Iterable[tuple[str, Mapping[str, Any]]]) -> Outputs:
    """Table 2, and the detail of each setting. A check is a dataset's label, and columns with a row a setting."""
    parts = [context.with_forcing(pd.DataFrame({"dataset": label, **found})) for label, found in checks if found]
    detail = pd.concat(parts) if parts else pd.DataFrame(columns=CELL + SCORE_AND_MEAN + SETTING)
    detail["structure_remains"] = structure_remains(detail, context.tolerance)
    cells = detail.groupby(CELL, sort=False, dropna=False, as_index=False).agg(
        **{name: (name, "first") for name in SCORE_AND_MEAN},
        max_significant=("significant", "max"),
        max_e_joint=("e_joint", "max"),
        structure_remains=("structure_remains", "any"),
    )
    return Outputs({"rff": cells, "rff_settings": detail[[*CELL, *SETTING, "structure_remains"]]}, {})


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
