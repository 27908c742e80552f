"""The classical closure for a given target: a quartic in the value of the field at the same site."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from numpy.polynomial import polynomial

from recov.outputs.context import BEST, Context, Outputs, best_rows
from recov.outputs.facets import COLOURS, Facets
from recov.sampling.blocks import Block, Blocks
from recov.scoring import Scores, score

WILKS = (0.262, 1.45, -0.0121, -0.00713, 0.000296)
"""From Wilks, "Effects of stochastic parametrizations in the Lorenz '96 system" (2005), by increasing power."""
MOST_VALUES, MOST_POINTS = 2**21, 8000


def quartics(context: Context, maps: pd.DataFrame, datasets: Iterable[tuple[str, Blocks | None]]) -> Outputs:
    """A least-squares quartic, and perhaps Wilks's, beside `best` where that sees the whole field."""
    rows, samples = [], {}
    for label, blocks in datasets:
        if blocks is None or blocks.task.grid.variables * blocks.task.given_variables > 1:
            continue
        k_cut, samples[label] = blocks.task.cutoffs[-1], _on_sites(blocks.test, MOST_POINTS)
        closures = {
            "fitted quartic": polynomial.Polynomial.fit(*_on_sites(blocks.fitting, MOST_VALUES), 4).convert().coef
        }
        if context.about[label].is_wilkss:
            closures["Wilks's quartic"] = np.array(WILKS)
        for name, closure in closures.items():
            found = _scored(closure, blocks)
            interval = context.bootstrap.interval(found.error, found.spread, found.widening)[:, 0]
            rows.append((label, name, k_cut, found.test[0], *interval, *np.r_[closure, np.zeros(5)][:5]))
        best = best_rows(maps[(maps["dataset"] == label) & (maps["k_cut"] == k_cut)])
        rows += [(label, BEST, k_cut, row.R, row.R_low, row.R_high, *[np.nan] * 5) for row in best.itertuples()]
    table = context.table("predictor k_cut R R_low R_high c0 c1 c2 c3 c4", rows)

    def draw(data: pd.DataFrame, **_: Any) -> None:
        axes, (x, given) = pyplot.gca(), samples[data["dataset"].iloc[0]]
        axes.plot(x, given, ".", color="0.75", markersize=2, rasterized=True)
        span = np.linspace(x.min(), x.max(), 100)
        for (_, row), style, colour in zip(data.dropna(subset="c0").iterrows(), ("-", "--"), COLOURS, strict=False):
            curve = polynomial.polyval(span, row["c0":"c4"].astype(float))
            axes.plot(span, curve, style, color=colour, label=row["predictor"])
        scores = "\n".join(f"{row.predictor}: {row.R:z.3f}" for row in data.itertuples())
        axes.text(0.02, 0.98, scores, va="top", transform=axes.transAxes, fontsize="small")

    figure = None
    if rows:
        facets = Facets(context.titled(table), "title", sharey=False).each(draw)
        figure = facets.finished("The field at a site", "The given target there")
    return Outputs({"quartic": table}, {"quartic": figure})


def _on_sites(block: Block, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The field and the given target at about `most` sites and times, in their own units."""
    sample, grid = block[:: math.ceil(block.columns.size / most)], block.task.grid
    return grid.field(sample.field()).ravel(), grid.field(sample.needed()).ravel()


def _scored(coefficients: np.ndarray, blocks: Blocks) -> Scores:
    task, scaling = blocks.task, blocks.test.scaling

    def predict(observed: np.ndarray, k_cut: int, _: Sequence[int]) -> np.ndarray:
        guess = polynomial.polyval(task.grid.field(scaling.field.restored(observed)), coefficients)
        return scaling.target.standardised(task.target(None, k_cut, task.grid.columns(guess)))

    return score(predict, blocks, [(0, task.cutoffs[-1])])
