"""The files in `results/store` that a run leaves for its jobs, and that a job leaves for later runs."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from recov.storage.atomic import write_text

SETTINGS, PUBLISHED, OUTDATED = "settings", "published", "outdated"
"""Folders of the store that belong to no keyed rule."""
NEEDS = "needs.json"
CHECKPOINTS = "checkpoints"


class Needs(NamedTuple):
    """What a job asks of the machine. None of it enters the key."""

    memory_mb: int = 2000
    minutes: int = 10
    threads: int = 1
    device: str = "cpu"
    gpus: int = 0
    checkpoint_seconds: float = 30


def read_json(path: Path | str) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1))


def stored_needs(store: Path, key: str) -> Needs:
    return Needs(*read_json(store / NEEDS)[key])
