"""What the figures share: seaborn's grids of panels, with one legend beneath."""

import math
from collections.abc import Callable
from typing import Any, Self

import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

SCORE = "Estimated lower bound on R"
CUTOFF = "$k_\\mathrm{cut}$"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""


class Facets(sns.FacetGrid):
    """A panel for each value of the column `by`, and a colour for each value of `hue`, in their order there."""

    def __init__(self, data: pd.DataFrame, by: str, *, hue: str | None = None, wrap: int = 4, **options: Any) -> None:
        count = data[by].nunique()
        columns = min(count, wrap)
        self.size = max(3.5 * columns + 0.6, 6.4), 3.3 * math.ceil(count / columns) + 0.7
        palette = sns.color_palette(COLOURS, data[hue].nunique()) if hue else None
        super().__init__(data, col=by, col_wrap=columns, hue=hue, palette=palette, **{"sharex": False} | options)

    def tight_layout(self, *_: Any, **__: Any) -> Self:
        """Seaborn would do this after every change. Constrained layout does it once, when the figure is saved."""
        return self

    def each(self, draw: Callable[..., None]) -> Self:
        """Call `draw(data=rows, color=…)` in each panel, and for each hue with its `label`."""
        return self.map_dataframe(draw)

    def mark(self, y: float, label: str = "") -> None:
        for axes in self.axes:
            axes.axhline(y, color="0.4", linestyle="--", linewidth=0.8, label=label)

    def finished(self, x: str | None = None, y: str | None = None) -> Figure:
        """With its legend, and out of pyplot's hands, so that it neither opens a window nor outlives its use."""
        if x is not None:
            self.set_xlabels(x, clear_inner=False)
        if y is not None:
            self.set_ylabels(y)
        self.set_titles("{col_name}")
        if entries := legend_entries(figure := self.figure):
            columns = max(1, int(self.size[0] // (0.8 + 0.085 * max(map(len, entries)))))
            self.add_legend(entries, "", list(entries), loc="outside lower center", ncols=columns)
        figure.set(size_inches=self.size, layout_engine="constrained")
        pyplot.close(figure)
        return figure


def legend_entries(figure: Figure) -> dict[str, Any]:
    return {label: mark for axes in figure.axes for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}


def whole_ticks(axes: Axes, axis: Any = "both") -> None:
    axes.locator_params(axis, integer=True, nbins=6, steps=[1, 2, 5, 10])


def curve(x: pd.Series, y: pd.Series, low: pd.Series, high: pd.Series, *, color: Any, label: str) -> None:
    """For `Facets.map`: a line with its interval."""
    pyplot.plot(x, y, "o-", markersize=3, color=color, label=label)
    pyplot.fill_between(x, low, high, color=color, alpha=0.2, linewidth=0)
