"""Tables about what a fit left unexplained: the RFF check and the challenger check."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from recov.bootstrap import Bootstrap
from recov.diagnostics.verdict import structure_remains
from recov.scores import Scores
from recov.tables import Dataset, table

CELL = ["dataset", "F", "estimator", "k", "k_cut"]
SCORE_AND_MEAN = ["R", "mean_residual_re", "mean_residual_im", "rows", "block_rows"]
SETTING = ["lengthscale", "probes", "significant", "max_t", "threshold", "max_effect", "e_joint", "penalty"]


def rff(checked: Sequence[pd.DataFrame], tolerance: float) -> dict[str, pd.DataFrame]:
    """Table 2, and the detail of each setting, from frames with a row a setting."""
    detail = pd.concat(checked) if checked else pd.DataFrame(columns=CELL + SCORE_AND_MEAN + SETTING)
    detail["structure_remains"] = structure_remains(detail, tolerance)
    cells = detail.groupby(CELL, sort=False, dropna=False, as_index=False).agg(
        **{name: (name, "first") for name in SCORE_AND_MEAN},
        max_significant=("significant", "max"),
        max_e_joint=("e_joint", "max"),
        structure_remains=("structure_remains", "any"),
    )
    return {"rff": cells, "rff_settings": detail[[*CELL, *SETTING, "structure_remains"]]}


def challenger(
    contests: Sequence[tuple[Dataset, str, Scores, str, Scores]], bootstrap: Bootstrap, tolerance: float
) -> pd.DataFrame:
    """The share of one fit's squared error that another removes, on the cells and test block they share."""

    def rows() -> Iterator[tuple]:
        for dataset, name, held, challenger_name, rival in contests:
            rival_rows = {cell: row for row, cell in enumerate(map(tuple, rival.cells))}
            for row, cell in enumerate(map(tuple, held.cells)):
                if (other := rival_rows.get(cell)) is not None:
                    error, reference = rival.error[[other]], held.error[[row]]
                    share = 1 - error.sum() / reference.sum()
                    found = share, *np.ravel(bootstrap.interval(error, reference)), share > tolerance
                    yield *dataset, name, challenger_name, *cell, *found, held.test[row], rival.test[other]

    columns = "estimator challenger k k_cut residual_explained low high structure_remains R R_challenger"
    return table(columns, rows())
