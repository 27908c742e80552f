"""Tables of which triads carry each mode."""

import pandas as pd

from recov.cells import triad_access
from recov.tables.dynamics import Measured
from recov.tables.scored import BEST

CELL = ["dataset", "F", "k", "k_cut"]


def triad_tables(measured: Measured, maps: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`triads` has each product's share at k_cut = k − 1; `triad_degrees` sums them by degree, for every cell."""
    terms = pd.concat(
        pd.DataFrame({"dataset": dataset.label, "F": dataset.forcing, **found}) for dataset, found in measured.items()
    )
    terms["r"] = terms["r"].where(terms["degree"] == 3)
    nearest = terms[terms["k_cut"] == terms["k"] - 1]
    nearest = nearest.sort_values(["F", "dataset", "k", "share"], ascending=[True, True, True, False])

    degrees = maps.loc[maps["estimator"] == BEST, [*CELL, "R"]].rename(columns={"R": "R_best"})
    degrees = degrees[degrees["dataset"].isin([dataset.label for dataset in measured])].copy()
    cells = pd.MultiIndex.from_frame(degrees[["dataset", "k", "k_cut"]])
    for degree, name in {2: "quadratic", 3: "cubic"}.items():
        shares = terms[terms["degree"] == degree].groupby(["dataset", "k", "k_cut"])["share"]
        degrees[f"{name}_terms"] = shares.size().reindex(cells, fill_value=0).to_numpy()
        degrees[f"{name}_share"] = shares.sum().reindex(cells, fill_value=0).to_numpy()
    degrees["triad_access"] = degrees["k"].map(triad_access)
    return {"triads": nearest, "triad_degrees": degrees}
