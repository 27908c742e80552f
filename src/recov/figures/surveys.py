"""The map of a user's record, beside each mode's energy."""

import textwrap
from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from recov.figures import panels
from recov.figures.maps import draw_curves, draw_map
from recov.tables.scored import BEST


def maps_with_energy(maps: pd.DataFrame, modes: pd.DataFrame, new: Callable[..., Figure] = Figure) -> Figure:
    count = modes["dataset"].nunique()
    figure = new(figsize=(8, 5.2 * count + 0.4), layout="constrained")
    grid = figure.subplots(count, 2, squeeze=False, width_ratios=(3, 1))
    for (left, right), (title, spectrum) in zip(grid, modes.groupby("dataset", sort=False), strict=True):
        rows = maps[(maps["dataset"] == title) & (maps["estimator"] == BEST)]
        scored, top = rows.dropna(subset="R"), spectrum["k"].max()
        lowest = int(not (scored["k"] == 0).any())
        if scored.empty:
            reason = "No cell has a score: " + "; ".join(dict.fromkeys(rows["note"]))
            left.text(0.5, 0.5, textwrap.fill(reason[:400], 50), ha="center", va="center", transform=left.transAxes)
        elif panels.question_of(scored).aim.WHOLE:
            draw_curves(left, maps[maps["dataset"] == title].dropna(subset="R"))
            right.set_ylabel("Mode $k$")
        else:
            top = min(top, round(1.25 * scored["k"].max()))
            right.sharey(left)
            right.tick_params(labelleft=False)
            figure.colorbar(draw_map(left, scored), ax=left, label=panels.SCORE, location="top", shrink=0.8)
            left.set_box_aspect(None)
        if not scored.empty:
            left.set_title(textwrap.fill(scored["note"].iloc[0], 70), color="#a33000", fontsize="small")
        spectrum = spectrum[spectrum["k"].between(1, top) & (spectrum["energy"] > 0)]
        for kind, part in spectrum.groupby(spectrum["note"] == ""):
            style = ("o", "#0072b2", "Estimable") if kind else ("x", "0.5", "Not estimable")
            right.semilogx(part["energy"], part["k"], style[0], color=style[1], markersize=4, label=style[2])
        if spectrum["note"].str.contains("round-off").any():
            right.axvline(2 * spectrum["round_off"].iloc[0], color="0.3", linestyle=":", label="Round-off level")
        right.set(xlabel="Variance of the mode", ylim=(lowest - 0.5, top + 0.5), title=textwrap.fill(str(title), 20))
        right.tick_params("x", which="minor", labelbottom=False)
        if not spectrum.empty and spectrum["energy"].max() < 30 * spectrum["energy"].min():
            right.set_xlim(spectrum["energy"].min() / 4, spectrum["energy"].max() * 4)
    panels.shared_legend(figure)
    return figure
