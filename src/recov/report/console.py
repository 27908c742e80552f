"""What a run prints when it ends."""

from pathlib import Path

from recov.outputs.context import best_rows, read_table, table_path
from recov.report.meaning import notices

MOST_ROWS = 40


def closing_words(folder: Path, *, with_reading: bool) -> str:
    """How the data was read, any reason to doubt its map, the maps' summaries, and where the results are."""
    summary, maps, reading = (read_table(table_path(folder, name)) for name in ("summary", "maps", "reading"))
    lines: list[str] = []
    several, reading = maps["dataset"].nunique() > 1, reading.assign(title=reading["dataset"])
    for kind in ("anomalies", "reading", "caution") if with_reading else ("caution",):
        rows = reading[reading["kind"] == kind]
        for title, note in zip(rows["title"], rows["note"], strict=True) if kind == "reading" else notices(rows, kind):
            words = f"Caution: {note}" if kind == "caution" else note
            lines.append(f"{title}: {words}" if several else words)
    lines += ["", "Each score is an estimated lower bound on R. M is the mean over a map.", ""]
    if summary.empty:
        lines.append(f"No map is complete: maps.csv has {maps['R'].count()} scores, and a note on any empty cell.")
    else:
        shown = (summary if len(summary) <= MOST_ROWS else best_rows(summary)).loc[:, :"variable"].drop(columns="F")
        if shown["variable"].nunique() == 1:
            shown = shown.drop(columns="variable")
        lines.append(shown.to_string(index=False, float_format="{:z.4f}".format))
        if absent := maps["dataset"].nunique() - summary["dataset"].nunique():
            lines.append(f"\n{absent} more have no complete map. The notes in maps.csv say why.")
    if maps["bounded"].any():
        lines.append("\nEdges correlate modes, and linear finds that part. What best adds to it is nonlinear.")
    failed = maps[maps["note"].str.startswith("failed")]
    for (dataset, estimator, note), rows in failed.groupby(["dataset", "estimator", "note"], sort=False):
        lines.append(f"\nNo score for {len(rows)} cells of {dataset}: {estimator} {note}")
    places = {"Scores": "maps.csv", "Tables": "tables", "Figures": "figures", "Report": "report.html"}
    paths = {label: folder.resolve() / name for label, name in places.items()}
    return "\n".join([*lines, "", *(f"{label:8} {path}" for label, path in paths.items() if path.exists())])
