"""How far the maps can be trusted, in sentences generated from the diagnostics."""

from collections.abc import Iterator

from recov.figures.panels import by_dataset
from recov.report.findings import Finding, Tables, best_rows, listed

CELL = ["dataset", "estimator", "k", "k_cut"]


def cautions(tables: Tables) -> Iterator[Finding]:
    reading = tables["reading"]
    for title, rows in by_dataset(reading[reading["kind"] == "caution"]):
        yield Finding(f"Is there reason to doubt the map of {title}?", "Yes.", " ".join(rows["note"]))


def how_read(tables: Tables) -> Iterator[Finding]:
    reading = tables["reading"]
    for title, rows in by_dataset(reading[reading["kind"] == "reading"]):
        yield Finding(f"How was {title} read?", "", " ".join(rows["note"]))


def failed_fits(tables: Tables) -> Iterator[Finding]:
    maps = tables["maps"]
    failed = maps[maps["note"].str.startswith("failed")]
    if not failed.empty:
        parts = dict.fromkeys(f"{row.dataset}, {row.estimator} {row.note}" for row in failed.itertuples())
        yield Finding("Did every fit succeed?", f"No: {len(failed)} scores are missing.", " ".join(parts))


def room_left(tables: Tables) -> Iterator[Finding]:
    contests = tables["challenger"]
    if contests.empty:
        return
    parts = []
    for estimator, rows in contests.groupby("estimator", sort=False):
        top = rows.loc[rows["residual_explained"].idxmax()]
        parts.append(
            f"Structure remains in {rows['structure_remains'].sum()} of {len(rows)} challenged cells of {estimator}; "
            f"at most, {top['challenger']} removes {top['residual_explained']:z.1%} of its residual "
            f"({top['k']}|{top['k_cut']}, {top['dataset']})."
        )
    answer = "Yes." if contests["structure_remains"].any() else "No challenger here did, which does not rule it out."
    yield Finding("Could a better estimator score higher?", answer, " ".join(parts))


def residual_probes(tables: Tables) -> Iterator[Finding]:
    checks = tables["rff"]
    if checks.empty:
        return
    passed = checks[~checks["structure_remains"]]
    contests = tables["challenger"]
    flagged = contests.loc[contests["structure_remains"].astype(bool), CELL]
    missed = len({*passed[CELL].itertuples(False)} & {*flagged.itertuples(False)})
    evidence = f"The probes explain at most {checks['max_e_joint'].max():.2%} of a residual."
    if missed:
        evidence += f" A challenger finds structure in {missed} of those that pass."
    evidence += " A pass does not show that a score has reached the true R."
    answer = f"{len(passed)} of {len(checks)} residuals pass."
    yield Finding("What does the paper's RFF check find?", answer, evidence)


def sampling_error(tables: Tables) -> Iterator[Finding]:
    maps, drops = best_rows(tables["maps"]).dropna(subset="R"), best_rows(tables["monotonicity"])
    if maps.empty:
        return
    evidence = (
        "An interval covers the sampling error of the fitted predictor's skill. It leaves out the training seed, "
        "and its upper end is no upper bound on the true R."
    )
    if not drops.empty:
        evidence += (
            f" The true R cannot fall as the cutoff grows; these scores fall by {drops['V_max'].max():.4f} at most."
        )
    answer = f"The widest 95% interval spans {(maps['R_high'] - maps['R_low']).max():.3f}."
    yield Finding("How precise are the scores?", answer, evidence)


def sampling_interval(tables: Tables) -> Iterator[Finding]:
    times, drift = tables["decorrelation"], tables["stationarity"]["power_range"].max()
    slow = times[~(times["tau_int"] <= times["sampling_interval"])]
    parts = [f"k = {', '.join(map(str, rows['k']))} at {title}" for title, rows in by_dataset(slow)]
    answer = f"Not quite: τ_int exceeds the sampling interval for {listed(parts)}." if parts else "Nearly."
    evidence = (
        f"The longest τ_int measured is {times['tau_int'].max():.2f}, against an interval of "
        f"{times['sampling_interval'].max():g}. Gaps and bootstrap blocks are sized from the slowest mode. "
        f"Between thirds of the runs, a mode's power differs by {drift:.1%} at most."
    )
    yield Finding("Are the snapshots independent?", answer, evidence)
