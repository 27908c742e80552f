"""The lowest cutoff at which each target's score passes a threshold."""

import pandas as pd
from matplotlib.figure import Figure

from recov.figures import panels
from recov.tables.scored import BEST


def onset_curves(onset: pd.DataFrame) -> Figure:
    """Figure 4, for `best` and for the paper's estimator."""
    onset = onset[onset["estimator"].isin([BEST, "mlp"])].sort_values("estimator", kind="stable")
    if onset.empty:
        return panels.placeholder("Onset curves need a complete map of modes or shells above a cutoff.")
    groups = onset.groupby(["estimator", "threshold"])
    figure, grid = panels.panels(len(groups), columns=onset["threshold"].nunique(), sharey=True)
    colours = panels.colours(onset)
    for axes, ((estimator, threshold), group) in zip(grid, groups, strict=True):
        for title, rows in panels.by_dataset(group):
            axes.plot(rows["k"], rows["k_cut_req"], "o-", markersize=3, color=colours[title], label=title)
            high = rows["high"].fillna(rows["k"])  # some resamples never pass the threshold
            axes.fill_between(rows["k"], rows["low"], high, color=colours[title], alpha=0.2, linewidth=0)
        if len(access := group.dropna(subset="triad_access").drop_duplicates("k").sort_values("k")):
            axes.plot(access["k"], access["triad_access"], "--", color="0.3", label="⌈k/2⌉")
        axes.set(xlabel="Target mode $k$", title=f"{estimator}, ε = {threshold:g}")
        panels.whole_ticks(axes)
    figure.supylabel("Lowest cutoff whose score exceeds ε", fontsize="medium")
    panels.shared_legend(figure)
    return figure
