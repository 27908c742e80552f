"""Our figures beside those published in "Intrinsic instantaneous coarse-to-fine recoverability in the
Lorenz–96 system".
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from recov.outputs.context import BEST, Context, Outputs
from recov.outputs.facets import COLOURS, CUTOFF, SCORE, Facets

PUBLISHED = Path(__file__).with_name("published.csv")
PAPER_MODES = (0, 5, 10, 15, 20)
COLUMNS = ["dataset", "F", "quantity", "k", "k_cut", "published", "estimator", "value", "paper_table"]
BARS = {"Published": "0.6", "Our mlp": COLOURS[1], "Our best": COLOURS[0]}


def paper_comparison(
    context: Context, maps: pd.DataFrame, summary: pd.DataFrame, monotonicity: pd.DataFrame, decorrelation: pd.DataFrame
) -> Outputs:
    """Every published figure that has a counterpart here."""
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
    ours = ours[ours["dataset"].isin([one.label for one in context.datasets if one.is_the_papers])]
    keys = {"F": float, "quantity": str, "k": float, "k_cut": float}
    published = pd.read_csv(PUBLISHED, comment="#").astype(keys)
    table = published.merge(ours.astype(keys | {"value": float}), on=list(keys))[COLUMNS]
    return Outputs({"paper_comparison": table}, {"paper_comparison": _bars(context.titled(table))})


def _long(wide: pd.DataFrame) -> pd.DataFrame:
    return wide.drop(columns="variable", errors="ignore").melt(["dataset", "F", "estimator"], var_name="quantity")


def _bars(table: pd.DataFrame) -> Figure | None:
    """Table 2's scores and the map mean."""
    rows = table[table["quantity"].isin(["R", "M"]) & table["estimator"].isin([BEST, "mlp"])].sort_values(["F", "k"])
    if rows.empty:
        return None
    rows["cell"] = ["Mean" if np.isnan(k) else f"{k:.0f}|{k_cut:.0f}" for k, k_cut in rows[["k", "k_cut"]].to_numpy()]
    bars = pd.concat(
        [rows.assign(bar="Published", value=rows["published"]), rows.assign(bar="Our " + rows["estimator"])]
    )

    def draw(data: pd.DataFrame, **_: Any) -> None:
        order = [name for name in BARS if name in set(bars["bar"])]
        axes = sns.barplot(data, x="cell", y="value", hue="bar", hue_order=order, palette=BARS, errorbar=None)
        for container in axes.containers:
            axes.bar_label(container, fmt="%.3f", fontsize=7, rotation=90, padding=2)
        axes.set_ylim(0, 1.15)

    return Facets(bars, "title").each(draw).finished(f"$k$ | {CUTOFF}", SCORE)
