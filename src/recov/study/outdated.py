"""Keep the files with fixed names, such as `maps.csv`, true to the current settings.

Their paths hold no key. So a rule that writes them is current if its record lists the inputs that it has now,
and it depends on a manifest whose age says whether it is.
"""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from recov.study.store import OUTDATED, PUBLISHED, read_json


def is_current(record: Path, inputs: Iterable[str]) -> bool:
    made = read_json(record) if record.exists() else {"inputs": None, "outputs": []}
    return made["inputs"] == sorted(set(inputs)) and all(map(os.path.exists, made["outputs"]))


def write_manifest(path: Path, inputs: list[str]) -> None:
    """A file that is newer than the rule's outputs exactly when those are not current."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake ignores a newer file whose content is the same.
    path.write_text("\n".join([str(time.time_ns()), *inputs, ""]), encoding="utf-8")
    if is_current(path.with_name("record.json"), inputs):
        os.utime(path, (1, 1))


def withdraw_outdated(store: Path, inputs_of: Callable[[str], list[str]]) -> int:
    """Move aside what other settings published, and all that was made from it. Counts the files."""
    records = {path: read_json(path) for path in (store / PUBLISHED).glob("*/record.json")}
    stale = [path for path in records if not is_current(path, inputs_of(path.parent.name))]
    moved = 0
    for path in stale:
        made = {str(path), *records[path]["outputs"]}
        stale += [other for other, record in records.items() if other not in stale and made & set(record["inputs"])]
        for output in filter(Path.exists, map(Path, records[path]["outputs"])):
            if not output.is_relative_to(store):
                aside = store / OUTDATED / output.relative_to(store.parent)
                aside.parent.mkdir(parents=True, exist_ok=True)
                output.replace(aside)
                moved += 1
    for path in stale:
        path.unlink()
    return moved
