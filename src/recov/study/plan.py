"""Everything that a study's settings ask for, and which target asks for it."""

from pathlib import Path
from typing import Any, NamedTuple

from recov.cells import Cell
from recov.settings.study import NETWORKS, Settings
from recov.study.planner import Planner
from recov.study.tasks import Task


class MainFit(NamedTuple):
    """A fit that enters the maps."""

    task: Task
    blocks: Task
    forcing: float
    estimator: str
    cells: list[Cell] | None

    def among(self, cells: list[Cell]) -> list[Cell]:
        return [cell for cell in cells if self.cells is None or cell in self.cells]


class Plan:
    def __init__(self, settings: Settings, scripts: Path, *, on_gpu: bool = False) -> None:
        self._settings = settings
        self._planner = Planner(scripts, on_gpu=on_gpu)
        self._checked_cells = settings.cells(settings.diagnostics.cells)
        self._bootstrap = {"bootstrap": settings.bootstrap}
        self._fits = [fit for forcing in settings.forcings for fit in self._main_fits(forcing)]

        maps = self._maps()
        diagnostics = self._diagnostics(maps[0])
        self.targets = {
            "maps": maps,
            "all": [
                *maps,
                *diagnostics,
                self._planner.report(settings, maps + diagnostics, [f.task for f in self._fits]),
            ],
            "robustness": [self._robustness()],
        }
        """The published tasks of each target."""
        self.tasks = self._planner.tasks
        """Every task, by the name of its folder."""

    def _main_fits(self, forcing: float) -> list[MainFit]:
        study, fits = self._settings, []
        blocks = self._planner.blocks(study, forcing)
        for name in study.estimators_of_system():
            for cells in [[cell] for cell in study.cells(study.mlp.cells)] if name == "mlp" else [None]:
                task = self._planner.fit(name, study, blocks, name, cells)
                fits.append(MainFit(task, blocks, forcing, name, cells))
        return fits

    def _maps(self) -> list[Task]:
        study = self._settings
        decorrelation, lyapunov = (
            [self._planner.raw_run(rule, study, forcing) for forcing in study.forcings]
            for rule in ("decorrelation", "lyapunov")
        )
        own = self._bootstrap | {"thresholds": study.onset_thresholds, "sites": study.simulation.sites}
        tables = self._publish("map_tables", own, fits=[fit.task for fit in self._fits])
        dynamics = self._publish("dynamics", {}, decorrelation=decorrelation, lyapunov=lyapunov)
        figures = self._publish("map_figures", {}, extras=["tables/published.csv"], tables=[tables, dynamics])
        return [tables, dynamics, figures]

    def _diagnostics(self, map_tables: Task) -> list[Task]:
        study, planner, cells = self._settings, self._planner, self._checked_cells
        thirds = [planner.stationarity(study, forcing) for forcing in study.forcings]
        checks = [
            planner.rff(study, fit.task, fit.blocks, fit.among(cells))
            for fit in self._of(*study.diagnostics.rff.estimators)
            if fit.among(cells)
        ]
        tolerance = {"tolerance": study.diagnostics.tolerance}
        points, swept = self._sweeps()
        tasks = [
            self._publish("thirds", {}, stationarity=thirds),
            self._publish("rff_tables", tolerance, checks=checks),
            self._publish("saturation", self._bootstrap | {"points": points, "cells": cells}, fits=swept),
            self._challenger(self._bootstrap | tolerance, points, swept),
        ]
        if linear := [fit.task for fit in self._of("linear")]:
            tasks.append(self._publish("linear_baseline", {"cells": cells}, fits=linear, tables=[map_tables]))
        if shares := [planner.attribution(study, fit.task, fit.blocks) for fit in self._of("triad")]:
            tasks.append(self._publish("triads", {}, attribution=shares, tables=[map_tables]))
        return tasks

    def _sweeps(self) -> tuple[list[tuple[str, int]], list[Task]]:
        """What each saturation fit varies and to what value, and the fits. The study's own is one point."""
        study, found = self._settings, {}
        for sweep in study.diagnostics.saturation:
            cells = self._checked_cells[-1:] if sweep.estimator == "mlp" else self._checked_cells
            for main in self._of(sweep.estimator):
                if not main.among(cells) or not (sweep.forcings == "all" or main.forcing in sweep.forcings):
                    continue
                for factor in [1, *sweep.factors]:
                    value, varied = study.swept(sweep, factor)
                    task = main.task
                    if varied != study:
                        blocks = self._planner.blocks(varied, main.forcing)
                        task = self._planner.fit("sweep", varied, blocks, main.estimator, cells)
                    found[main.forcing, main.estimator, sweep.varied, value] = task
        return [point[2:] for point in sorted(found)], [found[point] for point in sorted(found)]

    def _challenger(self, own: dict[str, Any], points: list[tuple[str, int]], swept: list[Task]) -> Task:
        """`equivariant` challenges `mlp`, and is challenged by its own longest fit."""
        contests = []
        for main in self._of("equivariant"):
            contests += [(fit.task, main.task, "equivariant") for fit in self._of("mlp") if fit.forcing == main.forcing]
            longer = [
                (task, f"equivariant at {steps} steps")
                for (varied, steps), task in zip(points, swept, strict=True)
                if (task.settings["F"], task.settings["estimator"], varied) == (main.forcing, "equivariant", "steps")
                and steps > self._settings.equivariant.steps
            ]
            contests += [(main.task, *rival) for rival in longer[-1:]]
        held, rivals, names = ([contest[i] for contest in contests] for i in range(3))
        return self._publish("challenger", own | {"names": names}, held=held, rivals=rivals)

    def _robustness(self) -> Task:
        study, planner = self._settings, self._planner
        run = study.simulation
        finer = {"time_step": run.time_step / 2, "stride": 2 * run.stride, "burn_in": 2 * run.burn_in}
        halved = study.model_copy(update={"simulation": run.model_copy(update=finer)})
        seeds = range(study.seed + 1, study.seed + 1 + study.robustness.extra_seeds)
        reseeded = [study.model_copy(update={"seed": seed}) for seed in seeds]
        fits = []
        for main in self._of(*NETWORKS):
            if main.among(self._checked_cells):
                cases = [*((other, main.blocks) for other in reseeded), (study, planner.blocks(halved, main.forcing))]
                fits += [main.task, *(planner.fit("refit", *case, main.estimator, main.cells) for case in cases)]
        return self._publish("robustness_table", self._bootstrap | {"group": len(seeds) + 2}, fits=fits)

    def _of(self, *estimators: str) -> list[MainFit]:
        return [fit for fit in self._fits if fit.estimator in estimators]

    def _publish(self, rule: str, settings: dict[str, Any], **options: Any) -> Task:
        return self._planner.publish(rule, self._settings, settings, **options)
