"""The share of one fit's squared error that a stronger one removes, on the cells and the test block they share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from recov.outputs.context import Context, Outputs, cell_names
from recov.outputs.facets import CUTOFF, Facets
from recov.scoring import Fit, Scores

MOST_CELL_NAMES = 12


def challenger(context: Context, fits: Sequence[Fit], sweeps: Sequence[Fit]) -> Outputs:
    rows = []
    for fit, name, other in _contests(fits, sweeps):
        if isinstance(held := fit.outcome, Scores) and isinstance(rival := other.outcome, Scores):
            held_rows, rival_rows = held.rows, rival.rows
            for cell in sorted(held_rows.keys() & rival_rows.keys()):
                error, reference = rival.error[[rival_rows[cell]]], held.error[[held_rows[cell]]]
                share, spread = 1 - error.sum() / reference.sum(), held.spread[held_rows[cell]].sum()
                found = share, *np.ravel(context.bootstrap.interval(error, reference)), share > context.tolerance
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
    facets.refline(y=context.tolerance, linewidth=0.8, label="Structure remains above")
    return facets.finished(f"$k$ | {CUTOFF}", "Share of residual variance removed")
