"""Summaries, blocks and scores on disk."""

import json
from dataclasses import asdict
from pathlib import Path

from recov.sampling.blocks import Blocks
from recov.sampling.summary import DataSummary
from recov.scoring import NOT_APPLICABLE, Failure, Fit, Scores
from recov.storage import archives, trees
from recov.storage.old_columns import old_blocks


def save_summary(path: Path, summary: DataSummary) -> None:
    archives.save(path, {"survey": json.dumps(asdict(summary))})


def load_summary(path: Path) -> DataSummary:
    return DataSummary(**json.loads(str(archives.load(path)["survey"])))


def load_blocks(path: Path) -> Blocks | None:
    """As `trees.save` wrote them. There are none if no cell can be scored."""
    arrays = archives.load(path)
    return (
        trees.decoded(Blocks, trees.structure_of(arrays), arrays) if trees.STRUCTURE in arrays else old_blocks(arrays)
    )


def save_fit(path: Path, fit: Fit) -> None:
    about = {name: value for name, value in fit._asdict().items() if name != "outcome"}
    archives.save(path, {"about": json.dumps(about), **fit.outcome._asdict()})


def load_fit(path: Path) -> Fit:
    """Before format 3, a file held the outcome alone."""
    arrays, outcome = archives.load(path), NOT_APPLICABLE
    about = json.loads(str(arrays["about"])) if "about" in arrays else {"dataset": "", "estimator": "", "sizes": {}}
    if "error" in arrays:
        return Fit(outcome=Scores(*(arrays[name] for name in Scores._fields)), **about)
    if "reason" in arrays:
        outcome = Failure(arrays["cells"], str(arrays["reason"]))
    return Fit(outcome=outcome, **about)
