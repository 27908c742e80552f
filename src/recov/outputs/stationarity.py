"""Whether the thirds of the runs sample one state (Figure 1)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot

from recov.outputs.context import Context, Measured, Outputs
from recov.outputs.facets import Facets, whole_ticks

THIRDS = {"First third": "-", "Second third": "--", "Last third": ":"}
SPECTRUM, DENSITY = "Power spectrum", "One-point density"


def thirds(context: Context, measured: Measured) -> Outputs:
    """The table has the largest relative range of a mode's power, and the largest total variation distance
    between two densities.
    """
    rows = []
    for label, found in filter(lambda item: item[1], measured.items()):
        power, mass = found["power"], found["density"] * np.diff(found["edges"])
        distance = np.abs(mass[:, None] - mass).sum(axis=-1).max() / 2
        rows.append((label, pd.Series(np.ptp(power, axis=0) / power.mean(axis=0)).max(), distance))
    table, figure = context.table("power_range density_distance", rows), None

    def draw(data: pd.DataFrame, color: Any, label: str) -> None:
        axes, found = pyplot.gca(), measured[data["dataset"].iloc[0]]
        axes.plot([], color=color, label=label)
        for style, power, density in zip(THIRDS.values(), found["power"], found["density"], strict=True):
            if data["panel"].iloc[0] == SPECTRUM:
                axes.semilogy(power, style, color=color, linewidth=1.2)
            else:
                centres = (found["edges"][1:] + found["edges"][:-1]) / 2
                axes.semilogy(centres, np.where(density > 0, density, np.nan), style, color=color, linewidth=1.2)

    if rows:
        panels = context.titled(table).merge(pd.Series([SPECTRUM, DENSITY], name="panel"), how="cross")
        facets = Facets(panels, "panel", hue="title", sharey=False).each(draw)
        left, right = facets.axes
        for name, style in THIRDS.items():
            right.plot([], style, color="0.3", label=name)
        left.set(xlabel="Mode $k$", ylabel="Mean of $|\\hat x_k|^2$")
        right.set(xlabel="$x$", ylabel="Density")
        whole_ticks(left, "x")
        figure = facets.finished()
    return Outputs({"stationarity": table}, {"figure1_stationarity": figure})
