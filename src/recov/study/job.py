"""What a script in `workflow/scripts/` is told: its settings, and where to read and write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

RESULTS = Path("results")
MEASURED = "measured.npz"
"""Where a diagnostic keeps its arrays."""
RECORD = "record.json"
"""Written last: a job is finished if and only if its folder holds this."""


@dataclass(frozen=True)
class Job:
    settings: dict[str, Any]
    inputs: dict[str, list[Path]]
    """The folders of the jobs that this one reads, by role."""
    folder: Path

    def input(self, role: str) -> Path:
        [folder] = self.inputs[role]
        return folder
