"""What the figures share: grids of panels, names and colours."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recov.question import Question

SCORE = "Estimated lower bound on R"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
MOST_COLUMNS = 4
PLAIN_LORENZ = "lorenz96_F"
"""How the labels of a plain study of Lorenz-96 start."""


def panels(count: int, *, columns: int = MOST_COLUMNS, **options: Any) -> tuple[Figure, list[Axes]]:
    """At least one panel, in rows of up to `columns`."""
    count = max(count, 1)
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure((max(3.5 * columns + 0.6, 6.4), 3.3 * rows + 0.7), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in grid[count:]:
        spare.remove()
    for axes in grid[:count]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_prop_cycle(color=COLOURS)
    return figure, grid[:count]


def placeholder(reason: str) -> Figure:
    figure = Figure((6.4, 1))
    figure.text(0.5, 0.5, reason, ha="center", va="center")
    return figure


def name(label: str, forcing: float | None) -> str:
    return f"F = {forcing:g}" if forcing is not None and label.startswith(PLAIN_LORENZ) else label


def by_dataset(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for label, rows in table.groupby("dataset", sort=False):
        yield name(str(label), rows["F"].iloc[0]), rows


def colours(table: pd.DataFrame) -> dict[str, str]:
    """One colour for each dataset's name, the same in every panel."""
    return {title: COLOURS[i % len(COLOURS)] for i, (title, _) in enumerate(by_dataset(table))}


def shared_legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if not entries:
        return
    columns = min(len(entries), max(1, int(figure.get_figwidth() // (0.8 + 0.085 * max(map(len, entries))))))
    below: Any = "outside lower center"
    figure.legend(entries.values(), entries, loc=below, ncols=columns, frameon=False)


def whole_ticks(axes: Axes) -> None:
    axes.locator_params(integer=True, nbins=6, steps=[1, 2, 5, 10])


def cell_names(table: pd.DataFrame) -> list[str]:
    return [f"{k}|{k_cut}" for k, k_cut in zip(table["k"], table["k_cut"], strict=True)]


def question_of(rows: pd.DataFrame) -> Question:
    """That of one dataset's rows of the maps, but for the shells' width."""
    first = rows.iloc[0]
    return Question(int(first["sites"]), first["observation"], first["target"])
