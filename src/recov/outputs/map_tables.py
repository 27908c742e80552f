"""The maps and what follows from them (Tables 3 and 4, and the onset), and how each dataset was read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from recov.errors import InputError
from recov.outputs.context import BEST, MAP_COLUMNS, Context, Outputs
from recov.sampling.summary import CONSTANT, DataSummary
from recov.scoring import Bootstrap, Failure, Fit, Scores, best_fits, interval_quantiles
from recov.tasks.cells import Cell, triad_access

ACTIVE = 0.2
QUANTITY = "estimated lower bound on R"
UNCOVERED = "no estimator that was run covers this cell"


def map_tables(context: Context, summaries: Sequence[DataSummary], fits: Sequence[Fit]) -> Outputs:
    if all(summary.obstacles for summary in summaries):  # only positions get this far with one
        middle = summaries[len(summaries) // 2]
        raise InputError(f"No position can be mapped. For {middle.label}: {middle.obstacles[0]}")
    maps = [
        _Map(summary, [fit for fit in fits if fit.dataset == summary.label], number)
        for summary in summaries
        for number in range(len(summary.targets))
    ]

    def table(columns: str, rows: Callable[[_Map], Iterator[tuple]]) -> pd.DataFrame:
        found = [(one.label, *row, one.variable) for one in maps for row in rows(one)]
        return context.with_positions(context.table(f"{columns} variable", found))

    scores = [(one.label, *row) for one in maps for row in one.rows(context.bootstrap)]
    tables = {
        "maps": context.with_positions(context.table(MAP_COLUMNS, scores)),
        "summary": table("estimator R_max M A_0.2 cells", _Map.totals),
        "monotonicity": table("estimator N_adj N_viol f_viol V_max V_avg", _Map.monotonicity),
        "onset": table("estimator threshold k k_cut_req low high triad_access", lambda one: one.onset(context)),
        "spectrum": table("k k_cut variance recoverable unrecoverable", _Map.spectrum),
    }
    return Outputs(tables | reading_tables(context, summaries), {})


class _Map:
    """One dataset's fits for one of the target's variables, gathered by estimator."""

    def __init__(self, summary: DataSummary, fits: Sequence[Fit], number: int) -> None:
        self.label, self.variable, self._number = summary.label, summary.targets[number], number
        self._summary, self._task, self._winners = summary, summary.task, best_fits(fits)
        self._fits = [fit._replace(outcome=fit.by_variable[number]) if fit.by_variable else fit for fit in fits]
        self._constant = {
            cell
            for fit in self._fits
            if fit.by_variable
            for cell, spread in zip(fit.by_variable[number].rows, fit.by_variable[number].spread, strict=True)
            if not spread.any()
        }
        # Only where a higher cutoff observes more, and is asked for the same, can the true R not fall.
        self._is_nested = self._task.observation.NESTED and self._task.target.FIXED

    def rows(self, bootstrap: Bootstrap) -> Iterator[tuple]:
        summary, question, caution = self._summary, self._task.question, " ".join(self._summary.cautions)
        asked = question.observation, question.target
        about = summary.sites, self.variable, len(self._task.grid.shape), len(summary.bounded)
        for name, scores in self._scores.items():
            numbers = np.c_[
                scores.test, *bootstrap.interval(scores.error, scores.spread, scores.widening), scores.validation
            ]
            for cell, row in zip(scores.rows, numbers.tolist(), strict=True):
                chosen = self._fits[self._winners[cell]].estimator if name == BEST else ""
                yield *asked, name, *cell, *row, chosen, QUANTITY, caution, *about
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
        absent += [(BEST, cell, CONSTANT) for cell in sorted(self._constant)]
        for name, cell, reason in absent:
            yield *asked, name, *cell, *[np.nan] * 4, "", QUANTITY, reason, *about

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
            has_triads = self._task.question.is_the_papers and self._task.grid.is_ring
            band = interval_quantiles(scores.error.shape[1])
            for k in np.unique(scores.cells[:, 0]):
                rows = scores.cells[:, 0] == k
                draws, access = every_draw[rows], triad_access(k) if has_triads else np.nan
                for threshold in context.thresholds:
                    required = np.where(draws > threshold, scores.cells[rows, 1:], k).min(axis=0)
                    values = np.r_[required[0], np.quantile(required[1:], band, method="nearest")]
                    yield name, threshold, k, *np.where(values < k, values, np.nan), access

    def spectrum(self) -> Iterator[tuple]:
        """Each unobserved shell's part of the variance at a site, as `best` splits it."""
        if self._task.target.IS_FIELD and (scores := self._scores.get(BEST)):
            grid = self._task.grid
            energy = self._summary.energies[self._number] if self._summary.energies else self._summary.energy
            variance = np.multiply(energy, grid.mean_by_variable(grid.norms**2)[:, 0]) / grid.points
            for (k, k_cut), share in zip(scores.rows, scores.test.clip(0), strict=True):
                yield k, k_cut, variance[k], share * variance[k], (1 - share) * variance[k]

    @cached_property
    def _scores(self) -> dict[str, Scores]:
        """For each estimator that has any, and for `best`, with cells in order."""
        by_estimator: dict[str, dict[Cell, tuple]] = {}
        for fit in sorted(self._fits, key=lambda fit: fit.estimator):
            if isinstance(fit.outcome, Scores):
                own = dict(zip(fit.outcome.rows, zip(*fit.outcome, strict=True), strict=True))
                own = {cell: row for cell, row in own.items() if cell not in self._constant}
                by_estimator.setdefault(fit.estimator, {}).update(own)
        if by_estimator:
            by_estimator[BEST] = {
                cell: by_estimator[self._fits[i].estimator][cell]
                for cell, i in self._winners.items()
                if cell not in self._constant
            }
        return {
            name: Scores(*map(np.array, zip(*(rows[cell] for cell in sorted(rows)), strict=True)))
            for name, rows in by_estimator.items()
            if rows
        }

    @property
    def _complete(self) -> dict[str, Scores]:
        count = len(self._summary.cells) - len(self._constant)
        return {name: scores for name, scores in self._scores.items() if len(scores.cells) == count}


def in_words(summary: DataSummary) -> list[str]:
    """No sentence starts with the user's text, which a spreadsheet could take for a formula."""
    if not summary.runs:
        return [f"It has no map, since it was {summary.obstacles[0]}"]
    sources = ", ".join(summary.sources[:8]) + (", …" if len(summary.sources) > 8 else "")
    sites = " × ".join(map(str, summary.shape or [summary.sites]))
    runs = "runs" if summary.runs > 1 else "run"
    first = ". The first variable has" if len(summary.variables) > 1 else ", with"
    unit = "shells" if len(summary.shape) > 1 else "modes"
    reasons = Counter(filter(None, summary.unscored[1:]))
    return [
        *filter(None, [summary.removed]),
        *([f"Read {sources}."] if sources else []),
        *summary.notes,
        *([f"The variables are {', '.join(summary.variables)}."] if len(summary.variables) > 1 else []),
        f"There are {summary.snapshots:,} snapshots of {sites} sites in {summary.runs:,} "
        f"{runs}{first} mean {summary.mean:.6g} and standard deviation {summary.std:.6g}.",
        f"They are worth {summary.worth}.",
        *(f"No score for {count} of {len(summary.unscored) - 1} {unit} ({why})." for why, count in reasons.items()),
    ]


def reading_tables(context: Context, summaries: Sequence[DataSummary]) -> dict[str, pd.DataFrame]:
    modes = [
        (summary.label, k, energy, summary.round_off, summary.memory[k], summary.unscored[k], variable)
        for summary in summaries
        for variable, energies in zip(summary.variables or ["x"], summary.energies or [summary.energy], strict=False)
        for k, energy in enumerate(energies)
    ]
    read = [summary.label for summary in summaries if summary.position and not summary.obstacles]
    described = [summary.label for summary in summaries if not summary.position] + read[len(read) // 2 :][:1]
    words = [
        (summary.label, "anomalies" if sentence == summary.removed else kind, sentence)
        for summary in summaries
        for kind, sentences in (("caution", summary.cautions), ("reading", in_words(summary)))
        for sentence in sentences
        if kind == "caution" or sentence == summary.removed or summary.label in described
    ]
    return {
        "modes": context.table("k energy round_off memory note variable", modes),
        "reading": context.table("kind note", words),
    }
