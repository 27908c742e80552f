"""The maps: side by side for simulated systems, or each beside its modes' energy."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recov.outputs.context import BEST, Context, best_rows, in_shells, is_of_ring, question_of
from recov.outputs.curves import by_cutoff, cutoff_label, draw_curves, onset_curves
from recov.outputs.facets import COLOURS, SCORE, Facets, legend_entries, whole_ticks
from recov.outputs.positions import by_position
from recov.tasks.cells import triad_access

ACCESS = "Quadratic triads reach k: ⌈k/2⌉"
CONJECTURE = "Conjecture: true R = 1 to the right (Kaplan–Yorke)"
MOST_LABELS, MOST_ROWS = 10, 12


def maps_side_by_side(context: Context, maps: pd.DataFrame, lyapunov: pd.DataFrame) -> Figure | None:
    """Figure 3: `best`, and below it the paper's estimator if that filled the map too."""
    scored = context.titled(maps.dropna(subset="R"))
    if scored.empty:
        return None
    counts, shown = scored["estimator"].value_counts(), best_rows(scored)
    if len(counts) > 2 and counts.get("mlp") == counts[BEST] and scored["k"].any():
        shown = pd.concat([shown, scored[scored["estimator"] == "mlp"]], ignore_index=True)
        shown["title"] += ", " + shown["estimator"]
    per_site, meshes = scored["sites"].nunique() > 1 and scored["F"].notna().all(), []

    def draw(data: pd.DataFrame, **_: Any) -> None:
        axes, question, label = pyplot.gca(), question_of(data), data["dataset"].iloc[0]
        if question.target_type.WHOLE:
            return draw_curves(axes, scored[scored["dataset"] == label])
        unit = data["sites"].iloc[0] if per_site and question.observation_type.IS_FIELD else 1
        meshes.append(draw_map(axes, data, unit=unit))
        conjectured = lyapunov.loc[lyapunov["dataset"] == label, "k_cut_conjectured"].dropna()
        for cutoff in conjectured if question.observation_type.IS_FIELD else ():
            axes.axvline((cutoff - 0.5) / unit, color="#d55e00", linestyle=":", linewidth=2, label=CONJECTURE)

    facets = Facets(shown, "title", wrap=min(4, shown["dataset"].nunique()), sharey=False)
    figure = facets.each(draw).finished()
    if meshes:
        figure.colorbar(meshes[0], ax=figure.axes, label=SCORE, shrink=0.9, pad=0.01)
    return figure


def figures_of_data(
    context: Context, maps: pd.DataFrame, modes: pd.DataFrame, onset: pd.DataFrame
) -> dict[str, Figure | None]:
    """Those that come with every map of a user's snapshots."""
    are_several = not context.by and context.titled(maps)["title"].nunique() in range(2, MOST_ROWS + 1)
    return {
        "map": maps_with_energy(context, maps, modes),
        "onset": onset_curves(context, onset),
        "by_cutoff": by_cutoff(context, maps) if are_several else None,
    }


def maps_with_energy(
    context: Context, maps: pd.DataFrame, modes: pd.DataFrame, *, new: Callable[..., Figure] = Figure, vmax: float = 1
) -> Figure:
    """A row for each dataset and variable. With a bounded axis, `linear` stands beside `best`."""
    if context.by:
        return by_position(maps, context.by, new=new, vmax=vmax)
    checked = maps["dataset"].isin([one.label for one in context.datasets if one.is_checked])
    shown = list(context.titled(maps[checked]).groupby("title", sort=False))[:MOST_ROWS]
    has_edges = ((maps["bounded"] > 0) & (maps["estimator"] == "linear") & (maps["k"] > 0)).any()
    widths = (3, 3, 1) if has_edges else (3, 1)
    figure = new(figsize=(1.5 * sum(widths) + 2, 5.2 * len(shown) + 0.4), layout="constrained")
    grid = figure.subplots(len(shown), len(widths), squeeze=False, width_ratios=widths)
    for (left, *middle, right), (label, rows) in zip(grid, shown, strict=True):
        spectrum = modes[modes["dataset"] == rows["dataset"].iloc[0]]
        spectrum = spectrum.assign(first=spectrum["variable"].factorize()[0] == 0)
        own, quantity = spectrum["variable"] == rows["variable"].iloc[0], in_shells("Variance of the mode", rows)
        spectrum = spectrum[own if own.any() else spectrum["first"]]
        if len(spectrum) and not own.any() and rows["dimensions"].max() > 1:  # the target is not that variable
            quantity += f"\nin {spectrum['variable'].iloc[0]}"
        top = spectrum["k"].max() if len(spectrum) else 1
        for axes in middle:
            _draw_linear(axes, rows, vmax)
        scored = best_rows(rows).dropna(subset="R")
        draw_dataset(left, rows, vmax=vmax)
        if scored.empty or question_of(scored).target_type.WHOLE:
            right.set_ylabel(in_shells("mode $k$", rows).capitalize())
        else:
            top = min(top, round(1.25 * scored["k"].max()))
            right.sharey(left)
            right.tick_params(labelleft=False)
            for axes in (left, *middle):
                axes.set_box_aspect(None)
        _draw_energy(
            right,
            spectrum[spectrum["k"].between(1, top) & (spectrum["energy"] > 0)],
            quantity,
        )
        right.set(ylim=(-0.5 if (scored["k"] == 0).any() else 0.5, top + 0.5), title=textwrap.fill(str(label), 20))
    if entries := legend_entries(figure):
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=4, frameon=False)
    return figure


def draw_dataset(axes: Axes, rows: pd.DataFrame, *, vmax: float = 1) -> None:
    """One dataset's `best` map, or its curves if the target is scored whole, under any caution."""
    scored = best_rows(rows).dropna(subset="R")
    if scored.empty:
        reason = "No cell has a score: " + "; ".join(dict.fromkeys(rows["note"]))
        axes.text(0.5, 0.5, textwrap.fill(reason[:400], 50), ha="center", va="center", transform=axes.transAxes)
        axes.set_axis_off()
        return
    if question_of(scored).target_type.WHOLE:
        draw_curves(axes, rows.dropna(subset="R"), vmax)
    else:
        axes.figure.colorbar(draw_map(axes, scored, vmax=vmax), ax=axes, label=SCORE, location="top", shrink=0.8)
    axes.set_title(textwrap.fill(scored["note"].iloc[0], 70), color="#a33000", fontsize="small")


def draw_map(axes: Axes, rows: pd.DataFrame, *, unit: int = 1, vmax: float = 1) -> Any:
    """Where only some cutoffs were scored, each fills the space up to the next. Both axes are divided by `unit`."""
    question, grid = question_of(rows), rows.pivot_table(index="k", columns="k_cut", values="R")
    lowest, top = min(1, grid.index[0]), grid.index[-1]
    if question.target_type.ON_GRID:  # or each row is a shell, which reaches down to the one before
        grid = grid.reindex(range(lowest, top + 1))
    if question.is_the_papers and len(rows) <= len(grid.columns):  # isolated cells
        grid = grid.reindex(columns=range(top))
    by_wavenumber = question.observation_type.IS_FIELD  # or each cutoff gets a column and a label of its own
    across = np.r_[grid.columns, max(top, grid.columns[-1] + 1)] if by_wavenumber else np.arange(grid.shape[1] + 1)
    edges = (across - 0.5) / unit, (np.r_[lowest - 1, grid.index] + 0.5) / unit
    mesh = axes.pcolormesh(*edges, grid, vmin=0, vmax=vmax, cmap="viridis", rasterized=grid.size > 2500)
    if is_of_ring(rows):
        k = np.arange(1, top + 1)
        axes.plot([triad_access(i) / unit for i in k], k / unit, "--", color="0.7", linewidth=1.2, label=ACCESS)
    per_site = " / $N$" if unit > 1 else ""
    axes.set(
        xlabel=cutoff_label(question) + per_site,
        ylabel=in_shells(question.target_type.AXIS, rows) + per_site,
        box_aspect=1,
    )
    axes.set_xlim(edges[0][0], edges[0][-1] + 0.2 / unit)
    if unit == 1:
        whole_ticks(axes)
    if not by_wavenumber:
        step = 1 + (grid.shape[1] - 1) // MOST_LABELS
        axes.set_xticks(across[:-1:step], grid.columns[::step])
    return mesh


def _draw_linear(axes: Axes, rows: pd.DataFrame, vmax: float) -> None:
    linear = rows[rows["estimator"] == "linear"].dropna(subset="R")
    if linear.empty or question_of(rows).target_type.WHOLE:
        axes.set_axis_off()
    else:
        label = "The same by linear regression, as edges alone allow"
        axes.figure.colorbar(draw_map(axes, linear, vmax=vmax), ax=axes, label=label, location="top", shrink=0.8)


def _draw_energy(axes: Axes, spectrum: pd.DataFrame, quantity: str) -> None:
    for estimable, part in spectrum.groupby(spectrum["note"] == ""):
        marker, colour, label = ("o", COLOURS[0], "Estimable") if estimable else ("x", "0.5", "Not estimable")
        axes.semilogx(part["energy"], part["k"], marker, color=colour, markersize=4, label=label)
    if spectrum["note"].str.contains("round-off").any() and spectrum["first"].all():
        axes.axvline(2 * spectrum["round_off"].iloc[0], color="0.3", linestyle=":", label="Round-off level")
    axes.set_xlabel(quantity, parse_math=False)
    axes.tick_params("x", which="minor", labelbottom=False)
    if not spectrum.empty and spectrum["energy"].max() < 30 * spectrum["energy"].min():
        axes.set_xlim(spectrum["energy"].min() / 4, spectrum["energy"].max() * 4)
