"""The three standardised blocks on disk, so that fits need not transform the trajectory again."""

from pathlib import Path

import numpy as np

from recov.blocks import Blocks, Scaling
from recov.storage import archives

NAME = "blocks.npz"


def save(path: Path, blocks: Blocks) -> None:
    arrays = blocks._asdict()
    archives.save(path, vars(arrays.pop("scaling")) | arrays)


def load(path: Path) -> Blocks:
    arrays = archives.load(path)
    scaling = Scaling(arrays.pop("mean"), arrays.pop("scale"))
    return Blocks(scaling=scaling, memory=float(arrays.pop("memory")), **arrays)


def load_test(path: Path) -> np.ndarray:
    return archives.load(path, ["test"])["test"]
