"""What the maps say, in sentences generated from the tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from recov.figures.panels import PLAIN_LORENZ, by_dataset, question_of
from recov.question import Question
from recov.tables.maps import ACTIVE
from recov.tables.scored import BEST

Tables = Mapping[str, pd.DataFrame]

NEARLY_ALL = 0.9
NEAR_ACCESS = 2
FEWEST_ONSETS = 3


class Finding(NamedTuple):
    question: str
    answer: str
    evidence: str


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def best_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["estimator"] == BEST]


def of_the_papers_question(tables: Tables, name: str) -> pd.DataFrame:
    maps, table = tables["maps"], tables[name]
    asked = (maps["observation"] == "fourier_truncation") & (maps["target"] == "fourier_mode")
    return table[table["dataset"].isin(maps.loc[asked, "dataset"].unique())]


def questions(tables: Tables) -> list[str]:
    """A sentence for each question that the study asks."""
    asked: dict[Question, list[str]] = {}
    for title, rows in by_dataset(tables["maps"]):
        asked.setdefault(replace(question_of(rows), sites=0), []).append(title)
    return [
        f"The target is {one.aim.WORDS}{', scored whole as k = 0' * one.aim.WHOLE}, and the observation is "
        f"{one.observer.WORDS}{f' ({listed(titles)})' * (len(asked) > 1)}."
        for one, titles in asked.items()
    ]


def highest_scores(tables: Tables) -> Iterator[Finding]:
    scored = best_rows(tables["maps"]).dropna(subset="R")
    if scored.empty:
        yield Finding("How much is recoverable?", "No cell has a score.", "The notes in maps.csv say why.")
        return
    parts = []
    for title, rows in by_dataset(scored):
        top = rows.loc[rows["R"].idxmax()]
        parts.append(
            f"{title}: the mean of {len(rows)} cells is {rows['R'].mean():z.3f}, and the highest is "
            f"R({top['k']} | {top['k_cut']}) = {top['R']:z.3f} (interval {top['R_low']:z.3f} to {top['R_high']:z.3f})."
        )
    active = (scored["R"] > ACTIVE).mean()
    yield Finding("How much is recoverable?", f"{active:.0%} of the cells score above {ACTIVE}.", " ".join(parts))


def against_the_paper(tables: Tables) -> Iterator[Finding]:
    rows = best_rows(tables["paper_comparison"])
    cells, means = rows[rows["quantity"] == "R"], rows[rows["quantity"] == "M"]
    if cells.empty:
        return
    lead = cells["value"] - cells["published"]
    top = cells.loc[lead.idxmax()]
    evidence = (
        f"The differences run from {lead.min():+.4f} to {lead.max():+.4f}; the last is at "
        f"{top['k']:.0f}|{top['k_cut']:.0f}, F = {top['F']:g}."
    )
    if not means.empty:
        pairs = (f"{row.value:.3f} against {row.published:.3f} at F = {row.F:g}" for row in means.itertuples())
        evidence += f" The map mean is {listed(pairs)}."
    bounds = cells.merge(best_rows(tables["maps"]), on=["dataset", "k", "k_cut"])
    above, below = (bounds["R_low"] > bounds["published"]).sum(), (bounds["R_high"] < bounds["published"]).sum()
    answer = f"Of {len(cells)} published cells, our interval lies above {above} and below {below}."
    yield Finding("How do the scores compare with the paper's?", answer, evidence)


def high_mode_band(tables: Tables) -> Iterator[Finding]:
    """It holds if the top third of the modes averages over 0.2, and over twice the bottom third."""
    verdicts, parts, nearly_all = {}, [], []
    maps = best_rows(of_the_papers_question(tables, "maps"))
    for title, rows in by_dataset(maps[maps["dataset"].isin(best_rows(tables["summary"])["dataset"])]):
        nearest = rows.loc[rows["k_cut"] == rows["k"] - 1, "R"]
        third = max(1, len(nearest) // 3)
        low, high = nearest.iloc[:third].mean(), nearest.iloc[-third:].mean()
        verdicts[title] = high > max(ACTIVE, 2 * low)
        parts.append(f"{high:z.2f} against {low:z.2f} at {title}")
        nearly_all += [title] * bool(nearest.max() > NEARLY_ALL)
    if verdicts:
        evidence = (
            f"With every lower mode observed, the top third of the modes scores, against the bottom third, "
            f"{listed(parts)}."
        )
        if nearly_all:
            evidence += (
                f" The paper calls this slaving partial, but at {listed(nearly_all)} "
                f"over {NEARLY_ALL:.0%} of a mode is determined."
            )
        yield Finding("Is there a band of recoverable high modes, as the paper found?", _verdict(verdicts), evidence)


def onset_scale(tables: Tables) -> Iterator[Finding]:
    """It holds if two thirds of the modes that pass the lowest threshold do so near ⌈k/2⌉, and only
    loosely if the onset rises with k at under half that line's rate.
    """
    onset = best_rows(tables["onset"]).dropna(subset=["k_cut_req", "triad_access"])
    verdicts, parts, slopes = {}, [], []
    for title, rows in by_dataset(onset[onset["threshold"] == onset["threshold"].min()]):
        if len(rows) >= FEWEST_ONSETS:
            offset = rows["k_cut_req"] - rows["triad_access"]
            near = (offset.abs() <= NEAR_ACCESS).sum()
            verdicts[title] = 3 * near >= 2 * len(rows)
            slopes.append(rows["k_cut_req"].cov(rows["k"]) / rows["k"].var())
            parts.append(f"{near} of {len(rows)} at {title} ({(offset < 0).sum()} below it)")
    if verdicts:
        evidence = (
            f"Of the modes whose score passes {onset['threshold'].min():g}, those that do so within {NEAR_ACCESS} "
            f"of ⌈k/2⌉ number {listed(parts)}. The onset rises by {listed(f'{slope:z.2f}' for slope in slopes)} "
            "a mode, where ⌈k/2⌉ rises by 0.5. No quadratic triad reaches k below that cutoff, so an earlier "
            "onset comes from other dependence."
        )
        flat = any(verdicts.values()) and max(slopes) < 0.25
        answer = "Only loosely: the onset is much flatter than that line." if flat else _verdict(verdicts)
        yield Finding("Does recoverability set in near ⌈k/2⌉?", answer, evidence)


def fall_with_forcing(tables: Tables) -> Iterator[Finding]:
    summary = best_rows(tables["summary"]).dropna(subset="F").sort_values("F")
    summary = summary[summary["dataset"].str.startswith(PLAIN_LORENZ)]
    if len(summary) < 2:
        return
    falls = (summary["M"].diff().dropna() < 0).all()
    evidence = f"The map mean is {listed(f'{row.M:z.3f} at F = {row.F:g}' for row in summary.itertuples())}."
    if falls:
        evidence += (
            " These are lower bounds, so part of the fall may be the estimators' growing difficulty "
            "and not a change in the true R."
        )
    yield Finding("Does recoverability fall as F grows?", "The scores do." if falls else "Not steadily.", evidence)


def attractor_dimension(tables: Tables) -> Iterator[Finding]:
    parts = [
        f"{rows['kaplan_yorke'].iloc[0]:.1f} at {title} (k_cut ≥ {rows['k_cut_conjectured'].iloc[0]})"
        for title, rows in by_dataset(of_the_papers_question(tables, "lyapunov"))
    ]
    if not parts:
        return
    yield Finding(
        "Where might the true R be 1?",
        "By conjecture, once more coordinates are observed than the attractor has dimensions.",
        f"The Kaplan–Yorke dimension is {listed(parts)}. The conjecture assumes that Fourier truncation is a "
        "typical projection, and that this dimension is the attractor's true one.",
    )


def against_quartics(tables: Tables) -> Iterator[Finding]:
    for title, rows in by_dataset(tables["quartic"]):
        best, quartics = rows[rows["predictor"] == BEST], rows[rows["predictor"] != BEST]
        if not best.empty:
            scores = (
                f"{row.predictor} {row.R:z.3f} ({row.R_low:z.3f} to {row.R_high:z.3f})" for row in rows.itertuples()
            )
            yield Finding(
                f"Does the whole field tell more than a quartic in the local value, for {title}?",
                "Yes." if best["R_low"].iloc[0] > quartics["R_high"].max() else "Not clearly.",
                f"On the same test block the scores are: {listed(scores)}.",
            )


def _verdict(holds: Mapping[str, bool]) -> str:
    if all(holds.values()) or not any(holds.values()):
        return "Yes." if any(holds.values()) else "No."
    yes, no = ([title for title in holds if holds[title] == side] for side in (True, False))
    return f"Yes at {listed(yes)}, but not at {listed(no)}."
