"""The maps, their onset curves, and both beside the paper's figures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from recov.cells import triad_access
from recov.figures import panels
from recov.tables.scored import BEST

ACCESS = "Quadratic triads reach k: ⌈k/2⌉"
CONJECTURE = "Conjecture: true R = 1 to the right (Kaplan–Yorke)"


def recoverability_maps(maps: pd.DataFrame, lyapunov: pd.DataFrame | None = None) -> Figure:
    """Figure 3: `best`, and below it the paper's estimator if that filled the map too."""
    scored = maps.dropna(subset="R")
    counts = scored["estimator"].value_counts()
    if BEST not in counts:
        return panels.placeholder("No cell has a score. The note column of maps.csv says why.")
    shown = [BEST, *(["mlp"] if len(counts) > 2 and counts.get("mlp") == counts[BEST] else [])]
    drawn = [(name, *one) for name in shown for one in panels.by_dataset(scored[scored["estimator"] == name])]
    figure, grid = panels.panels(len(drawn), columns=min(len(drawn) // len(shown), panels.MOST_COLUMNS))
    for axes, (estimator, title, rows) in zip(grid, drawn, strict=True):
        mesh = draw_map(axes, rows)
        axes.set_title(f"{title}, {estimator}")
        if lyapunov is not None:
            for cutoff in lyapunov.loc[lyapunov["dataset"] == rows["dataset"].iloc[0], "k_cut_conjectured"]:
                axes.axvline(cutoff - 0.5, color="#d55e00", linestyle=":", linewidth=2, label=CONJECTURE)
    figure.colorbar(mesh, ax=grid, label=panels.SCORE, shrink=0.9, pad=0.01)
    panels.shared_legend(figure)
    return figure


def draw_map(axes: Axes, rows: pd.DataFrame) -> QuadMesh:
    """Where only some cutoffs were scored, each fills the space up to the next."""
    k = np.arange(1, rows["k"].max() + 1)
    grid = rows.pivot_table(index="k", columns="k_cut", values="R").reindex(k)
    if len(rows) <= len(grid.columns):  # isolated cells
        grid = grid.reindex(columns=k - 1)
    edges = np.r_[grid.columns, k[-1]] - 0.5, np.r_[0, k] + 0.5
    mesh = axes.pcolormesh(*edges, grid, vmin=0, vmax=1, cmap="viridis", rasterized=grid.size > 2500)
    axes.plot([triad_access(i) for i in k], k, "--", color="0.7", linewidth=1.2, label=ACCESS)
    axes.set(xlabel="Cutoff $k_\\mathrm{cut}$", ylabel="Target mode $k$", xlim=(-0.5, k[-1] - 0.3), box_aspect=1)
    panels.whole_ticks(axes)
    return mesh


def onset_curves(onset: pd.DataFrame) -> Figure:
    """Figure 4, for `best` and for the paper's estimator."""
    onset = onset[onset["estimator"].isin([BEST, "mlp"])].sort_values("estimator", kind="stable")
    if onset.empty:
        return panels.placeholder("Onset curves need a complete map.")
    groups = onset.groupby(["estimator", "threshold"])
    figure, grid = panels.panels(len(groups), columns=onset["threshold"].nunique(), sharey=True)
    colours = panels.colours(onset)
    for axes, ((estimator, threshold), group) in zip(grid, groups, strict=True):
        for title, rows in panels.by_dataset(group):
            axes.plot(rows["k"], rows["k_cut_req"], "o-", markersize=3, color=colours[title], label=title)
            high = rows["high"].fillna(rows["k"])  # some resamples never pass the threshold
            axes.fill_between(rows["k"], rows["low"], high, color=colours[title], alpha=0.2, linewidth=0)
        access = group.drop_duplicates("k").sort_values("k")
        axes.plot(access["k"], access["triad_access"], "--", color="0.3", label="⌈k/2⌉")
        axes.set(xlabel="Target mode $k$", title=f"{estimator}, ε = {threshold:g}")
        panels.whole_ticks(axes)
    figure.supylabel("Lowest cutoff whose score exceeds ε", fontsize="medium")
    panels.shared_legend(figure)
    return figure


def beside_the_paper(comparison: pd.DataFrame) -> Figure:
    """Table 2's scores and the map mean."""
    rows = comparison[comparison["quantity"].isin(["R", "M"]) & comparison["estimator"].isin([BEST, "mlp"])]
    if rows.empty:
        return panels.placeholder("The paper has figures only for N = 40 and F = 8, 16, 32 and 64.")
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
