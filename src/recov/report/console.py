"""What a run prints when it ends."""

from pathlib import Path

from recov.outputs.context import read_table, table_path


def closing_words(folder: Path, *, with_reading: bool) -> str:
    """How the data was read, any reason to doubt its map, the maps' summaries, and where the results are."""
    summary, maps, reading = (read_table(table_path(folder, name)) for name in ("summary", "maps", "reading"))
    lines: list[str] = []
    for label, rows in reading.groupby("dataset", sort=False):
        own = list(rows.loc[rows["kind"] != "caution", "note"]) if with_reading else []
        own += [f"Caution: {note}" for note in rows.loc[rows["kind"] == "caution", "note"]]
        lines += [f"\n{label}:", *own] if own and reading["dataset"].nunique() > 1 else own
    lines += ["", "Each score is an estimated lower bound on R. M is the mean over a map.", ""]
    if summary.empty:
        lines.append(f"No map is complete: maps.csv has {maps['R'].count()} scores, and a note on any empty cell.")
    else:
        lines.append(summary.drop(columns="F").to_string(index=False, float_format="{:z.4f}".format))
    failed = maps[maps["note"].str.startswith("failed")]
    for (dataset, estimator, note), rows in failed.groupby(["dataset", "estimator", "note"], sort=False):
        lines.append(f"\nNo score for {len(rows)} cells of {dataset}: {estimator} {note}")
    places = {"Scores": "maps.csv", "Tables": "tables", "Figures": "figures", "Report": "report.html"}
    paths = {label: folder.resolve() / name for label, name in places.items()}
    return "\n".join([*lines, "", *(f"{label:8} {path}" for label, path in paths.items() if path.exists())])
