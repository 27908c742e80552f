"""The RFF check's tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from recov.diagnostics.verdict import structure_remains
from recov.outputs.context import Context, Outputs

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
