"""What a script in `workflow/scripts/` runs within: its frozen settings, its lock, its device and its log."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from recov.errors import RecovError
from recov.options import AT, for_data, spelled_by
from recov.runtime import devices
from recov.runtime.locks import locked
from recov.storage import archives, trees
from recov.storage.checkpoints import Checkpoints
from recov.study.fingerprint import source_fingerprint
from recov.study.store import CHECKPOINTS, Needs, read_json, stored_needs, write_json

FORMAT_VERSION = 1


class Job:
    def __init__(self, snakemake: Any, settings: dict[str, Any], needs: Needs) -> None:
        self.settings, self.folder = settings, Path(snakemake.output.record).parent
        self.dataset: str = snakemake.wildcards.get("dataset", "")
        self.outputs: list[str] = [path for path in snakemake.output if not Path(path).is_relative_to(self.folder)]
        """The files with fixed names that it makes."""
        label = f"{snakemake.rule} {self.folder.name}"
        self.monitor = Checkpoints(self.folder / CHECKPOINTS, label=label, seconds=needs.checkpoint_seconds)

    def setting[Kind](self, name: str, kind: type[Kind]) -> Kind:
        return trees.decoded(kind, self.settings[name], {})

    def save_measured(self, path: str, arrays: dict[str, Any]) -> None:
        archives.save(Path(path), {"dataset": self.dataset, **arrays})


def measured(paths: list[str]) -> list[tuple[str, dict[str, Any]]]:
    """What `Job.save_measured` wrote, each with its dataset's label."""
    return [(str(arrays.pop("dataset")), arrays) for arrays in map(archives.load, map(Path, paths))]


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """Run the body as a rule's job, and then write its record."""
    started, settings_file = time.monotonic(), Path(snakemake.input.settings)
    folder, frozen = Path(snakemake.output.record).parent, read_json(settings_file)
    needs = stored_needs(settings_file.parents[1], settings_file.stem)
    os.environ["PJRT_NPROC"] = os.environ["ZARR_THREADING__MAX_WORKERS"] = str(snakemake.threads)
    job = Job(snakemake, frozen["settings"], needs)

    try:
        sys.stderr = _Tee(sys.stderr, Path(snakemake.log[0]))  # type: ignore[assignment]
        # A job orphaned by a killed run may still be at work in this folder.
        with (
            locked(folder / ".lock", wait=True),
            spelled_by(str),
            for_data(job.dataset.partition(AT)[0]),
            devices.claimed(needs.device) as device,
        ):
            for module in frozen["modules"]:
                import_module(module)
            if (
                source_fingerprint(Path(snakemake.scriptdir, frozen["script"]), tuple(frozen["modules"]))
                != frozen["source"]
            ):
                raise RecovError("The source code was edited after this job was planned. Run the workflow again.")
            yield job
            record = {
                archives.FORMAT_KEY: FORMAT_VERSION,
                "key": settings_file.stem,
                "settings": job.settings,
                "inputs": sorted(set(snakemake.input)),
                "outputs": job.outputs,
                "device": device,
                "threads": snakemake.threads,
                "versions": devices.versions(),
                "seconds": round(time.monotonic() - started, 2),
                "resumed_from": job.monitor.resumed_from,
            }
            write_json(Path(snakemake.output.record), record)
    except (RecovError, OSError) as error:
        sys.exit(f"\nError in {folder}: {error}\n")


class _Tee:
    """A stream that also goes to the log, as far as the disk allows."""

    def __init__(self, stream: TextIO, log: Path) -> None:
        self._stream, self._log = stream, log
        log.touch()

    def write(self, text: str) -> int:
        with suppress(OSError), self._log.open("a", encoding="utf-8") as log:
            log.write(text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
