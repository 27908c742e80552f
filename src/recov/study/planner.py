"""Turn settings into tasks. Each task is given only the settings that decide its result."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recov.cells import Cell
from recov.settings.study import Settings
from recov.study import needs
from recov.study.case import Case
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

    def trajectory(self, case: Case) -> Task:
        run = case.study.simulation
        settings = _integration(case) | {"length": run.length, "members": run.members, "start": run.start}
        return self.add("simulate", case.label, settings, extras=case.module, needs=needs.simulation(case.study))

    def blocks(self, case: Case) -> Task:
        study = case.study
        by_system = study.question.aim.NEEDS == "tendency"
        settings = case.about | {"blocks": study.blocks.model_dump(), "asked": study.asked}
        return self.add(
            "blocks",
            case.label,
            settings | case.system if by_system else settings,
            extras=case.module * by_system,
            needs=needs.reading(study),
            trajectory=[self.trajectory(case)],
        )

    def fit(self, rule: str, case: Case, blocks: Task, estimator: str, cells: list[Cell] | None) -> Task:
        """`cells` are those to score; None stands for the whole map."""
        one_cell = "_{}_{}".format(*cells[0]) if cells and len(cells) == 1 else ""
        return self.add(
            rule,
            case.label + one_cell,
            case.about | {"estimator": estimator, "options": case.study.options(estimator), "cells": cells},
            script="fit",
            extras=[f"estimators/{estimator}.py"],
            needs=needs.fit(case.study, estimator, on_gpu=self._on_gpu),
            blocks=[blocks],
        )

    def rewind(self, case: Case, blocks: Task, base: Task, cells: list[Cell]) -> Task:
        """For the cells of one cutoff."""
        study = case.study
        options = study.options("rewind") | {"forcing": case.forcing, "time_step": study.simulation.time_step}
        return self.add(
            "rewind",
            f"{case.label}_{cells[0][1]}",
            case.about | {"estimator": "rewind", "options": options, "cells": cells},
            extras=["estimators/rewind.py"],
            needs=needs.rewind(study),
            blocks=[blocks],
            base=[base],
        )

    def sized_fit(self, study: Settings, record: Task, fit: dict[str, Any]) -> Task:
        """One of `Settings.fits_of_data`. It asks for what the configured, full size would need."""
        name = fit["name"]
        return self.add(
            name,
            record.name,
            _inherited(record) | {"estimator": name, "fit": fit},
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

    def stationarity(self, case: Case) -> Task:
        trajectory = [self.trajectory(case)]
        return self.add("stationarity", case.label, case.about, needs=needs.reading(case.study), trajectory=trajectory)

    def raw_run(self, rule: str, case: Case) -> Task:
        """`decorrelation` or `lyapunov`, which integrate for themselves."""
        own = getattr(case.study.diagnostics, rule)
        required = needs.raw_steps(case.study, own.duration, with_tangents=rule == "lyapunov")
        return self.add(rule, case.label, _integration(case) | own.model_dump(), extras=case.module, needs=required)

    def attribution(self, study: Settings, fit: Task, blocks: Task) -> Task:
        required = needs.fit(study, "triad", on_gpu=False)
        return self.add("attribution", fit.name, _inherited(fit), needs=required, fit=[fit], blocks=[blocks])


def _inherited(task: Task) -> dict[str, Any]:
    return {name: task.settings[name] for name in ("dataset", "F")}


def _integration(case: Case) -> dict[str, Any]:
    run = case.study.simulation
    return case.about | case.system | {"stride": run.stride, "burn_in": run.burn_in, "seed": case.study.seed}
