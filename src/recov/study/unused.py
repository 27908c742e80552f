"""List or delete what the store holds beyond the current study."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from recov.study.store import OUTDATED, PUBLISHED, SETTINGS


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
