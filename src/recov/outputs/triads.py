"""Which triads carry each mode, and how much of a score they account for."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from recov.outputs.context import Context, Measured, Outputs, best_rows
from recov.outputs.facets import COLOURS, CUTOFF, Facets, whole_ticks
from recov.tasks.cells import triad_access

CELL = ["dataset", "k", "k_cut"]


def triads(context: Context, measured: Measured, maps: pd.DataFrame) -> Outputs:
    """`triads` has each product's share at k_cut = k − 1; `triad_degrees` sums them by degree, for every cell."""
    columns = ["k", "k_cut", "degree", "p", "q", "r", "share"]
    rows = [(label, *row) for label, found in measured.items() for row in zip(*found.values(), strict=True)]
    terms = context.table(" ".join(columns), rows)
    terms["r"] = terms["r"].where(terms["degree"] == 3)
    nearest = terms[terms["k_cut"] == terms["k"] - 1]
    nearest = nearest.sort_values(["F", "dataset", "k", "share"], ascending=[True, True, True, False])

    degrees = best_rows(maps)[["dataset", "F", "k", "k_cut", "R"]].rename(columns={"R": "R_best"})
    degrees = degrees[degrees["dataset"].isin(terms["dataset"])]
    cells = pd.MultiIndex.from_frame(degrees[CELL])
    for degree, name in {2: "quadratic", 3: "cubic"}.items():
        shares = terms[terms["degree"] == degree].groupby(CELL)["share"]
        degrees[f"{name}_terms"] = shares.size().reindex(cells, fill_value=0).to_numpy()
        degrees[f"{name}_share"] = shares.sum().reindex(cells, fill_value=0).to_numpy()
    degrees["triad_access"] = degrees["k"].map(triad_access)
    quadratic = context.titled(nearest[nearest["degree"] == 2])
    figure = None if quadratic.empty else _shares(quadratic, degrees)
    return Outputs({"triads": nearest, "triad_degrees": degrees}, {"triads": figure})


def _shares(quadratic: pd.DataFrame, degrees: pd.DataFrame) -> Figure:
    """Above: each quadratic triad's share at k_cut = k − 1. Below: the highest mode, cutoff by cutoff."""
    norm, meshes = PowerNorm(0.5, 0, max(quadratic["share"].max(), 1e-6), clip=True), []

    def draw(data: pd.DataFrame, **_: Any) -> None:
        axes, top = pyplot.gca(), data["k"].max()
        if data["panel"].iloc[0] == data["title"].iloc[0]:
            # At the Nyquist mode a product and its conjugate are one triad, and their shares add.
            larger = data[["p", "q"]].abs().max(axis=1) * np.where(data["p"] + data["q"] == data["k"], 1, -1)
            larger = larger.where(~((data["k"] == top) & (data["p"] + data["q"] == -top)), -larger)
            shares = data.assign(p=larger).pivot_table(index="k", columns="p", values="share", aggfunc="sum")
            shares = shares.reindex(index=range(1, top + 1), columns=range(-top, top + 1))
            meshes.append(axes.pcolormesh(shares.columns, shares.index, shares, norm=norm, cmap="viridis"))
            axes.set(xlabel="Larger leg $p$ of $p + q ≡ k$", ylabel="Target mode $k$")
            return whole_ticks(axes)
        rows = degrees[(degrees["dataset"] == data["dataset"].iloc[0]) & (degrees["k"] == top)]
        cubic = rows["cubic_share"].where(rows["cubic_terms"] > 0)
        curves = {"best": rows["R_best"], "Quadratic triads": rows["quadratic_share"], "Cubic products": cubic}
        for (label, shares), colour in zip(curves.items(), COLOURS, strict=False):
            axes.plot(rows["k_cut"], shares, "o-", markersize=3, color=colour, label=label)
        axes.axvline(triad_access(top), color="0.3", linestyle="--", linewidth=0.8, label="⌈k/2⌉")
        axes.set(xlabel=f"Cutoff {CUTOFF}", ylabel=f"Share of mode {top}'s variance", ylim=(-0.03, 1))
        whole_ticks(axes, "x")

    panels = pd.concat([quadratic.assign(panel=quadratic["title"] + below) for below in ("", ", by cutoff")])
    figure = Facets(panels, "panel", wrap=quadratic["dataset"].nunique(), sharey=False).each(draw).finished()
    above = figure.axes[: len(meshes)]
    figure.colorbar(meshes[0], ax=above, label="Share of the mode's variance", pad=0.01, ticks=MaxNLocator(4))
    return figure
