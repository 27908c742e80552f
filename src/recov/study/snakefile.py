"""What the rules ask of a study: its datasets, the paths of their jobs, and each job's resources."""

import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from snakemake.exceptions import IncompleteCheckpointException
from snakemake.io import ancient, local

from recov.errors import RecovError
from recov.options import spelled_by
from recov.runtime import devices
from recov.runtime.locks import locked
from recov.storage import trees
from recov.study import store
from recov.study.fingerprint import digest, source_fingerprint
from recov.study.store import Needs, read_json, write_json


class NamedJob:
    """A rule with its wildcards. Its attributes are the paths of the rule's outputs."""

    def __init__(self, rule: Any, wildcards: dict[str, Any]) -> None:
        self._outputs, self.wildcards = rule.output, wildcards

    def __getattr__(self, output: str) -> str:
        return local(str(getattr(self._outputs, output)).format(**self.wildcards))  # it has any module's prefix


class Study:
    """A cluster job parses the Snakefile again, perhaps after the config was edited. It therefore reads no config,
    but only what the run that submitted it left in the store.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any], root: Path, rules: Any, checkpoints: Any) -> None:
        self._workflow, self._root, self._rules, self._checkpoints = workflow, root, rules, checkpoints
        self._store = Path(workflow.modifier.modify_path("results/store"))
        self._needs: dict[str, Needs] = {}
        self._named: list[NamedJob] = []
        self._published: dict[str, dict[str, Any]] = {}
        self._held, self._started, self._waits = ExitStack(), False, True
        self.environment = str(root / "envs" / f"{'cuda' if config.get('device') == 'gpu' else 'cpu'}.yaml")
        self.datasets: list[Any] = []
        if workflow.is_main_process:
            from recov.pipeline.design import context_of, datasets_of
            from recov.settings.study import resolve
            from recov.study.naming import Naming

            with _refusing():
                self._settings = resolve(config)
                self.datasets = datasets_of(self._settings, self._scorable)
                self._context = context_of(self._settings, self.datasets)
            self.name = Naming(self.job, lambda name: name in rules._rules)
        self.simulated = not any(dataset.data for dataset in self.datasets)

    def job(
        self, rule: str, settings: Any, needs: Needs, modules: Sequence[str] = (), key_is: str = "key", **wildcards: Any
    ) -> NamedJob:
        """Freeze a job's settings under their key, where no later edit of the config can reach them."""
        _ = self._handlers
        proxy = getattr(self._rules, rule)
        script = (self._root / "workflow" / "rules" / proxy.rule.script).resolve()
        frozen = {"script": script.name, "modules": list(modules), "settings": trees.encoded(settings, {})}
        frozen["source"] = source_fingerprint(script, tuple(modules))
        if (key := digest(frozen)) not in self._needs:
            self._needs[key] = needs
            if not (path := self._store / store.SETTINGS / f"{key}.json").exists():
                write_json(path, frozen)
            if self._started:
                write_json(self._store / store.NEEDS, self._needs)
        self._named.append(NamedJob(proxy, wildcards | {key_is: key}))
        return self._named[-1]

    def frozen(self, wildcards: Any) -> dict[str, Any]:
        return read_json(self._store / store.SETTINGS / f"{_key(wildcards)}.json")["settings"]

    def upstream(self, name: str) -> Callable[[Any], Any]:
        """The input that a job's settings name. Its key is part of the job's own, so its age says nothing."""

        def path(wildcards: Any) -> Any:
            named = self.frozen(wildcards).get(name)
            return [] if named is None else ancient(local(named))

        return path

    def published(self, rule: str, **inputs: Any) -> dict[str, Any]:
        """The inputs of a rule whose outputs have fixed names, with its `settings` and its `manifest`."""

        def settings(_: Any) -> str:
            own = {"context": self._context} | ({"config": self._settings.as_config()} if rule == "report" else {})
            return ancient(
                local(f"{self._store / store.SETTINGS / self.job(rule, own, Needs()).wildcards['key']}.json")
            )

        def manifest(_: Any) -> str:
            store.write_manifest(path, self._inputs_of(rule))
            return local(str(path))

        def refusing(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
            return lambda wildcards: _refusing()(function)(wildcards)

        path = self._store / store.PUBLISHED / rule / "manifest"
        self._published[rule] = inputs | {"settings": settings, "manifest": local(str(path))}
        own = inputs | {"settings": settings, "manifest": manifest}
        return {name: refusing(one) if callable(one) else one for name, one in own.items()}

    def in_use(self, _: Any) -> list[str]:
        """The folders of every job that the config asks for."""
        self._waits = False
        for rule in self._published:
            self._inputs_of(rule)
        self._waits = True
        return sorted({str(Path(job.record).parent) for job in self._named})

    def threads(self, wildcards: Any) -> int:
        return self._needs_of(wildcards).threads

    def memory_mb(self, wildcards: Any, attempt: int) -> int:
        return self._needs_of(wildcards).memory_mb * attempt

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return self._needs_of(wildcards).minutes * attempt

    def gpus(self, wildcards: Any) -> int:
        return self._needs_of(wildcards).gpus

    def _needs_of(self, wildcards: Any) -> Needs:
        if not self._workflow.is_main_process:
            return store.stored_needs(self._store, _key(wildcards))
        if _key(wildcards) not in self._needs:
            self.in_use(None)
        if _key(wildcards) not in self._needs:
            sys.exit(f"The job with the key {_key(wildcards)} is not part of the study that this config describes.")
        return self._needs[_key(wildcards)]

    def _inputs_of(self, rule: str) -> list[str]:
        found = [one(None) if callable(one) else one for one in self._published[rule].values()]
        return sorted({str(path) for one in found for path in ([one] if isinstance(one, str) else one)})

    def _scorable(self, dataset: Any) -> list[Any]:
        from recov.storage.intermediates import load_summary

        blocks = self.name.blocks(dataset)
        if not Path(blocks.summary).exists():
            if not self._waits:
                return []
            # Snakemake would not run a checkpoint for a job whose outputs exist, though other settings made them.
            self._workflow.dag.forcefiles.add(NamedJob(self._rules.summarised, blocks.wildcards).flag)
            self._checkpoints.summarised.get(**blocks.wildcards)
        return load_summary(Path(blocks.summary)).cells

    @cached_property
    def _handlers(self) -> None:
        """Snakemake ignores a module's onstart and onsuccess. So once every Snakefile is parsed, and jobs are being
        named, these join any handlers that the main one has.
        """
        starting, succeeding = self._workflow._onstart, self._workflow._onsuccess
        self._workflow.onstart(_refusing()(partial(self._start, starting)))
        self._workflow.onsuccess(partial(self._finish, succeeding))

    def _start(self, then: Callable[[Any], None], log: Any) -> None:
        """Before any job: refuse what cannot work, and move aside what is about to be outdated."""
        if not self._held.enter_context(locked(self._store / ".lock")):
            sys.exit(
                f"Another run is at work in {self._store.parent.resolve()}. Wait for it, or use another --directory."
            )
        jobs = [
            job
            for job in self._workflow.dag.needrun_jobs()
            if self._store in Path(job.output.get("record", "")).parents
        ]
        keys = [_key(job.wildcards) for job in jobs if job.wildcards]
        if any(self._needs[key].device == "gpu" for key in keys) and not self._gpu_within_reach():
            raise devices.no_gpu()

        def inputs_of(rule: str) -> list[str]:
            with suppress(IncompleteCheckpointException, KeyError):
                return self._inputs_of(rule)
            return []

        if jobs and (moved := store.withdraw_outdated(self._store, inputs_of)):
            print(f"Moved {moved} files made with other settings to {self._store / store.OUTDATED}.", file=sys.stderr)
        write_json(self._store / store.NEEDS, self._needs)
        self._started = bool(jobs)
        then(log)

    def _finish(self, then: Callable[[Any], None], log: Any) -> None:
        """After success: drop the checkpoints, and say what was found."""
        for record in {Path(job.record) for job in self._named}:
            if record.exists():
                shutil.rmtree(record.parent / store.CHECKPOINTS, ignore_errors=True)
        if self._started and (self._store / store.PUBLISHED / "map_tables" / "record.json").exists():
            from recov.report.console import closing_words

            print(closing_words(self._store.parent, with_reading=not self.simulated))
        then(log)

    def _gpu_within_reach(self) -> bool:
        if "conda" in map(str, self._workflow.deployment_settings.deployment_method):
            return True  # only the job can tell
        return bool(devices.usable_gpus()) if self._workflow.local_exec else devices.cuda_installed()


def _key(wildcards: Any) -> str:
    return wildcards.get("key") or wildcards.blocks


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        with spelled_by(str):
            yield
    except (RecovError, OSError) as error:
        sys.exit(str(error))
