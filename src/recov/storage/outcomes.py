"""What became of a fit: its per-block error sums, or why it failed."""

from pathlib import Path

from recov.cells import KINDS
from recov.scores import Failure, Scores
from recov.storage import archives

NAME = "scores.npz"


def save(path: Path, outcome: Scores | Failure) -> None:
    archives.save(path, KINDS | outcome._asdict())


def load(path: Path) -> Scores | Failure:
    arrays = archives.load(path)
    if "reason" in arrays:
        return Failure(arrays["cells"], str(arrays["reason"]))
    return Scores(*(arrays[name] for name in Scores._fields))
