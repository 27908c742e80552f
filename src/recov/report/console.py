"""What a run prints when it ends."""

from recov.storage.results import Results


def closing_words(results: Results) -> str:
    summary, maps = results.read_table("summary"), results.read_table("maps")
    lines = ["", "Each score is an estimated lower bound on R. M is the mean over a map.", ""]
    if summary.empty:
        lines.append(f"No estimator filled a whole map; {maps['R'].count()} scores are in maps.csv.")
    else:
        lines.append(summary.drop(columns="F").to_string(index=False, float_format="{:z.4f}".format))
    failed = maps[maps["note"].str.startswith("failed")]
    for (dataset, estimator, note), rows in failed.groupby(["dataset", "estimator", "note"], sort=False):
        lines.append(f"\nNo score for {len(rows)} cells of {dataset}: {estimator} {note}")
    places = {"Scores": "maps.csv", "Tables": "tables", "Figures": "figures", "Report": "report.html"}
    paths = {label: results.directory.resolve() / name for label, name in places.items()}
    return "\n".join([*lines, "", *(f"{label:8} {path}" for label, path in paths.items() if path.exists())])
