"""A given target against the field at the same site, with the quartics that are fitted to that."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from recov.figures import panels

MOST_POINTS = 8000


def quartic_closures(table: pd.DataFrame, samples: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """`samples` has the field and the target on the test block, by the dataset's label."""
    figure, grid = panels.panels(len(samples))
    for axes, (title, rows) in zip(grid, panels.by_dataset(table), strict=True):
        x, given = (values.ravel() for values in samples[rows["dataset"].iloc[0]])
        step = -(-len(x) // MOST_POINTS) | 1
        axes.plot(x[::step], given[::step], ".", color="0.75", markersize=2, rasterized=True)
        span = np.linspace(np.quantile(x, 0.0005), np.quantile(x, 0.9995), 100)
        for (_, row), style in zip(rows.dropna(subset="c0").iterrows(), ("-", "--"), strict=False):
            curve = np.polynomial.polynomial.polyval(span, row["c0":"c4"].astype(float))
            axes.plot(span, curve, style, label=row["predictor"])
        scores = "\n".join(f"{row.predictor}: {row.R:z.3f}" for row in rows.itertuples())
        axes.text(0.02, 0.98, scores, va="top", transform=axes.transAxes, fontsize="small")
        axes.set(title=title, xlabel="The field at a site", ylabel="The given target there")
    panels.shared_legend(figure)
    return figure
