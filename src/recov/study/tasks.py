"""A planned job, named by a hash of everything that decides its result."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from recov.storage.atomic import write_text
from recov.study.job import RECORD, RESULTS, Job

STORE = RESULTS / "store"
SPECIFICATION = "job.json"
CHECKPOINTS = "checkpoints"
PUBLISHED = "published"
"""The name of a task whose outputs have fixed names. Its folder is fixed too, and holds only its record."""


class Needs(NamedTuple):
    """What a job asks of the machine. None of it enters the key."""

    memory_mb: int = 2000
    minutes: int = 10
    threads: int = 1
    device: str = "cpu"
    checkpoint_seconds: float = 30


@dataclass(frozen=True)
class Task:
    rule: str
    name: str
    key: str
    script: str
    extras: list[str]
    source: str
    settings: dict[str, Any]
    inputs: dict[str, list[str]]
    """The folders of the tasks that this one reads, by role."""
    needs: Needs

    @property
    def folder(self) -> Path:
        if self.name == PUBLISHED:
            return STORE / PUBLISHED / self.rule
        return STORE / self.rule / f"{self.name}-{self.key}"

    @property
    def record(self) -> Path:
        return self.folder / RECORD

    @property
    def job(self) -> Job:
        inputs = {role: [Path(folder) for folder in folders] for role, folders in self.inputs.items()}
        return Job(self.settings, inputs, self.folder)

    def save(self) -> None:
        """Fix the job's settings on disk, where no later edit of the config can reach them."""
        write_text(self.folder / SPECIFICATION, json.dumps(asdict(self), indent=1))

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = json.loads((folder / SPECIFICATION).read_text(encoding="utf-8"))
        return cls(**fields | {"needs": Needs(*fields["needs"])})
