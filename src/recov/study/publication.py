"""Keep the files with fixed names, such as `maps.csv`, true to the current settings.

Their paths hold no key, so each rule that writes them depends on a manifest whose age follows the key.
"""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path

from recov.study.job import RECORD, RESULTS
from recov.study.tasks import PUBLISHED, STORE, Task

OUTDATED = STORE / "outdated"


def manifest(task: Task) -> Path:
    """A file that is newer than the task's outputs exactly when other settings or sources made them."""
    path = task.folder / "manifest"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{task.key} {time.time_ns()}\n")  # Snakemake ignores a newer file whose content is the same
    if is_current(task):
        os.utime(path, (1, 1))
    return path


def is_current(task: Task) -> bool:
    return _record(task.record).get("key") == task.key


def withdraw_outdated(tasks: Mapping[str, Task]) -> int:
    """Move aside what other settings published, so that it never stands beside newer results. Counts the files."""
    moved = 0
    for record in (STORE / PUBLISHED).glob(f"*/{RECORD}"):
        task = tasks.get(record.parent.name)
        if task is None or not is_current(task):
            for output in filter(Path.exists, map(Path, _record(record)["outputs"])):
                aside = OUTDATED / output.relative_to(RESULTS)
                aside.parent.mkdir(parents=True, exist_ok=True)
                output.replace(aside)
                moved += 1
            record.unlink()
    return moved


def _record(path: Path) -> dict:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
