"""Our figures beside those published in "Intrinsic instantaneous coarse-to-fine recoverability in the
Lorenz–96 system".
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

PUBLISHED = Path(__file__).with_name("published.csv")
PAPER_MODES = (0, 5, 10, 15, 20)
COLUMNS = ["dataset", "F", "quantity", "k", "k_cut", "published", "estimator", "value", "paper_table"]


def paper_comparison(
    maps: pd.DataFrame,
    summary: pd.DataFrame,
    monotonicity: pd.DataFrame,
    decorrelation: pd.DataFrame,
    *,
    comparable: Sequence[str],
) -> pd.DataFrame:
    """Every published figure with a counterpart here. `comparable` datasets have its system and question."""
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
    ours = ours[ours["dataset"].isin(comparable)]
    keys = {"F": float, "quantity": str, "k": float, "k_cut": float}
    published = pd.read_csv(PUBLISHED, comment="#").astype(keys)
    return published.merge(ours.astype(keys | {"value": float}), on=list(keys))[COLUMNS]


def _long(wide: pd.DataFrame) -> pd.DataFrame:
    return wide.melt(["dataset", "F", "estimator"], var_name="quantity")
