"""Fits set beside one another: saturation (Figure 2), the challenger check and robustness."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator, PercentFormatter

from recov.outputs.context import Context, Outputs, cell_names
from recov.outputs.facets import CUTOFF, SCORE, Facets, curve
from recov.scoring import Fit, Scores

VARIED = {"snapshots": "Fitting snapshots", "width": "Width", "steps": "Training steps"}
MOST_CELL_NAMES = 12
PANELS = {"seed_std": ("Over training seeds", "Standard deviation"), "change": ("With half the time step", "Change")}


def saturation(context: Context, fits: Sequence[Fit], sweeps: Sequence[Fit]) -> Outputs:
    """The map's own fit is a point of every curve."""
    points = {}
    for sweep in sweeps:
        own = [fit for fit in fits if (fit.dataset, fit.estimator) == (sweep.dataset, sweep.estimator) and fit.sizes]
        cells = sweep.by_cell(context.bootstrap)
        for fit in [sweep, *own] if cells else ():
            for cell, numbers in fit.by_cell(context.bootstrap, cells).items():
                points[fit.dataset, fit.estimator, *cell, sweep.varied, fit.sizes[sweep.varied]] = numbers
    order = sorted(points, key=lambda point: (list(context.about).index(point[0]), point[1], point[4:], point[2:4]))
    table = context.table("estimator k k_cut varied value R R_low R_high", [(*at, *points[at]) for at in order])
    return Outputs({"saturation": table}, {"figure2_saturation": _curves(context.titled(table.dropna(subset="R")))})


def _curves(table: pd.DataFrame) -> Figure | None:
    """At each dataset's highest cell."""
    if table.empty:
        return None
    table = table.merge(table.sort_values(["k", "k_cut"]).groupby("dataset", as_index=False)[["k", "k_cut"]].last())
    table["panel"] = table["estimator"] + ", by " + table["varied"]
    facets = Facets(table, "panel", hue="title", wrap=3, col_order=sorted(set(table["panel"])))
    facets.map(curve, "value", "R", "R_low", "R_high").set(xscale="log")
    for panel, rows in table.groupby("panel"):
        axes = facets.axes_dict[panel]
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
        axes.set_xticks([float(f"{value:.3g}") for value in rows["value"].unique()])
        axes.set_xlabel(VARIED[rows["varied"].iloc[0]])
    cells = cell_names(table).unique()
    return facets.finished(y=f"{SCORE}({cells[0]})" if len(cells) == 1 else SCORE)


def challenger(context: Context, fits: Sequence[Fit], sweeps: Sequence[Fit]) -> Outputs:
    rows = []
    for fit, name, other in _contests(fits, sweeps):
        if isinstance(held := fit.outcome, Scores) and isinstance(rival := other.outcome, Scores):
            held_rows, rival_rows = held.rows, rival.rows
            for cell in sorted(held_rows.keys() & rival_rows.keys()):
                error, reference = rival.error[[rival_rows[cell]]], held.error[[held_rows[cell]]]
                share, spread = 1 - error.sum() / reference.sum(), held.spread[held_rows[cell]].sum()
                of_rival, of_held = rival.widening[[rival_rows[cell]]], held.widening[held_rows[cell]]
                widening = np.maximum(of_rival, of_held)
                found = (
                    share,
                    *np.ravel(context.bootstrap.interval(error, reference, widening)),
                    share > context.tolerance,
                )
                scores = 1 - reference.sum() / spread, 1 - error.sum() / spread
                rows.append((fit.dataset, fit.estimator, name, *cell, *found, *scores))
    columns = "estimator challenger k k_cut residual_explained low high structure_remains R R_challenger"
    table = context.table(columns, rows)
    return Outputs({"challenger": table}, {"challenger": _shares(context, table) if rows else None})


def _contests(fits: Sequence[Fit], sweeps: Sequence[Fit]) -> Iterator[tuple[Fit, str, Fit]]:
    """The map's network challenges `mlp`, and is challenged by its own longest fit and by `rewind`."""
    for label in dict.fromkeys(fit.dataset for fit in fits):
        own = [fit for fit in fits if fit.dataset == label]
        networks = [fit for name in ("equivariant", "dense") for fit in own if fit.estimator == name and fit.sizes]
        for network in networks[:1]:
            yield from ((fit, network.estimator, network) for fit in own if fit.estimator == "mlp")
            longer = {
                fit.sizes["steps"]: fit
                for fit in sweeps
                if (fit.dataset, fit.estimator) == (label, network.estimator)
                and fit.sizes.get("steps", 0) > network.sizes["steps"]
            }
            if longer:
                yield network, f"{network.estimator} at {max(longer)} steps", longer[max(longer)]
            yield from ((network, "rewind", fit) for fit in own if fit.estimator == "rewind")


def _shares(context: Context, table: pd.DataFrame) -> Figure:
    table = context.titled(table).assign(
        panel=table["estimator"] + ", challenged by\n" + table["challenger"], cell=cell_names(table)
    )
    titles = list(table["title"].unique())

    def draw(data: pd.DataFrame, color: Any, label: str) -> None:
        axes, in_panel = pyplot.gca(), table[table["panel"] == data["panel"].iloc[0]]
        names = list(in_panel.sort_values(["k", "k_cut"])["cell"].unique())
        x = data["cell"].map(names.index) + 0.5 * ((titles.index(label) + 0.5) / len(titles) - 0.5)
        axes.plot(x, data["residual_explained"], "o", markersize=4, color=color, label=label)
        axes.vlines(x, data["low"], data["high"], color=color)
        step = 1 + (len(names) - 1) // MOST_CELL_NAMES
        axes.set_xticks(range(0, len(names), step), names[::step], rotation=90 if len(names) > 6 else 0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    facets = Facets(table, "panel", hue="title", sharey=False).each(draw)
    facets.mark(context.tolerance, "Structure remains above")
    return facets.finished(f"$k$ | {CUTOFF}", "Share of residual variance removed")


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
    facets.mark(0)
    if axes := facets.axes_dict.get(PANELS["change"][0]):
        ordered = table.sort_values("R")
        margin = ordered["margin"].rolling(15, center=True, min_periods=1).median().to_numpy()
        axes.fill_between(ordered["R"], -margin, margin, color="0.88", label="Sampling error (95%)", zorder=0)
    return facets.finished(SCORE)
