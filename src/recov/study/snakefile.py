"""What the Snakefile asks of a study. Rules give the shape of the workflow; the plan gives its jobs."""

import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from snakemake.io import ancient, report

from recov import devices
from recov.errors import RecovError
from recov.settings.reading import resolve
from recov.storage.results import Results
from recov.study import publication, unused
from recov.study.data_plan import DataPlan
from recov.study.job import RECORD, RESULTS
from recov.study.plan import Plan
from recov.study.tasks import CHECKPOINTS, PUBLISHED, STORE, Task


class Study:
    """A cluster job parses the Snakefile again, perhaps after the config was edited. It therefore plans
    nothing, and reads its task from the store.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._root = Path(workflow.basedir)
        self._started: list[Task] = []
        self._tasks: dict[str, Task] = {}
        self.environment = str(self._root / "envs" / f"{'cuda' if config.get('device') == 'gpu' else 'cpu'}.yaml")
        if workflow.is_main_process:
            try:
                self._settings = resolve(config)
                kind = DataPlan if self._settings.data else Plan
                self._plan = kind(self._settings, self._root / "workflow" / "scripts", on_gpu=self._wants_gpu)
            except (RecovError, OSError) as error:
                sys.exit(str(error))
            self._tasks = self._plan.tasks
            self._manifests = {t.rule: publication.manifest(t) for t in self._tasks.values() if t.name == PUBLISHED}

    def python(self, wildcards: Any, threads: int) -> str:
        """The command that starts Python for a job, held to its threads."""
        by_conda = "conda" in map(str, self._workflow.deployment_settings.deployment_method)
        source = shlex.quote(str(self._root / "src"))
        limits = f"PJRT_NPROC={threads} ZARR_THREADING__MAX_WORKERS={threads}"
        python = "python" if by_conda else shlex.quote(sys.executable)
        return f"{limits} PYTHONPATH={source}${{PYTHONPATH:+:$PYTHONPATH}} {python} -P"

    def inputs(self, wildcards: Any) -> list[str]:
        """An input's key is part of the job's own, so its age says nothing."""
        return [ancient(record) for record in _records(self._task(wildcards))]

    def threads(self, wildcards: Any) -> int:
        return self._task(wildcards).needs.threads

    def memory_mb(self, wildcards: Any, attempt: int) -> int:
        return self._task(wildcards).needs.memory_mb * attempt

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return self._task(wildcards).needs.minutes * attempt

    def gpus(self, wildcards: Any) -> int:
        return int(self._task(wildcards).needs.device != "cpu" and self._wants_gpu)

    def inputs_of(self, rule: str) -> Callable[[Any], list[str]]:
        """For a rule whose outputs have fixed names."""

        def inputs(_: Any) -> list[str]:
            if rule not in self._tasks:
                sys.exit(f"The rule {rule} does not apply to the estimators and the data of this config.")
            return [str(self._manifests[rule]), *_records(self._tasks[rule])]

        return inputs

    def target(self, name: str) -> Callable[[Any], list[str]]:
        def outputs(_: Any) -> list[str]:
            if name not in self._plan.targets:
                sys.exit(f"The target {name} needs a simulated system, and this config names data files.")
            return [
                str(path) for task in self._plan.targets[name] for path in self._workflow.get_rule(task.rule).output
            ]

        return outputs

    def start(self) -> None:
        """Before any job: refuse what cannot work, and fix each job's settings on disk."""
        self._lock = FileLock(STORE / ".lock")
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            sys.exit(f"Another run is at work in {RESULTS.resolve()}. Wait for it, or use another --directory.")
        folders = {Path(job.output[0]).parent.name for job in self._workflow.dag.needrun_jobs() if job.output}
        self._started = [task for name, task in self._tasks.items() if name in folders]
        if any(task.needs.device == "gpu" for task in self._started) and not self._gpu_within_reach():
            sys.exit(devices.NO_GPU)
        if self._started and (moved := publication.withdraw_outdated(self._tasks)):
            print(f"Moved {moved} files made with other settings to {publication.OUTDATED}.", file=sys.stderr)
        for task in self._started:
            task.save()
        unused.note_in_use(self._tasks.values())

    def finish(self) -> None:
        """After success: drop the checkpoints, and say what was found."""
        for task in self._tasks.values():
            if task.record.exists():
                shutil.rmtree(task.folder / CHECKPOINTS, ignore_errors=True)
        if self._started and publication.is_current(self._tasks["map_tables"]):
            from recov.report.console import closing_words, reading_words

            results = Results(RESULTS)
            if results.table_path("reading").exists():
                print(reading_words(results.read_table("reading")))
            print(closing_words(results))

    def _task(self, wildcards: Any) -> Task:
        if wildcards.job in self._tasks:
            return self._tasks[wildcards.job]
        if self._workflow.is_main_process:
            sys.exit(f"The job {wildcards.job} is not part of the study that this config describes.")
        return Task.load(next(STORE.glob(f"*/{wildcards.job}")))

    @cached_property
    def _wants_gpu(self) -> bool:
        if not self._workflow.is_main_process:
            return False
        if self._settings.device == "auto":
            return devices.cuda_installed() and devices.cluster_has_gpus()
        return self._settings.device == "gpu"

    def _gpu_within_reach(self) -> bool:
        if "conda" in map(str, self._workflow.deployment_settings.deployment_method):
            return True  # only the job can tell
        return bool(devices.usable_gpus()) if self._workflow.local_exec else devices.cuda_installed()


def published(rule: str, *, tables: str = "", figures: str = "", others: str = "") -> list[str]:
    """A rule's record, then its space-separated tables, figures and other files, marked for `--report`."""
    results = Results(RESULTS)
    shown = [(results.table_path(name), "Tables") for name in tables.split()]
    shown += [(results.figure_path(name), "Figures") for name in figures.split()]
    shown += [(RESULTS / name, "Study") for name in others.split()]
    return [
        str(STORE / PUBLISHED / rule / RECORD),
        *(report(str(path), category=category, labels={"name": path.stem}) for path, category in shown),
        *(str(results.figure_path(name, "pdf")) for name in figures.split()),
    ]


def _records(task: Task) -> list[str]:
    return list(dict.fromkeys(f"{folder}/{RECORD}" for folders in task.inputs.values() for folder in folders))
