"""What the snapshots do in time: stationarity, decorrelation and the Lyapunov spectra."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from recov.outputs.context import Context, Measured, Outputs
from recov.outputs.facets import COLOURS, Facets, whole_ticks

THIRDS = {"First third": "-", "Second third": "--", "Last third": ":"}
SPECTRUM, DENSITY = "Power spectrum", "One-point density"
SHOWN_MODES = ("0", "N/8", "N/4", "3N/8", "N/2")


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


def dynamics(context: Context, correlations: Measured, spectra: Measured) -> Outputs:
    """Only a system has `spectra`."""
    correlations = {label: found for label, found in correlations.items() if found}
    rows = [
        (label, k, *times, float(found["interval"]), int(found["sites"]))
        for label, found in correlations.items()
        for k, times in enumerate(zip(found["tau_e"], found["tau_int"], strict=True))
    ]
    times = context.table("k tau_e tau_int sampling_interval sites", rows)
    tables = {"decorrelation": times, "decorrelation_slowest": _slowest_modes(context, times)}
    figures = {"figure5_autocorrelation": _autocorrelation(context, correlations, of_system=bool(spectra))}
    if spectra:
        tables["lyapunov"], figures["lyapunov"] = _lyapunov(context, spectra)
    return Outputs(tables, figures)


def _slowest_modes(context: Context, times: pd.DataFrame) -> pd.DataFrame:
    """Table 1 over all modes. A time that was not reached is the longest."""
    rows = []
    for label, modes in times.groupby("dataset", sort=False):
        by_e, by_int = (modes.loc[modes[name].fillna(np.inf).idxmax()] for name in ("tau_e", "tau_int"))
        ratio = by_int["sampling_interval"] / (by_int["tau_int"] or np.nan)
        rows.append((label, by_e["tau_e"], by_e["k"], by_int["tau_int"], by_int["k"], ratio))
    return context.table("max_tau_e k_tau_e max_tau_int k_tau_int interval_over_tau_int", rows)


def _autocorrelation(context: Context, measured: Measured, *, of_system: bool) -> Figure | None:
    """Figure 5: five evenly spaced modes as in the paper, the slowest of all, and the rest in grey."""
    varying = [label for label, found in measured.items() if found["rho"][1:].any()]
    one_size = len({found["rho"].shape[1] for found in measured.values()}) == 1

    def draw(data: pd.DataFrame, **_: Any) -> None:
        axes, found = pyplot.gca(), measured[data["dataset"].iloc[0]]
        rho, interval, times = found["rho"], float(found["interval"]), np.nan_to_num(found["tau_int"], nan=np.inf)
        lags, shown = found["time_step"] * np.arange(len(rho)), np.linspace(0, rho.shape[1] - 1, 5).round().astype(int)
        axes.plot(lags, rho, color="0.88", linewidth=0.6)
        for k, share, colour in zip(shown, SHOWN_MODES, COLOURS, strict=False):
            axes.plot(lags, rho[:, k], color=colour, linewidth=1.2, label=f"k = {k if one_size else share}")
        axes.plot(lags, rho[:, times.argmax()], "--", color="black", linewidth=1.2, label="Slowest mode")
        axes.text(0.98, 0.98, f"Slowest: k = {times.argmax()}", ha="right", va="top", transform=axes.transAxes)
        axes.axhline(1 / np.e, color="0.4", linestyle="-.", linewidth=0.8, label="1/e")
        axes.axvline(interval, color="0.4", linestyle=":", label="Sampling interval")
        axes.set_xlim(0, min(lags[-1], max(3 * interval, 3 * times.max())))

    if not varying:
        return None
    facets = Facets(context.titled(pd.DataFrame({"dataset": varying})), "title").each(draw)
    return facets.finished("Lag τ" if of_system else "Lag τ, in snapshots", "Re $ρ_k(τ)$")


def _lyapunov(context: Context, measured: Measured) -> tuple[pd.DataFrame, Figure]:
    """`k_cut_conjectured` is the lowest cutoff with more observed coordinates than the dimension."""
    rows, curves = [], []
    for label, found in measured.items():
        exponents, dimension = found["exponents"], float(found["kaplan_yorke"])
        rows.append(
            (label, exponents[0], np.nan if np.isnan(dimension) else exponents.sum(), dimension, (dimension + 1) // 2)
        )
        name = context.about[label].title + ("" if np.isnan(dimension) else f": dimension {dimension:.1f}")
        curves.append(pd.DataFrame({"name": name, "index": np.arange(len(exponents)) + 1, "exponent": exponents}))
    title = "Leading exponents" if np.isnan(dimension) else "Spectra and Kaplan–Yorke dimensions"
    facets = Facets(pd.concat(curves).assign(panel=title), "panel", hue="name")
    facets.map(pyplot.plot, "index", "exponent", marker="o", markersize=3).mark(0)
    whole_ticks(facets.axes[0], "x")
    table = context.table("lambda_1 exponent_sum kaplan_yorke k_cut_conjectured", rows)
    return table, facets.finished("Index", "Lyapunov exponent")
