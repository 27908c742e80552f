"""Our scores beside the paper's."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from recov.figures import panels
from recov.tables.scored import BEST


def beside_the_paper(comparison: pd.DataFrame) -> Figure:
    """Table 2's scores and the map mean."""
    rows = comparison[comparison["quantity"].isin(["R", "M"]) & comparison["estimator"].isin([BEST, "mlp"])]
    if rows.empty:
        return panels.placeholder("The paper has figures only for its own question, on Lorenz-96 at N = 40.")
    figure, grid = panels.panels(rows["dataset"].nunique(), sharey=True)
    for axes, (title, group) in zip(grid, panels.by_dataset(rows), strict=True):
        group = group.sort_values("k")
        names = ["Mean" if np.isnan(k) else f"{k:.0f}|{c:.0f}" for k, c in group[["k", "k_cut"]].to_numpy()]
        wide = group.assign(name=names).pivot_table(index="name", columns="estimator", values="value", sort=False)
        wide["published"] = group["published"].groupby(names).first()
        series = {"published": ("Published", "0.6"), "mlp": ("Our mlp", "#e69f00"), BEST: ("Our best", "#0072b2")}
        for offset, (column, (label, colour)) in enumerate(series.items(), -1):
            if column in wide:
                bars = axes.bar(np.arange(len(wide)) + 0.28 * offset, wide[column], 0.28, label=label, color=colour)
                axes.bar_label(bars, fmt="%.3f", fontsize=7, rotation=90, padding=2)
        axes.set(title=title, xlabel="$k$ | $k_\\mathrm{cut}$", ylim=(0, 1.15))
        axes.set_xticks(range(len(wide)), wide.index)
    grid[0].set_ylabel(panels.SCORE)
    panels.shared_legend(figure)
    return figure
