"""What became of a fit: its per-block error sums, or why it failed."""

from pathlib import Path

from recov.scores import Failure, Scores
from recov.storage import archives

NAME = "scores.npz"


def save(path: Path, outcome: Scores | Failure | None) -> None:
    """None stands for a fit that did not apply."""
    archives.save(path, outcome._asdict() if outcome else {})


def load(path: Path) -> Scores | Failure | None:
    arrays = archives.load(path)
    if "cells" not in arrays:
        return None
    if "reason" in arrays:
        return Failure(arrays["cells"], str(arrays["reason"]))
    return Scores(*(arrays[name] for name in Scores._fields))
