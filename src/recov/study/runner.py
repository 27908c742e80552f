"""Run one job from its specification on disk: `python -m recov.study.runner RECORD [OUTPUT...]`."""

import json
import os
import runpy
import sys
import time
from importlib import import_module
from pathlib import Path

from filelock import FileLock

from recov import devices
from recov.errors import RecovError
from recov.storage.archives import FORMAT_KEY
from recov.storage.atomic import write_text
from recov.storage.checkpoints import Checkpoints
from recov.study.fingerprint import source_fingerprint
from recov.study.tasks import CHECKPOINTS, Task

FORMAT_VERSION = 1


def run(task: Task, outputs: list[str]) -> None:
    started = time.monotonic()
    label = f"{task.rule} {task.name}"
    monitor = Checkpoints(task.folder / CHECKPOINTS, label=label, seconds=task.needs.checkpoint_seconds)
    with devices.claimed(task.needs.device) as device:
        main = runpy.run_path(task.script)["main"]
        for extra in task.extras:
            if extra.endswith(".py"):
                import_module("recov." + extra.removesuffix(".py").replace("/", "."))
        if source_fingerprint(Path(task.script), tuple(task.extras)) != task.source:
            raise RecovError("The source code was edited after this job was planned. Run the workflow again.")
        main(task.job, monitor)
    record = {
        FORMAT_KEY: FORMAT_VERSION,
        "key": task.key,
        "settings": task.settings,
        "inputs": task.inputs,
        "outputs": outputs,
        "device": device,
        "threads": int(os.environ.get("PJRT_NPROC", task.needs.threads)),
        "versions": devices.versions(),
        "seconds": round(time.monotonic() - started, 2),
        "resumed_from": monitor.resumed_from,
    }
    write_text(task.record, json.dumps(record, indent=1))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).parent
    try:
        with FileLock(folder / ".lock"):  # a job orphaned by a killed run may still be at work here
            run(Task.load(folder), sys.argv[2:])
    except (RecovError, OSError) as error:
        sys.exit(f"\nError in {folder}: {error}\n")
