"""How much the training seed and the time step matter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from recov.outputs.context import Context, Outputs
from recov.outputs.facets import SCORE, Facets
from recov.scoring import Fit

PANELS = {"seed_std": ("Over training seeds", "Standard deviation"), "change": ("With half the time step", "Change")}


def robustness(context: Context, fits: Sequence[Fit], refits: Sequence[Fit]) -> Outputs:
    """Files have no time step to halve, so those columns are empty for them."""
    others: dict[tuple, dict[str, list]] = {}
    for refit in refits:
        for cell, numbers in refit.by_cell(context.bootstrap).items():
            others.setdefault((refit.dataset, refit.estimator, cell), {}).setdefault(refit.varied, []).append(numbers)
    rows = []
    for fit in fits:
        for cell, (score, low, high) in fit.by_cell(context.bootstrap).items() if fit.sizes else ():
            if own := others.get((fit.dataset, fit.estimator, cell)):
                seeds = pd.Series([score, *(numbers[0] for numbers in own.get("seed", ()))])
                [(halved, halved_low, halved_high)] = own.get("time_step", [np.full(3, np.nan)])
                margin = np.hypot(high - low, halved_high - halved_low) / 2  # the test blocks are independent
                over_seeds = seeds.count(), seeds.std(), seeds.min(), seeds.max()
                rows.append(
                    (fit.dataset, fit.estimator, *cell, score, low, high, *over_seeds, halved, halved - score, margin)
                )
    columns = "estimator k k_cut R R_low R_high seeds seed_std seed_min seed_max R_half_step change margin"
    table = context.table(columns, rows)
    return Outputs({"robustness": table}, {"robustness": _scatter(context.titled(table))})


def _scatter(table: pd.DataFrame) -> Figure | None:
    points = table.melt(["title", "estimator", "R"], list(PANELS)).dropna()
    if points.empty:
        return None
    points["panel"] = [PANELS[name][0] for name in points["variable"]]

    def draw(data: pd.DataFrame, color: Any, label: str) -> None:
        for (estimator, rows), marker in zip(data.groupby("estimator"), ".x+", strict=False):
            pyplot.plot(rows["R"], rows["value"], marker, color=color, label=f"{label}, {estimator}")
        pyplot.ylabel(PANELS[data["variable"].iloc[0]][1])

    facets = Facets(points, "panel", hue="title", sharey=False).each(draw)
    facets.refline(y=0, linestyle="-", linewidth=0.8)
    if axes := facets.axes_dict.get(PANELS["change"][0]):
        ordered = table.sort_values("R")
        margin = ordered["margin"].rolling(15, center=True, min_periods=1).median().to_numpy()
        axes.fill_between(ordered["R"], -margin, margin, color="0.88", label="Sampling error (95%)", zorder=0)
    return facets.finished(SCORE)
