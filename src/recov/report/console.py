"""What a run prints when it ends."""

import pandas as pd

from recov.storage.results import Results


def reading_words(reading: pd.DataFrame) -> str:
    """How each record was read, then any reason to doubt its map."""
    rows = pd.concat(rows.sort_values("kind", ascending=False, kind="stable") for _, rows in reading.groupby("dataset"))
    return "\n".join(("Caution: " if row.kind == "caution" else "") + row.note for row in rows.itertuples())


def closing_words(results: Results) -> str:
    summary, maps = results.read_table("summary"), results.read_table("maps")
    lines = ["", "Each score is an estimated lower bound on R. M is the mean over a map.", ""]
    if summary.empty:
        lines.append(f"No map is complete: maps.csv has {maps['R'].count()} scores, and a note on any empty cell.")
    else:
        lines.append(summary.drop(columns="F").to_string(index=False, float_format="{:z.4f}".format))
    failed = maps[maps["note"].str.startswith("failed")]
    for (dataset, estimator, note), rows in failed.groupby(["dataset", "estimator", "note"], sort=False):
        lines.append(f"\nNo score for {len(rows)} cells of {dataset}: {estimator} {note}")
    places = {"Scores": "maps.csv", "Tables": "tables", "Figures": "figures", "Report": "report.html"}
    paths = {label: results.directory.resolve() / name for label, name in places.items()}
    return "\n".join([*lines, "", *(f"{label:8} {path}" for label, path in paths.items() if path.exists())])
