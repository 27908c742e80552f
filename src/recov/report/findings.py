"""What the maps say, and how far to trust them. A finding is a question, a short answer and its numbers."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from recov.outputs.context import BEST, Context, best_rows, cell_names, is_of_ring
from recov.outputs.map_tables import ACTIVE
from recov.report.meaning import listed

type Tables = Mapping[str, pd.DataFrame]
"""Each has the column `title`."""

NEAR_ACCESS = 2
FEWEST_ONSETS = 3
CELL = ["dataset", "estimator", "k", "k_cut"]


class Finding(NamedTuple):
    question: str
    answer: str
    explanation: str = ""
    numbers: pd.DataFrame | None = None


def shown(table: pd.DataFrame, **headings: str) -> pd.DataFrame:
    """The datasets' titles, and some columns under plain headings."""
    return table[["title", *headings]].rename(columns={"title": "Dataset", **headings})


def highest_scores(tables: Tables, context: Context) -> Iterator[Finding]:
    scored = best_rows(tables["maps"]).dropna(subset="R")
    if not scored.empty:
        groups = scored.groupby("title", sort=False)["R"]
        top = scored.assign(mean=groups.transform("mean"), cell=cell_names(scored)).loc[groups.idxmax()]
        numbers = shown(top, mean="Mean score", R="Highest score", R_low="From", R_high="To", cell="At k|k_cut")
        answer = f"{(scored['R'] > ACTIVE).mean():.0%} of the cells score above {ACTIVE}."
        yield Finding("How much is recoverable?", answer, "From and To are the ends of a 95% interval.", numbers)


def beyond_the_edges(tables: Tables, context: Context) -> Iterator[Finding]:
    maps = tables["maps"].query("bounded > 0")
    scores = maps.pivot_table("R", ["title", "k", "k_cut"], "estimator", sort=False)
    if {BEST, "linear"} <= set(scores):
        means = scores[[BEST, "linear"]].dropna().groupby("title", sort=False).mean().reset_index()
        means["difference"] = means[BEST] - means["linear"]
        yield Finding(
            "How much of that comes from the edges?",
            f"Linear regression scores {means['linear'].mean():z.3f} on average, and the best predictor "
            f"{means['difference'].mean():z.3f} more.",
            "Along a bounded axis, the edges correlate the modes even of a Gaussian field, which has no dynamics to "
            "learn. Linear regression finds that part. Only the difference shows nonlinear dependence between scales.",
            shown(means, best="Mean of best", linear="Mean of linear", difference="Difference"),
        )


def unscored_positions(tables: Tables, context: Context) -> Iterator[Finding]:
    maps = tables["maps"][tables["maps"]["dataset"].isin([one.label for one in context.datasets if one.position])]
    absent = maps[maps.groupby("dataset")["R"].transform("count") == 0].drop_duplicates("dataset")
    if not absent.empty:
        answer = f"No: {len(absent)} of {maps['dataset'].nunique()} have none."
        yield Finding("Does every position have a map?", answer, "", shown(absent, note="Why"))


def against_the_paper(tables: Tables, context: Context) -> Iterator[Finding]:
    rows = best_rows(tables["paper_comparison"])
    cells = rows[rows["quantity"] == "R"]
    if cells.empty:
        return
    cells = cells.merge(best_rows(tables["maps"]).drop(columns="title"), on=["dataset", "k", "k_cut"])
    higher, lower = (cells["R_low"] > cells["published"]).sum(), (cells["R_high"] < cells["published"]).sum()
    verbs = {"scores lower on": lower, "ties within sampling error on": len(cells) - higher - lower}
    parts = [f"recov scores higher than the paper on {higher} of {len(cells)} cells"]
    answer = listed(parts + [f"{verb} {count}" for verb, count in verbs.items() if count])
    rows = pd.concat([cells.assign(cell=cell_names(cells)), rows[rows["quantity"] == "M"].assign(cell="Map mean")])
    rows["pair"] = [f"{row.value:z.3f} ({row.published:.3f})" for row in rows.itertuples()]
    numbers = rows.pivot_table("pair", "title", "cell", aggfunc="first", sort=False).rename_axis(columns=None)
    yield Finding(
        "How do the scores compare with the paper's?",
        f"{answer}.",
        "Its figures are in brackets.",
        numbers.reset_index(names="Dataset"),
    )


def against_quartics(tables: Tables, context: Context) -> Iterator[Finding]:
    for title, rows in tables["quartic"].groupby("title", sort=False):
        best, quartics = rows[rows["predictor"] == BEST], rows[rows["predictor"] != BEST]
        if not best.empty:
            yield Finding(
                f"Does the whole field tell more than a quartic in the local value, for {title}?",
                "Yes." if best["R_low"].iloc[0] > quartics["R_high"].max() else "Not clearly.",
                "All are scored on the same test block.",
                shown(rows, predictor="Predictor", R="Score", R_low="From", R_high="To"),
            )


def high_mode_band(tables: Tables, context: Context) -> Iterator[Finding]:
    """It holds if the top third of the modes averages over 0.2, and over twice the bottom third."""
    maps, rows = best_rows(_of_the_papers_question(tables, "maps")), []
    for title, own in maps[maps["dataset"].isin(best_rows(tables["summary"])["dataset"])].groupby("title", sort=False):
        nearest = own.loc[own["k_cut"] == own["k"] - 1, "R"].dropna()
        third = max(1, len(nearest) // 3)
        rows.append((title, nearest.iloc[:third].mean(), nearest.iloc[-third:].mean()))
    if rows:
        yield Finding(
            "Is there a band of recoverable high modes, as the paper found?",
            _verdict({title: high > max(ACTIVE, 2 * low) for title, low, high in rows}),
            "These are mean scores with every lower mode observed.",
            pd.DataFrame(rows, columns=["Dataset", "Lowest third of the modes", "Highest third"]),
        )


def onset_scale(tables: Tables, context: Context) -> Iterator[Finding]:
    """It holds if two thirds of the modes that pass the lowest threshold do so near ⌈k/2⌉, and only
    loosely if the onset rises with k at under half that line's rate.
    """
    onset, rows = best_rows(tables["onset"]).dropna(subset=["k_cut_req", "triad_access"]), []
    for title, own in onset[onset["threshold"] == min(context.thresholds)].groupby("title", sort=False):
        if len(own) >= FEWEST_ONSETS:
            offset, slope = own["k_cut_req"] - own["triad_access"], own["k_cut_req"].cov(own["k"]) / own["k"].var()
            rows.append((title, len(own), (offset.abs() <= NEAR_ACCESS).sum(), (offset < 0).sum(), slope))
    if rows:
        verdicts = {title: 3 * near >= 2 * count for title, count, near, *_ in rows}
        flat = any(verdicts.values()) and max(row[-1] for row in rows) < 0.25
        columns = ["Dataset", "Modes with an onset", f"Within {NEAR_ACCESS} of ⌈k/2⌉", "Below ⌈k/2⌉", "Slope"]
        yield Finding(
            "Does recoverability set in near k_cut = ⌈k/2⌉?",
            "Only loosely: the onset is much flatter than that line." if flat else _verdict(verdicts),
            f"A mode's onset is the lowest cutoff at which its score passes {min(context.thresholds):g}. From ⌈k/2⌉ "
            "on, two observed modes can sum to k, so that explanation predicts a slope of one half.",
            pd.DataFrame(rows, columns=columns),
        )


def fall_with_forcing(tables: Tables, context: Context) -> Iterator[Finding]:
    summary = best_rows(tables["summary"]).sort_values("F")
    if len(summary) > 1 and all(dataset.in_forcing_series for dataset in context.datasets):
        yield Finding(
            "Does recoverability fall as F grows?",
            "The scores do." if (summary["M"].diff().dropna() < 0).all() else "Not steadily.",
            "The first table has their means. They are lower bounds, so a fall may partly show that prediction gets "
            "harder, and not that the true R changes.",
        )


def attractor_dimension(tables: Tables, context: Context) -> Iterator[Finding]:
    if not (rows := _of_the_papers_question(tables, "lyapunov")).empty:
        yield Finding(
            "Where might the true R be 1?",
            "By conjecture, once more coordinates are observed than the attractor has dimensions.",
            "That assumes that Fourier truncation is a typical projection, and that this dimension is the true one.",
            shown(rows, kaplan_yorke="Kaplan–Yorke dimension", k_cut_conjectured="From k_cut"),
        )


def _of_the_papers_question(tables: Tables, name: str) -> pd.DataFrame:
    labels = [label for label, rows in tables["maps"].groupby("dataset") if is_of_ring(rows)]
    return tables[name][tables[name]["dataset"].isin(labels)]


def _verdict(holds: Mapping[str, bool]) -> str:
    yes, no = ([title for title in holds if holds[title] == side] for side in (True, False))
    if yes and no:
        return f"Yes at {listed(yes)}, but not at {listed(no)}."
    return "Yes." if yes else "No."


def failed_fits(tables: Tables, context: Context) -> Iterator[Finding]:
    maps = tables["maps"]
    if not (failed := maps[maps["note"].str.startswith("failed")]).empty:
        numbers = shown(failed, estimator="Estimator", note="What happened").drop_duplicates()
        yield Finding("Did every fit succeed?", f"No: {len(failed)} scores are missing.", "", numbers)


def sampling_error(tables: Tables, context: Context) -> Iterator[Finding]:
    if not (maps := best_rows(tables["maps"]).dropna(subset="R")).empty:
        yield Finding(
            "How precise are the scores?",
            f"The widest 95% interval spans {(maps['R_high'] - maps['R_low']).max():.3f}.",
            "An interval covers the sampling error of the fitted predictor's skill. It leaves out the training seed, "
            "and its upper end is no upper bound on the true R.",
        )


def room_left(tables: Tables, context: Context) -> Iterator[Finding]:
    if (contests := tables["challenger"]).empty:
        return
    top = contests.loc[contests.groupby(["dataset", "estimator"], sort=False)["residual_explained"].idxmax()]
    top = top.assign(cell=cell_names(top), share=top["residual_explained"].map("{:z.1%}".format))
    yield Finding(
        "Could a better estimator score higher?",
        "Yes." if contests["structure_remains"].any() else "No challenger here did, which does not rule it out.",
        "Each row has the cell where a stronger fit removes most of an estimator's error.",
        shown(top, estimator="Estimator", challenger="Challenger", cell="k|k_cut", share="Error removed"),
    )


def residual_probes(tables: Tables, context: Context) -> Iterator[Finding]:
    if (checks := tables["rff"]).empty:
        return
    passed, contests = checks[~checks["structure_remains"]], tables["challenger"]
    flagged = contests.loc[contests["structure_remains"].astype(bool), CELL]
    explanation = "A pass does not show that a score has reached the true R."
    if missed := len({*passed[CELL].itertuples(False)} & {*flagged.itertuples(False)}):
        explanation += f" A challenger improves on {missed} of those that pass."
    answer = f"{len(passed)} of {len(checks)} residuals pass."
    yield Finding("Do random probes (the RFF check) find structure in the errors?", answer, explanation)


def slow_modes(tables: Tables, context: Context) -> Iterator[Finding]:
    if (times := tables["decorrelation_slowest"]).empty:
        return
    times = times.assign(snapshots=1 / times["interval_over_tau_int"])
    answer = "The runs are too short to tell." if times["snapshots"].isna().any() else "Nearly."
    yield Finding(
        "Are successive snapshots independent?",
        "No." if (times["snapshots"] >= 2).any() else answer,
        "Gaps between blocks, and intervals, allow for the slowest mode. An empty time was too long to measure.",
        shown(times, k_tau_int="Slowest mode", snapshots="Its autocorrelation time, in snapshots"),
    )


def how_read(tables: Tables, context: Context) -> Iterator[Finding]:
    reading = tables["reading"]
    for title, rows in reading[reading["kind"] == "reading"].groupby("title", sort=False):
        yield Finding(f"What data is behind {title}?", "", " ".join(rows["note"]))
