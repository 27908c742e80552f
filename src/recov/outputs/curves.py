"""Curves through the maps: scores against the cutoff, and the cutoff at which they set in."""

from typing import Any

import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recov.outputs.context import BEST, Context, best_rows, question_of
from recov.outputs.facets import COLOURS, CUTOFF, SCORE, Facets, curve, whole_ticks
from recov.tasks import Question

STYLES = {
    BEST: ("black", "-"),
    "equivariant": (COLOURS[0], "o"),
    "dense": (COLOURS[2], "s"),
    "mlp": (COLOURS[1], "x"),
    "linear": (COLOURS[3], ".--"),
}
OTHER_STYLE = COLOURS[4], "+"


def cutoff_label(question: Question) -> str:
    return f"{question.observation_type.AXIS} {CUTOFF}"


def draw_curves(axes: Axes, rows: pd.DataFrame, vmax: float = 1) -> None:
    """For a target that is scored whole: each estimator against the cutoff, and the interval of `best`."""
    for name, own in rows.groupby("estimator"):
        colour, style = STYLES.get(str(name), OTHER_STYLE)
        axes.plot(
            own["k_cut"], own["R"], style, color=colour, markersize=4, label=name, zorder=2 if name == BEST else 3
        )
        if name == BEST:
            axes.fill_between(own["k_cut"], own["R_low"], own["R_high"], color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel=cutoff_label(question_of(rows)), ylabel=SCORE, ylim=(-0.04 * vmax, 1.04 * vmax))
    whole_ticks(axes, "x")


def by_cutoff(context: Context, maps: pd.DataFrame) -> Figure | None:
    """Every dataset's `best` on shared axes: the mean of a cutoff's cells, and the one nearest the cutoff."""
    best = context.titled(best_rows(maps).dropna(subset="R"))
    if best.empty:
        return None
    per_site = best["sites"].nunique() > 1
    best = best.assign(x=best["k_cut"] / (best["sites"] if per_site else 1), distance=(best["k"] - best["k_cut"]).abs())
    columns = best.groupby(["title", "x"], sort=False, as_index=False)
    curves = columns["R"].mean().assign(panel="Mean over k" if best["k"].any() else " ")
    if best["k"].any():
        nearest = best.loc[columns["distance"].idxmin()["distance"]]
        curves = pd.concat([curves, nearest.assign(panel="The k nearest the cutoff")])

    def draw(data: pd.DataFrame, **style: Any) -> None:
        data = data.sort_values("x")
        pyplot.plot(data["x"], data["R"], "o-" if len(data) <= 32 else "-", markersize=3, linewidth=1.2, **style)
        if not per_site:
            whole_ticks(pyplot.gca(), "x")

    return Facets(curves, "panel", hue="title").each(draw).finished(f"{CUTOFF} / $N$" if per_site else CUTOFF, SCORE)


def onset_curves(context: Context, onset: pd.DataFrame) -> Figure | None:
    """Figure 4, for `best` and for the paper's estimator. A threshold that no score passes gets no panel."""
    onset = onset[onset["dataset"].isin([one.label for one in context.datasets if not one.position])]
    onset = onset[onset["estimator"].isin([BEST, "mlp"])].sort_values(["estimator", "threshold"], kind="stable")
    onset = onset[onset.groupby(["estimator", "threshold"])["k_cut_req"].transform("count") > 0]
    if onset.empty:
        return None
    onset = context.titled(onset).assign(
        panel=onset["estimator"] + onset["threshold"].map(", ε = {:g}".format),
        high=onset["high"].fillna(onset["k"]),  # some resamples never pass the threshold
    )
    facets = Facets(onset, "panel", hue="title", wrap=onset["threshold"].nunique())
    facets.map(curve, "k", "k_cut_req", "low", "high")
    access = onset.dropna(subset="triad_access").drop_duplicates("k").sort_values("k")
    for axes in facets.axes:
        if not access.empty:
            axes.plot(access["k"], access["triad_access"], "--", color="0.3", label="⌈k/2⌉")
        whole_ticks(axes)
    return facets.finished("Target mode $k$", "Lowest cutoff that scores over ε")
