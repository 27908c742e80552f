"""The three sentences that open a report: what was asked, what was found, and what that means for a model."""

from collections.abc import Iterable

import pandas as pd

from recov.outputs.context import best_rows, question_of
from recov.outputs.map_tables import ACTIVE

NEARLY_ALL, DETECTED = 0.9, 0.01


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def openings(maps: pd.DataFrame) -> list[list[str]]:
    """Three sentences for each question that the study asks, from its titled maps."""
    by_question = [rows for _, rows in maps.groupby(["observation", "target"], sort=False)]
    several = maps["dataset"].nunique() > 1
    return [[_asked(rows, named=len(by_question) > 1), *_answer(rows, named=several)] for rows in by_question]


def _asked(rows: pd.DataFrame, *, named: bool) -> str:
    question = question_of(rows)
    subject = f"For {listed(rows['title'].unique())}, the map" if named else "The map"
    return (
        f"{subject} shows how much of {question.target_type.WORDS} is determined, at the same instant, "
        f"by {question.observation_type.WORDS}."
    )


def _answer(rows: pd.DataFrame, *, named: bool) -> tuple[str, str]:
    scored = best_rows(rows).dropna(subset="R")
    if scored.empty:
        return "No cell has a score.", f"The reason given is: {rows['note'].iloc[0].rstrip('.')}."
    detected = scored[scored["R_low"] > DETECTED]
    if detected.empty:
        return (
            "No cutoff was found to determine any of it, beyond what sampling error allows.",
            "A deterministic model is thus unlikely to predict it, though more data or training could still show "
            "a weak dependence.",
        )
    top = detected.loc[detected["R"].idxmax()]
    cell = (
        f"k_cut = {top['k_cut']}"
        if question_of(rows).target_type.WHOLE
        else f"k = {top['k']} and k_cut = {top['k_cut']}"
    )
    where = f" ({top['title']})" if named else ""
    found = f"The most that was recovered is {min(top['R'], 0.99):.0%} of its variance, at {cell}{where}."
    if top["R"] > 0.995:
        found = f"Over 99% of its variance was recovered at {cell}{where}."
    own = scored[scored["dataset"] == top["dataset"]]
    if top["R"] <= ACTIVE:
        return found, "So the best deterministic model found here misses most of it, and needs noise or history."
    useful = own.loc[own["R"] > ACTIVE, "k_cut"].min()
    reach = "nearly all" if top["R"] > NEARLY_ALL else "at least that much"
    if useful == own["k_cut"].min():
        return (
            found,
            f"A deterministic model can therefore reproduce {reach} of it there, "
            "and part of it even at the lowest cutoff.",
        )
    return found, (
        f"A deterministic model can therefore reproduce {reach} of it there, but below k_cut = {useful} nothing found "
        "here explains more than a fifth, so a model that coarse probably needs noise or history."
    )
