"""The maps at each position along an axis, such as each latitude, in one figure."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recov.outputs.context import BEST, question_of
from recov.outputs.curves import cutoff_label
from recov.outputs.facets import SCORE, whole_ticks

MOST_ROWS, MOST_LABELS = 6, 12


def by_position(maps: pd.DataFrame, by: str, *, new: Callable[..., Figure] = Figure, vmax: float = 1) -> Figure:
    """For each variable: the mean over k at each cutoff, and beside it the k nearest the cutoff."""
    variables = list(maps.groupby("variable", sort=False))[:MOST_ROWS]
    shown = {"mean over k": (BEST, False), "the k nearest the cutoff": (BEST, True)}
    if question_of(maps).target_type.WHOLE:
        shown = {BEST: (BEST, False)}
    if maps["bounded"].any() and (maps["estimator"] == "linear").any():
        shown["linear, mean over k"] = "linear", False
    figure = new(figsize=(4.4 * len(shown) + 1.6, 4.2 * len(variables)), layout="constrained")
    grid = figure.subplots(len(variables), len(shown), squeeze=False, sharey=True)
    for panels, (variable, rows) in zip(grid, variables, strict=True):
        for axes, (title, (estimator, nearest)) in zip(panels, shown.items(), strict=True):
            draw_positions(axes, rows, by, estimator=estimator, nearest=nearest, vmax=vmax)
            axes.set_title(f"{variable}: {title}", parse_math=False)
    figure.colorbar(grid[0, 0].collections[0], ax=grid, label=SCORE, pad=0.01)
    return figure


def draw_positions(
    axes: Axes, rows: pd.DataFrame, by: str, *, estimator: str = BEST, nearest: bool, vmax: float = 1
) -> None:
    """Positions with no score are grey."""
    best, positions = rows[rows["estimator"] == estimator], pd.Index(rows[by].unique())
    if nearest:
        distance = (best["k"] - best["k_cut"]).abs()
        best = best[distance == distance.groupby([best[by], best["k_cut"]]).transform("min")]
    are_numbers = pd.api.types.is_numeric_dtype(positions)
    positions = positions.sort_values() if are_numbers else positions
    scores = best.groupby([by, "k_cut"])["R"].mean().unstack().reindex(positions)
    scores = scores.dropna(axis=1, how="all") if scores.count().sum() else scores
    scores = scores.ffill(axis=1, limit_area="inside")  # positions may differ in the cutoffs that they score
    places = positions if are_numbers else np.arange(len(positions))
    axes.pcolormesh(_edges(scores.columns), _edges(places), scores, vmin=0, vmax=vmax, cmap="viridis", rasterized=True)
    axes.set(xlabel=cutoff_label(question_of(rows)), facecolor="0.85")
    axes.set_ylabel(by, parse_math=False)
    whole_ticks(axes, "x")
    if not are_numbers:
        step = 1 + len(positions) // MOST_LABELS
        axes.set_yticks(places[::step], positions[::step], parse_math=False)


def _edges(centres: pd.Index | np.ndarray) -> np.ndarray:
    at = np.asarray(centres, float)
    steps = np.diff(at) if len(at) > 1 else np.ones(1)
    return np.r_[at[0] - steps[0] / 2, (at[1:] + at[:-1]) / 2, at[-1] + steps[-1] / 2]
