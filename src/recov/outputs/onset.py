"""The lowest cutoff at which each target's score passes a threshold."""

import pandas as pd
from matplotlib.figure import Figure

from recov.outputs.context import BEST, Context
from recov.outputs.facets import Facets, curve, whole_ticks


def onset_curves(context: Context, onset: pd.DataFrame) -> Figure | None:
    """Figure 4, for `best` and for the paper's estimator. A threshold that no score passes gets no panel."""
    onset = onset[onset["estimator"].isin([BEST, "mlp"])].sort_values(["estimator", "threshold"], kind="stable")
    onset = onset[onset.groupby(["estimator", "threshold"])["k_cut_req"].transform("count") > 0]
    if onset.empty:
        return None
    onset = context.titled(onset).assign(
        panel=onset["estimator"] + onset["threshold"].map(", ε = {:g}".format),
        high=onset["high"].fillna(onset["k"]),  # some resamples never pass the threshold
    )
    facets = Facets(onset, "panel", hue="title", wrap=onset["threshold"].nunique())
    facets.map(curve, "k", "k_cut_req", "low", "high")
    access = onset.dropna(subset="triad_access").drop_duplicates("k").sort_values("k")
    for axes in facets.axes:
        if not access.empty:
            axes.plot(access["k"], access["triad_access"], "--", color="0.3", label="⌈k/2⌉")
        whole_ticks(axes)
    return facets.finished("Target mode $k$", "Lowest cutoff that scores over ε")
