"""The maps and what is derived from them: Tables 3 and 4, and the onset curves."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from recov.bootstrap import LEVELS, Bootstrap
from recov.cells import KINDS, triad_access
from recov.tables import table
from recov.tables.scored import BEST, Scored

ACTIVE = 0.2
QUANTITY = "estimated lower bound on R"


def map_tables(
    datasets: Sequence[Scored], bootstrap: Bootstrap, thresholds: Sequence[float]
) -> dict[str, pd.DataFrame]:
    return {
        "maps": table(
            "observation target estimator k k_cut R R_low R_high R_validation chosen quantity note",
            (row for scored in datasets for row in _map_rows(scored, bootstrap)),
        ),
        "summary": table("estimator R_max M A_0.2", (row for scored in datasets for row in _summary(scored))),
        "monotonicity": table(
            "estimator N_adj N_viol f_viol V_max V_avg", (row for scored in datasets for row in _monotonicity(scored))
        ),
        "onset": table(
            "estimator threshold k k_cut_req low high triad_access",
            (row for scored in datasets for row in _onset(scored, bootstrap, thresholds)),
        ),
    }


def _map_rows(scored: Scored, bootstrap: Bootstrap) -> Iterator[tuple]:
    first = (*scored.dataset, *KINDS.values())
    for name, scores in scored.scores.items():
        numbers = np.c_[scores.test, *bootstrap.interval(scores.error, scores.spread), scores.validation]
        for row, cell in enumerate(scores.cells):
            yield *first, name, *cell, *numbers[row], scored.chosen[row] if name == BEST else "", QUANTITY, ""
    for name, failure in scored.failures:
        for cell in failure.cells:
            yield *first, name, *cell, *[np.nan] * 4, "", QUANTITY, failure.reason


def _summary(scored: Scored) -> Iterator[tuple]:
    for name, scores in scored.complete.items():
        yield *scored.dataset, name, scores.test.max(), scores.test.mean(), np.mean(scores.test > ACTIVE)


def _monotonicity(scored: Scored) -> Iterator[tuple]:
    """Eq. 32. The maps themselves are never adjusted."""
    for name, scores in scored.complete.items():
        drop = (-np.diff(scores.test))[np.diff(scores.cells[:, 0]) == 0].clip(0)
        if len(drop):
            yield (*scored.dataset, name, len(drop), np.sum(drop > 0), np.mean(drop > 0), drop.max(), drop.mean())


def _onset(scored: Scored, bootstrap: Bootstrap, thresholds: Sequence[float]) -> Iterator[tuple]:
    """Eq. 41. A value is empty where no cutoff passes the threshold."""
    for name, scores in scored.complete.items():
        for k in np.unique(scores.cells[:, 0]):
            rows = scores.cells[:, 0] == k
            draws = np.c_[scores.test[rows], bootstrap.replicates(scores.error[rows], scores.spread[rows])]
            for threshold in thresholds:
                required = np.where(draws > threshold, scores.cells[rows, 1:], k).min(axis=0)
                values = np.r_[required[0], np.quantile(required[1:], LEVELS, method="nearest")]
                yield (*scored.dataset, name, threshold, k, *np.where(values < k, values, np.nan), triad_access(k))
