"""Read finished jobs for a table or a figure. Labels come from each job's own record."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from recov.scores import Failure, Scores
from recov.storage import archives, outcomes
from recov.storage.results import Results
from recov.study.job import MEASURED, RECORD, RESULTS, Job
from recov.tables import Dataset


class Fit(NamedTuple):
    dataset: Dataset
    estimator: str
    outcome: Scores | Failure


def results(job: Job) -> Results:
    return Results(RESULTS, job.settings["dpi"])


def record(folder: Path) -> dict[str, Any]:
    return json.loads((folder / RECORD).read_text(encoding="utf-8"))


def dataset(folder: Path) -> Dataset:
    settings = record(folder)["settings"]
    return Dataset(settings["dataset"], settings["F"])


def measured(folders: Sequence[Path]) -> dict[Dataset, dict[str, Any]]:
    """One diagnostic's arrays, by dataset."""
    return {dataset(folder): archives.load(folder / MEASURED) for folder in folders}


def fits(folders: Sequence[Path]) -> list[Fit]:
    """Those that applied."""
    found = {folder: outcomes.load(folder / outcomes.NAME) for folder in set(folders)}
    return [
        Fit(dataset(folder), record(folder)["settings"]["estimator"], outcome)
        for folder in folders
        if (outcome := found[folder])
    ]


def by_dataset(folders: Sequence[Path]) -> dict[Dataset, list[tuple[str, Scores | Failure]]]:
    grouped: dict[Dataset, list[tuple[str, Scores | Failure]]] = {dataset(folder): [] for folder in folders}
    for fit in fits(folders):
        grouped[fit.dataset].append((fit.estimator, fit.outcome))
    return grouped
