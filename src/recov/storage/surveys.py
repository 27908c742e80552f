"""The survey of a user's record on disk, beside its blocks if it has any."""

import json
from dataclasses import asdict
from pathlib import Path

from recov.blocks import Blocks
from recov.storage import archives, blocks
from recov.survey import Survey

NAME = "survey.npz"


def save(folder: Path, survey: Survey, data: Blocks | None) -> None:
    if data is not None:
        blocks.save(folder / blocks.NAME, data)
    archives.save(folder / NAME, {"survey": json.dumps(asdict(survey))})


def load(folder: Path) -> Survey:
    return Survey(**json.loads(str(archives.load(folder / NAME)["survey"])))


def load_blocks(folder: Path, survey: Survey) -> Blocks | None:
    return blocks.load(folder / blocks.NAME) if survey.cells() else None
