"""Tables about a user's record."""

from collections.abc import Sequence

import pandas as pd

from recov.scores import Failure, Scores
from recov.survey import Survey
from recov.tables import Dataset, table
from recov.tables.scored import Scored


def scored(survey: Survey, outcomes: Sequence[tuple[str, Scores | Failure]], forcing: float | None = None) -> Scored:
    unscored = {cell: reason for cell, reason in survey.reasons().items() if reason}
    fitted = {(k, k_cut) for _, outcome in outcomes for k, k_cut in outcome.cells.tolist()}
    unscored |= {cell: "no estimator that was run covers this cell" for cell in survey.cells() if cell not in fitted}
    dataset = Dataset(survey.label, forcing)
    return Scored(dataset, survey.question, survey.cells(), outcomes, unscored, " ".join(survey.cautions))


def in_words(survey: Survey) -> list[str]:
    """No sentence starts with the user's text, which a spreadsheet could take for a formula."""
    reasons = pd.Series(survey.unscored[1:]).value_counts().drop("", errors="ignore")
    return [
        f"Read {', '.join(survey.sources[:8])}{', …' * (len(survey.sources) > 8)}.",
        *survey.notes,
        f"There are {survey.snapshots:,} snapshots of {survey.sites} sites in {survey.runs:,} "
        f"run{'s' * (survey.runs > 1)}, with mean {survey.mean:.6g} and standard deviation {survey.std:.6g}.",
        f"They are worth about {survey.effective_snapshots:,.0f} independent snapshots.",
        *(f"No score for {count} of {survey.sites // 2} modes ({reason})." for reason, count in reasons.items()),
    ]


def survey_tables(surveys: Sequence[Survey], forcing: float | None = None) -> dict[str, pd.DataFrame]:
    modes = [
        (survey.label, forcing, k, survey.energy[k], survey.round_off, survey.memory[k], survey.unscored[k])
        for survey in surveys
        for k in range(len(survey.energy))
    ]
    words = [
        (survey.label, forcing, kind, sentence)
        for survey in surveys
        for kind, sentences in (("caution", survey.cautions), ("reading", in_words(survey)))
        for sentence in sentences
    ]
    return {"modes": table("k energy round_off memory note", modes), "reading": table("kind note", words)}
