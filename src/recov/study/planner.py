"""Turn settings into tasks. Each task is given only the settings that decide its result."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recov.cells import KINDS, Cell
from recov.settings.study import Settings
from recov.study import needs
from recov.study.fingerprint import digest, source_fingerprint
from recov.study.tasks import PUBLISHED, Needs, Task

MODEST = Needs()


class Planner:
    """Collects tasks. Asking twice for the same one gives the same task."""

    def __init__(self, scripts: Path, *, on_gpu: bool) -> None:
        self._scripts = scripts
        self._on_gpu = on_gpu
        self.tasks: dict[str, Task] = {}

    def add(
        self,
        rule: str,
        name: str,
        settings: dict[str, Any],
        *,
        script: str | None = None,
        extras: Sequence[str] = (),
        needs: Needs = MODEST,
        **inputs: Sequence[Task],
    ) -> Task:
        """`extras` are files of the package that the script uses without importing them."""
        path = self._scripts / f"{script or rule}.py"
        source = source_fingerprint(path, tuple(extras))
        settings = json.loads(json.dumps(settings))
        key = digest([rule, source, settings, {role: [t.key for t in tasks] for role, tasks in inputs.items()}])
        folders = {role: [str(task.folder) for task in tasks] for role, tasks in inputs.items()}
        task = Task(rule, name, key, str(path), list(extras), source, settings, folders, needs)
        return self.tasks.setdefault(task.folder.name, task)

    def publish(self, rule: str, study: Settings, settings: dict[str, Any], **options: Any) -> Task:
        """A task whose outputs have fixed names."""
        return self.add(rule, PUBLISHED, settings | {"dpi": study.figures.dpi}, **options)

    def trajectory(self, study: Settings, forcing: float) -> Task:
        run = study.simulation
        settings = _system(study, forcing) | {"length": run.length, "members": run.members, "start": run.start}
        return self.add("simulate", _label(forcing), settings, needs=needs.simulation(study))

    def blocks(self, study: Settings, forcing: float) -> Task:
        settings = _about(forcing) | {"blocks": study.blocks.model_dump()}
        trajectory = [self.trajectory(study, forcing)]
        return self.add("blocks", _label(forcing), settings, needs=needs.reading(study), trajectory=trajectory)

    def fit(self, rule: str, study: Settings, blocks: Task, estimator: str, cells: list[Cell] | None) -> Task:
        """`cells` are those to score; None stands for the whole map."""
        one_cell = "_{}_{}".format(*cells[0]) if cells and len(cells) == 1 else ""
        return self.add(
            rule,
            blocks.name + one_cell,
            _inherited(blocks) | KINDS | {"estimator": estimator, "options": study.options(estimator), "cells": cells},
            script="fit",
            extras=[f"estimators/{estimator}.py"],
            needs=needs.fit(study, estimator, on_gpu=self._on_gpu),
            blocks=[blocks],
        )

    def sized_fit(self, study: Settings, record: Task, fit: dict[str, Any]) -> Task:
        """One of `Settings.fits_of_data`. It asks for what the configured, full size would need."""
        name = fit["name"]
        return self.add(
            name,
            record.name,
            _inherited(record) | KINDS | {"estimator": name, "fit": fit},
            script="fit_data",
            extras=[f"estimators/{name}.py"],
            needs=needs.fit_of_data(study, name, on_gpu=self._on_gpu),
            record=[record],
        )

    def report(self, study: Settings, published: Sequence[Task], fits: Sequence[Task]) -> Task:
        own = {"study": study.in_effect()}
        return self.publish("report", study, own, extras=["report/page.html"], published=published, fits=fits)

    def rff(self, study: Settings, fit: Task, blocks: Task, cells: list[Cell]) -> Task:
        options = study.diagnostics.rff.model_dump(exclude={"estimators", "rows"}) | {"seed": study.seed}
        own = {"estimator": fit.settings["estimator"], "cells": cells, "rows": study.diagnostics.rff.rows}
        required = needs.rff(study, len(cells), on_gpu=self._on_gpu)
        settings = _inherited(fit) | own | {"options": options}
        return self.add("rff", fit.name, settings, extras=fit.extras, needs=required, fit=[fit], blocks=[blocks])

    def stationarity(self, study: Settings, forcing: float) -> Task:
        about, trajectory = _about(forcing), [self.trajectory(study, forcing)]
        return self.add("stationarity", about["dataset"], about, needs=needs.reading(study), trajectory=trajectory)

    def raw_run(self, rule: str, study: Settings, forcing: float) -> Task:
        """`decorrelation` or `lyapunov`, which integrate for themselves."""
        own = getattr(study.diagnostics, rule)
        required = needs.raw_steps(study, own.duration, study.simulation.sites if rule == "lyapunov" else 1)
        settings = _system(study, forcing) | own.model_dump()
        return self.add(rule, settings["dataset"], settings, needs=required)

    def attribution(self, study: Settings, fit: Task, blocks: Task) -> Task:
        required = needs.fit(study, "triad", on_gpu=False)
        return self.add("attribution", fit.name, _inherited(fit), needs=required, fit=[fit], blocks=[blocks])


def _label(forcing: float) -> str:
    return f"lorenz96_F{forcing!r}".removesuffix(".0")


def _about(forcing: float) -> dict[str, Any]:
    return {"dataset": _label(forcing), "F": forcing}


def _inherited(task: Task) -> dict[str, Any]:
    return {name: task.settings[name] for name in ("dataset", "F")}


def _system(study: Settings, forcing: float) -> dict[str, Any]:
    run = study.simulation
    system = {"sites": run.sites, "forcing": forcing, "time_step": run.time_step}
    return _about(forcing) | {"system": system, "stride": run.stride, "burn_in": run.burn_in, "seed": study.seed}
