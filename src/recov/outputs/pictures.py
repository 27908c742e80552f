"""What a score means for the field: its spectrum split in two, and one test snapshot as it is completed."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from recov.outputs.context import Context, Outputs, best_rows
from recov.outputs.facets import COLOURS, CUTOFF, Facets, whole_ticks
from recov.predictor import Predictor
from recov.sampling.blocks import Blocks

MOST_ROWS = 4
SHOWN_SCORE = 0.5
"""A snapshot is shown at the cutoff whose mean score is nearest to this."""
SPECTRUM_SHARES = (0.15, 0.3, 0.6)
"""Of the highest mode that has a score: the cutoffs at which the spectrum is split."""


class Row(NamedTuple):
    title: str
    fields: dict[str, np.ndarray]


def pictures(
    context: Context,
    maps: pd.DataFrame,
    spectrum: pd.DataFrame,
    datasets: Iterable[tuple[str, Predictor | None, Blocks | None]],
) -> Outputs:
    rows: list[Row] = []
    for label, predictor, blocks in datasets:
        if predictor and blocks and blocks.task.question.shifts_with_field and len(rows) < MOST_ROWS:
            rows += _completed(context.titled(best_rows(maps[maps["dataset"] == label])), predictor, blocks)
    checked = spectrum[spectrum["dataset"].isin([one.label for one in context.datasets if one.is_checked])]
    figures = {"spectrum": _split_spectrum(context.titled(checked)), "snapshot": _panels(rows[:MOST_ROWS])}
    return Outputs({}, figures)


def _completed(best: pd.DataFrame, predictor: Predictor, blocks: Blocks) -> Iterator[Row]:
    """The first test snapshot. Of a volume, it is the middle plane."""
    task, block = blocks.task, blocks.test[:1]
    means = best.groupby("k_cut")["R_validation"].mean().dropna()
    lower = means.iloc[min(1, len(means) - 1) : max(2, math.ceil(len(means) * 2 / 3))]  # which leave something to see
    k_cut = int(means.index[-1] if task.target.NEEDS == "given" else (lower - SHOWN_SCORE).abs().idxmin())
    scaling, wanted = block.scaling.target.at(task.level(k_cut)), task.target_columns(k_cut)
    true, residual = np.zeros((2, 1, task.target.own_grid.size))
    true[:, wanted] = block.target(k_cut)[:, wanted]
    residual[:, wanted] = true[:, wanted] - predictor.standardised(block.observed(k_cut), k_cut, task.modes(k_cut))
    own, norms = task.target.own_grid, task.target.own_grid.norms if task.target.WHOLE else 1
    true, residual = own.field(scaling.restored(true) / norms), own.field(scaling.scale * residual / norms)
    uniform = block.field() * (task.grid.shells == 0)  # which unobserved sites are drawn with
    observed = task.grid.field(uniform + task.observation.projected(block.field() - uniform, k_cut))
    if task.target.LINEAR:
        whole = task.grid.field(block.field())
        fields = {"True": whole, "Observed": observed, "Completed": whole - residual, "Residual": residual}
    else:
        fields = {"True target": true, "Predicted": true - residual, "Residual": residual}

    units = task.target.units(block.scaling.units, block.scaling.given_units)
    for number, title in enumerate(best["title"].unique()):
        shown = {name: units[number] * values.reshape(-1, *own.shape)[number] for name, values in fields.items()}
        shown = {name: values[len(values) // 2] if values.ndim == 3 else values for name, values in shown.items()}
        yield Row(f"{title}, {CUTOFF} = {k_cut}", shown)


def _panels(rows: list[Row]) -> Figure | None:
    if not rows:
        return None
    figure = Figure(figsize=(12.5, 3.2 * len(rows)), layout="constrained")
    for part, (title, fields) in zip(figure.subfigures(len(rows), squeeze=False)[:, 0], rows, strict=True):
        true, panels = next(iter(fields.values())), part.subplots(1, len(fields), sharey=True)
        reach = np.quantile(np.abs(true - true.mean()), 0.995) or 1
        for axes, (name, values) in zip(panels, fields.items(), strict=True):
            values = values if name == "Residual" else values - true.mean()
            if values.ndim == 1:
                axes.plot(values, color=COLOURS[0], linewidth=1.2)
                axes.set(title=name, xlabel="Site")
            else:
                image = axes.imshow(values, cmap="RdBu_r", vmin=-reach, vmax=reach, origin="lower")
                axes.set(title=name, xticks=[], yticks=[])
        if true.ndim > 1:
            part.colorbar(image, ax=panels, pad=0.01, shrink=0.9, label="Departure from the mean")
        part.suptitle(title)
    return figure


def _split_spectrum(spectrum: pd.DataFrame) -> Figure | None:
    parts: list[pd.DataFrame] = []
    for title, rows in list(spectrum.groupby("title", sort=False))[:MOST_ROWS]:
        cutoffs = np.unique(rows["k_cut"])
        for k_cut in {cutoffs[np.abs(cutoffs - share * rows["k"].max()).argmin()] for share in SPECTRUM_SHARES}:
            parts.append(rows[rows["k_cut"] == k_cut].assign(panel=f"{title}, {CUTOFF} = {k_cut}", order=len(parts)))
    if not parts:
        return None
    shown = pd.concat(parts)
    shown = shown.assign(first=shown.groupby("title")["order"].transform("min")).sort_values(["first", "k_cut", "k"])

    def draw(data: pd.DataFrame, **_: Any) -> None:
        axes, k = pyplot.gca(), data["k"]
        axes.semilogy(k, data["variance"], color="black", linewidth=1.2, label="Unobserved variance")
        for name, colour in zip(("recoverable", "unrecoverable"), COLOURS, strict=False):
            axes.plot(k, data[name].where(data[name] > 0), "o-", markersize=3, color=colour, label=name.capitalize())
        axes.set_ylim(data["variance"].min() / 100, data["variance"].max() * 2)
        whole_ticks(axes, "x")

    return Facets(shown, "panel", wrap=len(SPECTRUM_SHARES), sharey=False).each(draw).finished("$k$", "Variance")
