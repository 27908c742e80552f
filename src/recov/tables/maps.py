"""The maps and what is derived from them: Tables 3 and 4, and the onset curves."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from recov.bootstrap import Bootstrap, levels
from recov.cells import triad_access
from recov.tables import table
from recov.tables.scored import BEST, Scored

ACTIVE = 0.2
QUANTITY = "estimated lower bound on R"


def map_tables(
    datasets: Sequence[Scored], bootstrap: Bootstrap, thresholds: Sequence[float]
) -> dict[str, pd.DataFrame]:
    return {
        "maps": table(
            "observation target estimator k k_cut R R_low R_high R_validation chosen quantity note sites",
            (row for scored in datasets for row in _map_rows(scored, bootstrap)),
        ),
        "summary": table("estimator R_max M A_0.2 cells", (row for scored in datasets for row in _summary(scored))),
        "monotonicity": table(
            "estimator N_adj N_viol f_viol V_max V_avg", (row for scored in datasets for row in _monotonicity(scored))
        ),
        "onset": table(
            "estimator threshold k k_cut_req low high triad_access",
            (row for scored in datasets for row in _onset(scored, bootstrap, thresholds)),
        ),
    }


def _map_rows(scored: Scored, bootstrap: Bootstrap) -> Iterator[tuple]:
    first, sites = (*scored.dataset, scored.question.observation, scored.question.target), scored.question.sites
    for name, scores in scored.scores.items():
        numbers = np.c_[scores.test, *bootstrap.interval(scores.error, scores.spread), scores.validation]
        for cell, row in zip(map(tuple, scores.cells.tolist()), numbers.tolist(), strict=True):
            chosen = scored.chosen[cell] if name == BEST else ""
            yield *first, name, *cell, *row, chosen, QUANTITY, scored.caution, sites
    absent = [(name, cell, failure.reason) for name, failure in scored.failures for cell in failure.cells]
    absent += [(BEST, cell, f"{reason}. {scored.caution}".rstrip(". ")) for cell, reason in scored.unscored.items()]
    for name, cell, reason in absent:
        yield *first, name, *cell, *[np.nan] * 4, "", QUANTITY, reason, sites


def _summary(scored: Scored) -> Iterator[tuple]:
    for name, scores in scored.complete.items():
        score = scores.test
        yield *scored.dataset, name, score.max(), score.mean(), np.mean(score > ACTIVE), len(score)


def _monotonicity(scored: Scored) -> Iterator[tuple]:
    """Eq. 32. The maps themselves are never adjusted."""
    for name, scores in scored.complete.items() if _nested(scored) else ():
        drop = (-np.diff(scores.test))[np.diff(scores.cells[:, 0]) == 0].clip(0)
        if len(drop):
            yield (*scored.dataset, name, len(drop), np.sum(drop > 0), np.mean(drop > 0), drop.max(), drop.mean())


def _onset(scored: Scored, bootstrap: Bootstrap, thresholds: Sequence[float]) -> Iterator[tuple]:
    """Eq. 41. A value is empty where no cutoff passes the threshold."""
    for name, scores in scored.complete.items() if _nested(scored) and not scored.question.aim.WHOLE else ():
        every_draw = np.c_[scores.test, bootstrap.replicates(scores.error, scores.spread)]
        for k in np.unique(scores.cells[:, 0]):
            rows = scores.cells[:, 0] == k
            draws, access = every_draw[rows], triad_access(k) if scored.question.is_the_papers else np.nan
            for threshold in thresholds:
                required = np.where(draws > threshold, scores.cells[rows, 1:], k).min(axis=0)
                values = np.r_[required[0], np.quantile(required[1:], levels(scores.error.shape[1]), method="nearest")]
                yield (*scored.dataset, name, threshold, k, *np.where(values < k, values, np.nan), access)


def _nested(scored: Scored) -> bool:
    """Whether a higher cutoff observes more and is asked for the same, so that the true R cannot fall."""
    question = scored.question
    return question.observer.BY_WAVENUMBER and question.aim.FIXED
