"""Figures about how well the estimators did."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator, PercentFormatter

from recov.figures import panels

VARIED = {"snapshots": "Fitting snapshots", "width": "Width", "steps": "Training steps"}
MOST_CELL_NAMES = 12


def saturation(table: pd.DataFrame) -> Figure:
    """Figure 2, at each dataset's highest cell."""
    if table.empty:
        return panels.placeholder("No saturation sweep applies to this study.")
    highest = table.sort_values(["k", "k_cut"]).groupby("dataset")[["k", "k_cut"]].last().reset_index()
    colours, table = panels.colours(table), table.merge(highest).sort_values("value", kind="stable")
    cells = dict.fromkeys(panels.cell_names(table))
    groups = table.groupby(["estimator", "varied"])
    figure, grid = panels.panels(len(groups), columns=3, sharey=True)
    for axes, ((estimator, varied), group) in zip(grid, groups, strict=True):
        for title, rows in panels.by_dataset(group):
            axes.semilogx(rows["value"], rows["R"], "o-", markersize=4, color=colours[title], label=title)
            axes.fill_between(rows["value"], rows["R_low"], rows["R_high"], color=colours[title], alpha=0.2, lw=0)
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
        axes.set_xticks([float(f"{value:.3g}") for value in group["value"].unique()])
        axes.set(title=estimator, xlabel=VARIED[str(varied)])
    figure.supylabel(f"{panels.SCORE}({', '.join(cells)})", fontsize="medium")
    panels.shared_legend(figure)
    return figure


def challenger(table: pd.DataFrame, tolerance: float) -> Figure:
    if table.empty:
        return panels.placeholder("The challenger check needs equivariant or dense, with mlp or a longer fit.")
    groups = table.groupby(["estimator", "challenger"], sort=False)
    figure, grid = panels.panels(len(groups))
    colours = panels.colours(table)
    for axes, ((estimator, rival), group) in zip(grid, groups, strict=True):
        names = list(dict.fromkeys(panels.cell_names(group.sort_values(["k", "k_cut"]))))
        for index, (title, rows) in enumerate(panels.by_dataset(group)):
            x = [names.index(name) + 0.5 * ((index + 0.5) / len(colours) - 0.5) for name in panels.cell_names(rows)]
            axes.plot(x, rows["residual_explained"], "o", markersize=4, color=colours[title], label=title)
            axes.vlines(x, rows["low"], rows["high"], color=colours[title])
        axes.axhline(tolerance, color="0.3", linestyle="--", linewidth=0.8, label="Structure remains above")
        step = -(-len(names) // MOST_CELL_NAMES)
        axes.set_xticks(range(0, len(names), step), names[::step], rotation=90 * (len(names) > 6))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(title=f"{estimator}, challenged by\n{rival}", xlabel="$k$ | $k_\\mathrm{cut}$")
    grid[0].set_ylabel("Share of residual variance removed")
    panels.shared_legend(figure)
    return figure


def robustness(table: pd.DataFrame) -> Figure:
    if table.empty:
        return panels.placeholder("The robustness check needs a network.")
    figure, (left, right) = panels.panels(2)
    colours = panels.colours(table)
    for title, group in panels.by_dataset(table):
        for (estimator, rows), marker in zip(group.groupby("estimator"), ".x", strict=False):
            left.plot(rows["R"], rows["seed_std"], marker, color=colours[title], label=f"{title}, {estimator}")
            right.plot(rows["R"], rows["change"], marker, color=colours[title])
    ordered = table.sort_values("R")
    margin = ordered["margin"].rolling(15, center=True, min_periods=1).median().to_numpy()
    right.fill_between(ordered["R"], -margin, margin, color="0.88", label="Sampling error (95%)", zorder=0)
    left.set(xlabel=panels.SCORE, ylabel="Standard deviation", title="Over training seeds", ylim=(0, None))
    right.set(xlabel=panels.SCORE, ylabel="Change in the score", title="With half the time step")
    right.axhline(0, color="0.4", linewidth=0.8)
    panels.shared_legend(figure)
    return figure
