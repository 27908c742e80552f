"""The maps, and their scores against the cutoff."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from recov.cells import triad_access
from recov.figures import panels
from recov.question import Question
from recov.tables.scored import BEST

ACCESS = "Quadratic triads reach k: ⌈k/2⌉"
CONJECTURE = "Conjecture: true R = 1 to the right (Kaplan–Yorke)"
MOST_LABELS = 10
STYLES = {
    BEST: ("black", "-"),
    "equivariant": ("#0072b2", "o"),
    "dense": ("#009e73", "s"),
    "mlp": ("#e69f00", "x"),
    "linear": ("#cc79a7", ".--"),
}


def recoverability_maps(maps: pd.DataFrame, lyapunov: pd.DataFrame | None = None) -> Figure:
    """Figure 3: `best`, and below it the paper's estimator if that filled the map too."""
    scored = maps.dropna(subset="R")
    counts = scored["estimator"].value_counts()
    if BEST not in counts:
        return panels.placeholder("No cell has a score. The note column of maps.csv says why.")
    shown = [
        BEST,
        *["mlp"] * (len(counts) > 2 and int(counts.get("mlp", 0)) == int(counts[BEST]) and bool(scored["k"].any())),
    ]
    drawn = [(name, *one) for name in shown for one in panels.by_dataset(scored[scored["estimator"] == name])]
    figure, grid = panels.panels(len(drawn), columns=min(len(drawn) // len(shown), panels.MOST_COLUMNS))
    figure.set_figheight(figure.get_figheight() + 0.4 * (len(drawn) <= 2))  # for a legend in two rows
    relative, meshes = scored["sites"].nunique() > 1 and scored.groupby("dataset")["F"].first().notna().all(), {}
    for axes, (estimator, title, rows) in zip(grid, drawn, strict=True):
        question = panels.question_of(rows)
        unit = question.sites if relative and question.observer.values is None else 1
        if question.aim.WHOLE:
            draw_curves(axes, scored[scored["dataset"] == rows["dataset"].iloc[0]])
            axes.set_title(title)
            continue
        meshes[axes] = draw_map(axes, rows, unit)
        axes.set_title(f"{title}, {estimator}")
        if lyapunov is not None and question.observation == "fourier_truncation":
            for cutoff in lyapunov.loc[lyapunov["dataset"] == rows["dataset"].iloc[0], "k_cut_conjectured"]:
                axes.axvline((cutoff - 0.5) / unit, color="#d55e00", linestyle=":", linewidth=2, label=CONJECTURE)
    if meshes:
        figure.colorbar(next(iter(meshes.values())), ax=grid, label=panels.SCORE, shrink=0.9, pad=0.01)
    panels.shared_legend(figure)
    return figure


def draw_map(axes: Axes, rows: pd.DataFrame, unit: int = 1) -> QuadMesh:
    """Where only some cutoffs were scored, each fills the space up to the next. Both axes are divided by `unit`."""
    question = panels.question_of(rows)
    grid = rows.pivot_table(index="k", columns="k_cut", values="R")
    lowest, top = min(1, grid.index[0]), grid.index[-1]
    if question.aim.ON_RING:  # or each row is a shell, which reaches down to the one before
        grid = grid.reindex(range(lowest, top + 1))
    if question.is_the_papers and len(rows) <= len(grid.columns):  # isolated cells
        grid = grid.reindex(columns=range(top))
    by_wavenumber = question.observer.values is None  # or each cutoff gets a column and a label of its own
    across = np.r_[grid.columns, max(top, grid.columns[-1] + 1)] if by_wavenumber else np.arange(grid.shape[1] + 1)
    edges = (across - 0.5) / unit, (np.r_[lowest - 1, grid.index] + 0.5) / unit
    mesh = axes.pcolormesh(*edges, grid, vmin=0, vmax=1, cmap="viridis", rasterized=grid.size > 2500)
    if question.is_the_papers:
        k = np.arange(1, top + 1)
        axes.plot([triad_access(i) / unit for i in k], k / unit, "--", color="0.7", linewidth=1.2, label=ACCESS)
    per_site = " / $N$" * (unit > 1)
    axes.set(xlabel=cutoff_label(question) + per_site, ylabel=question.aim.AXIS + per_site, box_aspect=1)
    axes.set_xlim(edges[0][0], edges[0][-1] + 0.2 / unit)
    if unit == 1:
        panels.whole_ticks(axes)
    if not by_wavenumber:
        step = -(-grid.shape[1] // MOST_LABELS)
        axes.set_xticks(across[:-1:step], grid.columns[::step])
    return mesh


def draw_curves(axes: Axes, rows: pd.DataFrame) -> None:
    """For a target that is scored whole: each estimator against the cutoff, and the interval of `best`."""
    question = panels.question_of(rows)
    for name, own in rows.groupby("estimator"):
        colour, style = STYLES[str(name)]
        axes.plot(own["k_cut"], own["R"], style, color=colour, markersize=4, label=name, zorder=2 + (name != BEST))
        if name == BEST:
            axes.fill_between(own["k_cut"], own["R_low"], own["R_high"], color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel=cutoff_label(question), ylabel=panels.SCORE, ylim=(-0.04, 1.04))
    axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])


def cutoff_label(question: Question) -> str:
    return f"{question.observer.AXIS} $k_\\mathrm{{cut}}$"


def by_cutoff(maps: pd.DataFrame) -> Figure:
    """Every dataset's `best` on shared axes: the mean of a cutoff's cells, and the one nearest the cutoff."""
    best = maps[maps["estimator"] == BEST].dropna(subset="R")
    if best.empty:
        return panels.placeholder("No cell has a score. The note column of maps.csv says why.")
    relative = best["sites"].nunique() > 1
    titles = ["Mean over k", "The k nearest the cutoff"] if best["k"].any() else [""]
    figure, grid = panels.panels(len(titles), sharey=True)
    for title, rows in panels.by_dataset(best):
        x = rows["k_cut"] / (rows["sites"] if relative else 1)
        nearest = rows.loc[(rows["k"] - rows["k_cut"]).abs().groupby(x).idxmin(), "R"]
        for axes, y in zip(grid, (rows["R"].groupby(x).mean(), nearest), strict=False):
            axes.plot(np.unique(x), y, "o-" if len(y) <= 32 else "-", markersize=3, linewidth=1.2, label=title)
    for axes, title in zip(grid, titles, strict=True):
        axes.set(title=title, xlabel="$k_\\mathrm{cut}$" + " / $N$" * relative)
        if not relative:
            axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])
    grid[0].set_ylabel(panels.SCORE)
    panels.shared_legend(figure)
    return figure
