"""Which triads carry each mode, and how much of a score they account for."""

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from recov.figures import panels


def triad_shares(triads: pd.DataFrame, degrees: pd.DataFrame) -> Figure:
    """Above: each quadratic triad's share at k_cut = k − 1. Below: the highest mode, cutoff by cutoff."""
    quadratic = triads[triads["degree"] == 2]
    count = quadratic["dataset"].nunique()
    figure, grid = panels.panels(2 * count, columns=count)
    norm = PowerNorm(0.5, 0, max(quadratic["share"].max(), 1e-6), clip=True)
    top = quadratic["k"].max()
    for axes, (title, rows) in zip(grid, panels.by_dataset(quadratic), strict=False):
        # At the Nyquist mode a product and its conjugate are one triad, and their shares add.
        larger = rows[["p", "q"]].abs().max(axis=1) * np.where(rows["p"] + rows["q"] == rows["k"], 1, -1)
        larger = larger.where(~((rows["k"] == top) & (rows["p"] + rows["q"] == -top)), -larger)
        shares = rows.assign(p=larger).pivot_table(index="k", columns="p", values="share", aggfunc="sum")
        shares = shares.reindex(index=range(1, top + 1), columns=range(-top, top + 1))
        mesh = axes.pcolormesh(shares.columns, shares.index, shares, norm=norm, cmap="viridis")
        axes.set(title=title, xlabel="Larger leg $p$ of $p + q ≡ k$", ylabel="Target mode $k$")
        panels.whole_ticks(axes)
    figure.colorbar(mesh, ax=grid[:count], label="Share of the mode's variance", pad=0.01, ticks=MaxNLocator(4))
    for axes, (_, rows) in zip(grid[count:], panels.by_dataset(degrees[degrees["k"] == top]), strict=True):
        axes.plot(rows["k_cut"], rows["R_best"], "o-", markersize=3, label="best")
        axes.plot(rows["k_cut"], rows["quadratic_share"], "o-", markersize=3, label="Quadratic triads")
        axes.plot(rows["k_cut"], rows["cubic_share"].where(rows["cubic_terms"] > 0), label="Cubic products")
        axes.axvline(rows["triad_access"].iloc[0], color="0.3", linestyle="--", linewidth=0.8, label="⌈k/2⌉")
        axes.set(xlabel="Cutoff $k_\\mathrm{cut}$", ylabel=f"Share of mode {top}'s variance", ylim=(-0.03, 1))
        axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])
    panels.shared_legend(figure)
    return figure
