"""Whether a score still rises with data, width or steps (Figure 2)."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from recov.outputs.context import Context, Outputs, cell_names
from recov.outputs.facets import SCORE, Facets, curve
from recov.scoring import Fit

VARIED = {"snapshots": "Fitting snapshots", "width": "Width", "steps": "Training steps"}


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
