"""The maps and what follows from them (Tables 3 and 4, and the onset), and how each dataset was read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from recov.outputs.context import BEST, Context, Outputs
from recov.sampling.summary import DataSummary
from recov.scoring import Bootstrap, Failure, Fit, Scores, best_fits, interval_quantiles
from recov.tasks.cells import Cell, triad_access

ACTIVE = 0.2
QUANTITY = "estimated lower bound on R"
UNCOVERED = "no estimator that was run covers this cell"


def map_tables(context: Context, summaries: Sequence[DataSummary], fits: Sequence[Fit]) -> Outputs:
    maps = [_Map(summary, [fit for fit in fits if fit.dataset == summary.label]) for summary in summaries]

    def table(columns: str, rows: Iterator[Iterator[tuple]]) -> pd.DataFrame:
        return context.table(
            columns, ((one.label, *row) for one, own in zip(summaries, rows, strict=True) for row in own)
        )

    tables = {
        "maps": table(
            "observation target estimator k k_cut R R_low R_high R_validation chosen quantity note sites",
            (one.rows(context.bootstrap) for one in maps),
        ),
        "summary": table("estimator R_max M A_0.2 cells", (one.totals() for one in maps)),
        "monotonicity": table("estimator N_adj N_viol f_viol V_max V_avg", (one.monotonicity() for one in maps)),
        "onset": table("estimator threshold k k_cut_req low high triad_access", (one.onset(context) for one in maps)),
    }
    return Outputs(tables | reading_tables(context, summaries), {})


class _Map:
    """One dataset's fits, gathered by estimator."""

    def __init__(self, summary: DataSummary, fits: Sequence[Fit]) -> None:
        self._summary, self._task, self._fits, self._winners = summary, summary.task, fits, best_fits(fits)
        # Only where a higher cutoff observes more, and is asked for the same, can the true R not fall.
        self._is_nested = self._task.observation.NESTED and self._task.target.FIXED

    def rows(self, bootstrap: Bootstrap) -> Iterator[tuple]:
        summary, question, caution = self._summary, self._task.question, " ".join(self._summary.cautions)
        asked = question.observation, question.target
        for name, scores in self._scores.items():
            numbers = np.c_[
                scores.test, *bootstrap.interval(scores.error, scores.spread, scores.widening), scores.validation
            ]
            for cell, row in zip(scores.rows, numbers.tolist(), strict=True):
                chosen = self._fits[self._winners[cell]].estimator if name == BEST else ""
                yield *asked, name, *cell, *row, chosen, QUANTITY, caution, summary.sites
        absent = [
            (fit.estimator, (k, k_cut), fit.outcome.reason)
            for fit in self._fits
            if isinstance(fit.outcome, Failure)
            for k, k_cut in fit.outcome.cells.tolist()
        ]
        tried = {cell for _, cell, _ in absent}.union(self._winners)
        for cell, reason in summary.reasons.items():
            if cell not in tried:
                absent.append((BEST, cell, f"{reason or UNCOVERED}. {caution}".rstrip(". ")))
        for name, cell, reason in absent:
            yield *asked, name, *cell, *[np.nan] * 4, "", QUANTITY, reason, summary.sites

    def totals(self) -> Iterator[tuple]:
        for name, scores in self._complete.items():
            score = scores.test
            yield name, score.max(), score.mean(), np.mean(score > ACTIVE), len(score)

    def monotonicity(self) -> Iterator[tuple]:
        """Eq. 32. The maps themselves are never adjusted."""
        for name, scores in self._complete.items() if self._is_nested else ():
            drop = (-np.diff(scores.test))[np.diff(scores.cells[:, 0]) == 0].clip(0)
            if len(drop):
                yield name, len(drop), np.sum(drop > 0), np.mean(drop > 0), drop.max(), drop.mean()

    def onset(self, context: Context) -> Iterator[tuple]:
        """Eq. 41. A value is empty where no cutoff passes the threshold."""
        for name, scores in self._complete.items() if self._is_nested and not self._task.target.WHOLE else ():
            every_draw = np.c_[scores.test, context.bootstrap.replicates(scores.error, scores.spread, scores.widening)]
            band = interval_quantiles(scores.error.shape[1])
            for k in np.unique(scores.cells[:, 0]):
                rows = scores.cells[:, 0] == k
                draws, access = every_draw[rows], triad_access(k) if self._task.question.is_the_papers else np.nan
                for threshold in context.thresholds:
                    required = np.where(draws > threshold, scores.cells[rows, 1:], k).min(axis=0)
                    values = np.r_[required[0], np.quantile(required[1:], band, method="nearest")]
                    yield name, threshold, k, *np.where(values < k, values, np.nan), access

    @cached_property
    def _scores(self) -> dict[str, Scores]:
        """For each estimator that has any, and for `best`, with cells in order."""
        by_estimator: dict[str, dict[Cell, tuple]] = {}
        for fit in sorted(self._fits, key=lambda fit: fit.estimator):
            if isinstance(fit.outcome, Scores):
                own = dict(zip(fit.outcome.rows, zip(*fit.outcome, strict=True), strict=True))
                by_estimator.setdefault(fit.estimator, {}).update(own)
        if by_estimator:
            by_estimator[BEST] = {
                cell: by_estimator[self._fits[i].estimator][cell] for cell, i in self._winners.items()
            }
        return {
            name: Scores(*map(np.array, zip(*(rows[cell] for cell in sorted(rows)), strict=True)))
            for name, rows in by_estimator.items()
        }

    @property
    def _complete(self) -> dict[str, Scores]:
        return {name: scores for name, scores in self._scores.items() if len(scores.cells) == len(self._summary.cells)}


def in_words(summary: DataSummary) -> list[str]:
    """No sentence starts with the user's text, which a spreadsheet could take for a formula."""
    sources = ", ".join(summary.sources[:8]) + (", …" if len(summary.sources) > 8 else "")
    sites = " × ".join(map(str, summary.shape or [summary.sites]))
    runs = "runs" if summary.runs > 1 else "run"
    reasons = Counter(filter(None, summary.unscored[1:]))
    return [
        *filter(None, [summary.removed]),
        *([f"Read {sources}."] if sources else []),
        *summary.notes,
        *([f"The variables are {', '.join(summary.variables)}."] if len(summary.variables) > 1 else []),
        f"There are {summary.snapshots:,} snapshots of {sites} sites in {summary.runs:,} "
        f"{runs}, with mean {summary.mean:.6g} and standard deviation {summary.std:.6g}.",
        f"They are worth {summary.worth}.",
        *(f"No score for {count} of {len(summary.unscored) - 1} modes ({why})." for why, count in reasons.items()),
    ]


def reading_tables(context: Context, summaries: Sequence[DataSummary]) -> dict[str, pd.DataFrame]:
    modes = [
        (summary.label, k, energy, summary.round_off, summary.memory[k], summary.unscored[k])
        for summary in summaries
        for k, energy in enumerate(summary.energy)
    ]
    words = [
        (summary.label, "anomalies" if sentence == summary.removed else kind, sentence)
        for summary in summaries
        for kind, sentences in (("caution", summary.cautions), ("reading", in_words(summary)))
        for sentence in sentences
    ]
    return {
        "modes": context.table("k energy round_off memory note", modes),
        "reading": context.table("kind note", words),
    }
