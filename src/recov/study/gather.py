"""Read finished jobs for a table or a figure. Labels come from each job's own record."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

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
    return _dataset(record(folder)["settings"])


def measured(folders: Sequence[Path]) -> dict[Dataset, dict[str, Any]]:
    """One diagnostic's arrays, by dataset."""
    return {dataset(folder): archives.load(folder / MEASURED) for folder in folders}


def fits(folders: Sequence[Path]) -> list[Fit]:
    """One for each folder. A fit that did not apply has no cells."""
    found = {}
    for folder in set(folders):
        settings, outcome = record(folder)["settings"], outcomes.load(folder / outcomes.NAME)
        found[folder] = Fit(_dataset(settings), settings["estimator"], outcome or Failure(np.empty((0, 2), int), ""))
    return [found[folder] for folder in folders]


def by_dataset(folders: Sequence[Path]) -> dict[Dataset, list[tuple[str, Scores | Failure]]]:
    grouped: dict[Dataset, list[tuple[str, Scores | Failure]]] = {}
    for fit in fits(folders):
        grouped.setdefault(fit.dataset, []).append((fit.estimator, fit.outcome))
    return grouped


def _dataset(settings: dict[str, Any]) -> Dataset:
    return Dataset(settings["dataset"], settings["F"])
