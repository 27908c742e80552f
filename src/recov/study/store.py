"""The store: what a run leaves there for its jobs, and what is outdated or unused.

Files with fixed names, such as `maps.csv`, have no key in their path. So a rule that writes them is current if its
record lists the inputs that it has now, and it depends on a manifest whose age says whether it is.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from recov.storage.archives import write_text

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


def write_manifest(path: Path, inputs: list[str]) -> None:
    """A file that is newer than the rule's outputs exactly when those are not current."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake ignores a newer file whose content is the same.
    path.write_text("\n".join([str(time.time_ns()), *inputs, ""]), encoding="utf-8")
    made = read_json(record) if (record := path.with_name("record.json")).exists() else None
    if made and made["inputs"] == inputs and all(map(os.path.exists, made["outputs"])):
        os.utime(path, (1, 1))


def withdraw_outdated(store: Path, inputs_of: Callable[[str], list[str]]) -> int:
    """Move aside what other settings published, and all that was made from it. Counts the files."""
    records = {path: read_json(path) for path in (store / PUBLISHED).glob("*/record.json")}
    stale = [path for path, record in records.items() if record["inputs"] != inputs_of(path.parent.name)]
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


def sweep_unused(store: Path, in_use: Iterable[str], *, clear: bool) -> str:
    """Returns the list, in words."""
    keyed = [path for path in store.glob("*/*/") if path.parent.name not in (OUTDATED, PUBLISHED, SETTINGS)]
    lines, total = [], 0.0
    for folder in sorted({*keyed, *store.glob(f"{OUTDATED}/")} - set(map(Path, in_use))):
        megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        total += megabytes
        lines.append(f"{megabytes:10.1f} MB  {folder}")
        if clear:
            shutil.rmtree(folder.rename(folder.with_name(f"{folder.name}.cleared")))  # half a folder never looks whole
    done = "Cleared" if clear else "The target clear_unused would delete"
    return "\n".join([*lines, f"{done} {len(lines)} folders ({total:.1f} MB) that the current config does not use.\n"])
