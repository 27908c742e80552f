"""The three standardised blocks on disk, so that fits need not transform the trajectory again."""

from pathlib import Path

import numpy as np

from recov.blocks import Blocks, Scaling
from recov.question import Question
from recov.storage import archives, questions

NAME = "blocks.npz"


def save(path: Path, blocks: Blocks) -> None:
    arrays = blocks._asdict()
    archives.save(path, vars(arrays.pop("scaling")) | arrays | questions.as_arrays(blocks.question))


def load(path: Path) -> Blocks:
    arrays = archives.load(path)
    fitting, validation, test = (arrays[name] for name in Blocks._fields[:3])
    question = questions.from_arrays(arrays, test.shape[1])
    return Blocks(
        fitting, validation, test, Scaling(arrays["mean"], arrays["scale"]), float(arrays["memory"]), question
    )


def load_test(path: Path) -> np.ndarray:
    return archives.load(path, ["test"])["test"]


def load_design(path: Path) -> tuple[Question, Scaling]:
    """Without reading the blocks themselves."""
    arrays = archives.load(path, ["question", "mean", "scale"])
    return questions.from_arrays(arrays, len(arrays["mean"])), Scaling(arrays["mean"], arrays["scale"])
