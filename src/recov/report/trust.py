"""How far the maps can be trusted, according to the diagnostics."""

from collections.abc import Iterator

from recov.outputs.context import Context, best_rows, cell_names
from recov.report.findings import Finding, Tables, shown

CELL = ["dataset", "estimator", "k", "k_cut"]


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
    times = tables["decorrelation_slowest"]
    times = times.assign(snapshots=1 / times["interval_over_tau_int"])
    yield Finding(
        "Are successive snapshots independent?",
        "Nearly." if (times["snapshots"] < 2).all() else "No.",
        "Gaps between blocks, and intervals, allow for the slowest mode. An empty time was too long to measure.",
        shown(times, k_tau_int="Slowest mode", snapshots="Its autocorrelation time, in snapshots"),
    )


def how_read(tables: Tables, context: Context) -> Iterator[Finding]:
    reading = tables["reading"]
    for title, rows in reading[reading["kind"] == "reading"].groupby("title", sort=False):
        yield Finding(f"What data is behind {title}?", "", " ".join(rows["note"]))
