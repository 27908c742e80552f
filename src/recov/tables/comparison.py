"""Our figures beside those published in "Intrinsic instantaneous coarse-to-fine recoverability in the
Lorenz–96 system".
"""

from pathlib import Path

import numpy as np
import pandas as pd

PUBLISHED = Path(__file__).with_name("published.csv")
PUBLISHED_SITES = 40
PAPER_MODES = (0, 5, 10, 15, 20)
COLUMNS = ["dataset", "F", "quantity", "k", "k_cut", "published", "estimator", "value", "paper_table"]


def paper_comparison(
    maps: pd.DataFrame, summary: pd.DataFrame, monotonicity: pd.DataFrame, decorrelation: pd.DataFrame
) -> pd.DataFrame:
    """Every published figure that this study has a counterpart of. None, unless N = 40."""
    scores = maps.dropna(subset="R").rename(columns={"R": "value"})
    slowest = decorrelation[decorrelation["k"].isin(PAPER_MODES)].groupby(["dataset", "F"], as_index=False)
    times = slowest[["tau_e", "tau_int"]].max().rename(columns={"tau_e": "max_tau_e", "tau_int": "max_tau_int"})
    ours = pd.concat(
        [
            scores[scores["estimator"] != "linear"].assign(quantity="R"),
            scores[scores["estimator"] == "linear"].assign(quantity="R_linear"),
            *(_long(wide[wide["estimator"] != "linear"]) for wide in (summary.drop(columns="cells"), monotonicity)),
            _long(times.assign(estimator=np.nan)),
        ]
    )
    on_the_papers_ring = decorrelation.loc[decorrelation["sites"] == PUBLISHED_SITES, "dataset"]
    ours = ours[ours["dataset"].isin(on_the_papers_ring)]
    keys = {"F": float, "quantity": str, "k": float, "k_cut": float}
    published = pd.read_csv(PUBLISHED, comment="#").astype(keys)
    return published.merge(ours.astype(keys | {"value": float}), on=list(keys))[COLUMNS]


def _long(wide: pd.DataFrame) -> pd.DataFrame:
    return wide.melt(["dataset", "F", "estimator"], var_name="quantity")
