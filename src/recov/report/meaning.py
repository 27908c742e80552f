"""The three sentences that open a report: what was asked, what was found, and what that means for a model."""

from collections.abc import Iterable

import pandas as pd

from recov.outputs.context import best_rows, in_shells, question_of
from recov.outputs.map_tables import ACTIVE

DETECTED = 0.01
MOST_NOTICES = 4


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def notices(reading: pd.DataFrame, kind: str) -> list[tuple[str, str]]:
    """The titles and notes of one kind in the titled reading table. Many alike are told once, and the rest counted."""
    rows = reading[reading["kind"] == kind]
    if len(rows) <= MOST_NOTICES:
        return list(zip(rows["title"], rows["note"], strict=True))
    alike = rows.groupby(rows["note"].str.replace(r"[\d.,]+", "", regex=True), sort=False)
    return [
        (own["title"].iloc[0] + (f", and likewise {len(own) - 1} more" if len(own) > 1 else ""), own["note"].iloc[0])
        for _, own in alike
    ]


def openings(maps: pd.DataFrame) -> list[list[str]]:
    """Three sentences for each question that the study asks, from its titled maps."""
    by_question = [rows for _, rows in maps.groupby(["observation", "target"], sort=False)]
    several = maps["title"].nunique() > 1
    return [[_asked(rows, named=len(by_question) > 1), *_answer(rows, named=several)] for rows in by_question]


def _asked(rows: pd.DataFrame, *, named: bool) -> str:
    question = question_of(rows)
    subject = f"For {listed(rows['title'].unique())}, the map" if named else "The map"
    target, observation = (in_shells(kind.WORDS, rows) for kind in (question.target_type, question.observation_type))
    return f"{subject} shows how much of {target} is determined, at the same instant, by {observation}."


def _answer(rows: pd.DataFrame, *, named: bool) -> tuple[str, str]:
    scored = best_rows(rows).dropna(subset="R")
    if scored.empty:
        return "No cell has a score.", f"The reason given is: {rows['note'].iloc[0].rstrip('.')}."
    top = scored.loc[scored["R_low"].idxmax()]
    if top["R_low"] <= DETECTED:
        return (
            "The predictors fitted here recovered none of it at any cutoff, beyond what sampling error allows.",
            "That gives a deterministic model nothing to build on, but more data, more training or another estimator "
            "could still find some dependence.",
        )
    share = "Over 99%" if top["R"] > 0.995 else f"About {top['R']:.0%}"
    mode = "" if question_of(rows).target_type.WHOLE else f"k = {top['k']} and "
    where = f" ({top['title']})" if named else ""
    found = (
        f"{share} of its variance is recovered where the evidence is strongest, at {mode}k_cut = {top['k_cut']}{where}."
    )
    useful = scored.loc[scored["R"] > ACTIVE, "k_cut"]
    if useful.empty:
        return found, "So the best deterministic model found here misses most of it, and may need noise or history."
    meaning = "A deterministic model can therefore reproduce that much of it there"
    if useful.min() == scored["k_cut"].min():
        return found, f"{meaning}, and part of it even at the lowest cutoff."
    return found, (
        f"{meaning}, but below k_cut = {useful.min()} nothing found here explains more than a fifth, so a model that "
        "coarse may need noise or history."
    )
