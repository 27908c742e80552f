"""List, or with `clear` delete, what the store holds beyond the current study. The workflow runs this."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from recov.storage.atomic import write_text
from recov.study.job import RECORD
from recov.study.publication import OUTDATED
from recov.study.tasks import PUBLISHED, SPECIFICATION, STORE, Task

IN_USE = STORE / "in_use.txt"


def note_in_use(tasks: Iterable[Task]) -> None:
    write_text(IN_USE, "".join(f"{task.folder}\n" for task in tasks))


def main(action: str) -> None:
    in_use = set(map(Path, IN_USE.read_text(encoding="utf-8").splitlines()))
    keyed = [path.parent for path in STORE.glob(f"*/*/{SPECIFICATION}") if path.parts[-3] != PUBLISHED]
    folders = sorted({*keyed, *filter(Path.exists, [OUTDATED])} - in_use)
    total = 0.0
    for folder in folders:
        megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        total += megabytes
        print(f"{megabytes:10.1f} MB  {folder}")
        if action == "clear":
            (folder / RECORD).unlink(missing_ok=True)  # first, so that half a folder never looks finished
            shutil.rmtree(folder)
    done = "Cleared" if action == "clear" else "The target clear_unused would delete"
    print(f"{done} {len(folders)} folders ({total:.1f} MB) that the current config does not use.")


if __name__ == "__main__":
    main(sys.argv[1])
