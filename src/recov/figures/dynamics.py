"""Figures about the trajectories."""

import numpy as np
from matplotlib.figure import Figure

from recov.figures import panels
from recov.tables.dynamics import Measured

THIRDS = {"First third": "-", "Second third": "--", "Last third": ":"}
SHOWN_MODES = ("0", "N/8", "N/4", "3N/8", "N/2")


def stationarity(measured: Measured) -> Figure:
    """Figure 1."""
    figure, (left, right) = panels.panels(2)
    for index, (dataset, found) in enumerate(measured.items()):
        colour = panels.COLOURS[index % len(panels.COLOURS)]
        centres = (found["edges"][1:] + found["edges"][:-1]) / 2
        left.plot([], color=colour, label=panels.name(*dataset))
        for style, power, density in zip(THIRDS.values(), found["power"], found["density"], strict=True):
            left.semilogy(power, style, color=colour, linewidth=1.2)
            right.semilogy(centres, np.where(density > 0, density, np.nan), style, color=colour, linewidth=1.2)
    for label, style in THIRDS.items():
        right.plot([], style, color="0.3", label=label)
    left.set(xlabel="Mode $k$", ylabel="Mean of $|\\hat x_k|^2$", title="Power spectrum")
    left.locator_params("x", integer=True, steps=[1, 2, 5, 10])
    right.set(xlabel="$x$", ylabel="Density", title="One-point density")
    panels.shared_legend(figure)
    return figure


def autocorrelation(measured: Measured) -> Figure:
    """Figure 5: five evenly spaced modes as in the paper, the slowest of all, and the rest in grey."""
    figure, grid = panels.panels(len(measured), sharey=True)
    one_size = len({found["rho"].shape[1] for found in measured.values()}) == 1
    for axes, (dataset, found) in zip(grid, measured.items(), strict=True):
        rho, interval = found["rho"], float(found["interval"])
        lags = found["time_step"] * np.arange(len(rho))
        slowest = int(np.argmax(np.nan_to_num(found["tau_int"], nan=np.inf)))
        axes.plot(lags, rho, color="0.88", linewidth=0.6)
        for k, share in zip(np.linspace(0, rho.shape[1] - 1, 5).round().astype(int), SHOWN_MODES, strict=True):
            axes.plot(lags, rho[:, k], linewidth=1.2, label=f"k = {k if one_size else share}")
        axes.plot(lags, rho[:, slowest], "--", color="black", linewidth=1.2, label="Slowest mode")
        axes.axhline(1 / np.e, color="0.4", linestyle="-.", linewidth=0.8, label="1/e")
        axes.axvline(interval, color="0.4", linestyle=":", label="Sampling interval")
        title = f"{panels.name(*dataset)}\nSlowest: k = {slowest}"
        axes.set(title=title, xlabel="Lag τ", xlim=(0, min(lags[-1], max(3 * interval, lags[-1] / 4))))
    grid[0].set_ylabel("Re $ρ_k(τ)$")
    panels.shared_legend(figure)
    return figure


def lyapunov_spectra(measured: Measured) -> Figure:
    figure, [axes] = panels.panels(1)
    for dataset, found in measured.items():
        label = f"{panels.name(*dataset)}: dimension {found['kaplan_yorke']:.1f}"
        axes.plot(np.arange(len(found["exponents"])) + 1, found["exponents"], "o-", markersize=3, label=label)
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.set(xlabel="Index", ylabel="Lyapunov exponent", title="Spectra and Kaplan–Yorke dimensions")
    panels.shared_legend(figure)
    return figure
