"""Everything that a study's settings ask for, and which target asks for it."""

from pathlib import Path
from typing import Any, NamedTuple

from recov.cells import Cell
from recov.question import Question
from recov.settings.study import NETWORKS, Settings
from recov.settings.systems import TwoScale
from recov.study.case import Case, cases_of
from recov.study.planner import Planner
from recov.study.tasks import Task
from recov.suitability import network_for

PAPERS_QUESTION = Question(40)


class MainFit(NamedTuple):
    """A fit that enters the maps."""

    task: Task
    blocks: Task
    case: Case
    estimator: str
    cells: list[Cell] | None

    def among(self, cells: list[Cell]) -> list[Cell]:
        return [cell for cell in cells if self.cells is None or cell in self.cells]


class Plan:
    def __init__(self, settings: Settings, scripts: Path, *, on_gpu: bool = False) -> None:
        self._settings = settings
        self._planner = Planner(scripts, on_gpu=on_gpu)
        self._cases = cases_of(settings)
        self._checked = {case.label: case.study.cells(case.study.diagnostics.cells) for case in self._cases}
        self._bootstrap = {"bootstrap": settings.bootstrap}
        self._blocks = {case.label: self._planner.blocks(case) for case in self._cases}
        self._fits = [fit for case in self._cases for fit in self._main_fits(case)]

        maps = self._maps()
        diagnostics = self._diagnostics(maps[0])
        report = self._planner.report(settings, maps + diagnostics, [fit.task for fit in self._fits])
        self.targets = {"maps": maps, "all": [*maps, *diagnostics, report], "robustness": [self._robustness()]}
        """The published tasks of each target."""
        self.tasks = self._planner.tasks
        """Every task, by the name of its folder."""

    def _main_fits(self, case: Case) -> list[MainFit]:
        study, blocks, fits = case.study, self._blocks[case.label], []
        names = study.estimators_of_system()
        for name in (name for name in names if name != "rewind"):
            for cells in [[cell] for cell in study.cells(study.mlp.cells)] if name == "mlp" else [None]:
                fits.append(MainFit(self._planner.fit(name, case, blocks, name, cells), blocks, case, name, cells))
        if "rewind" in names:
            [base] = [fit.task for fit in fits if fit.estimator == "equivariant"]
            for k_cut in study.question.cutoffs[-study.rewind.cutoffs :]:
                cells = study.question.cells([k_cut])
                fits.append(MainFit(self._planner.rewind(case, blocks, base, cells), blocks, case, "rewind", cells))
        return fits

    def _maps(self) -> list[Task]:
        decorrelation, lyapunov = (
            [self._planner.raw_run(rule, case) for case in self._cases] for rule in ("decorrelation", "lyapunov")
        )
        own = self._bootstrap | {"thresholds": self._settings.onset_thresholds}
        fits, blocks = [fit.task for fit in self._fits], list(self._blocks.values())
        tables = self._publish("map_tables", own, fits=fits, blocks=blocks)
        dynamics = self._publish("dynamics", {}, decorrelation=decorrelation, lyapunov=lyapunov)
        comparable = [
            case.label
            for case in self._cases
            if (case.study.system, case.study.question) == ("lorenz96", PAPERS_QUESTION)
        ]
        figures = self._publish(
            "map_figures", {"comparable": comparable}, extras=["tables/published.csv"], tables=[tables, dynamics]
        )
        return [tables, dynamics, figures]

    def _diagnostics(self, map_tables: Task) -> list[Task]:
        planner, cells = self._planner, {"cells": self._checked}
        thirds = [planner.stationarity(case) for case in self._cases]
        checks = [
            planner.rff(fit.case.study, fit.task, fit.blocks, self._checked_of(fit))
            for fit in self._fits
            if fit.estimator in fit.case.study.diagnostics.rff.estimators and self._checked_of(fit)
        ]
        tolerance = {"tolerance": self._settings.diagnostics.tolerance}
        points, swept = self._sweeps()
        tasks = [
            self._publish("thirds", {}, stationarity=thirds),
            self._publish("rff_tables", tolerance, checks=checks),
            self._publish("saturation", self._bootstrap | {"points": points} | cells, fits=swept),
            self._challenger(self._bootstrap | tolerance, points, swept),
        ]
        if linear := [fit.task for fit in self._of("linear")]:
            tasks.append(self._publish("linear_baseline", cells, fits=linear, tables=[map_tables]))
        if shares := [planner.attribution(fit.case.study, fit.task, fit.blocks) for fit in self._of("triad")]:
            tasks.append(self._publish("triads", {}, attribution=shares, tables=[map_tables]))
        if closures := [
            c for c in self._cases if (c.study.observation, c.study.target) == ("fourier_truncation", "given")
        ]:
            own = self._bootstrap | {"with_wilks": list(map(_is_wilks_system, closures))}
            blocks = [self._blocks[case.label] for case in closures]
            tasks.append(self._publish("quartic", own, blocks=blocks, tables=[map_tables]))
        return tasks

    def _sweeps(self) -> tuple[list[tuple[str, int]], list[Task]]:
        """What each saturation fit varies and to what value, and the fits. The study's own is one point."""
        found = {}
        for main in self._of(*NETWORKS):
            case, study = main.case, main.case.study
            cells = self._checked[case.label][-1:] if main.estimator == "mlp" else self._checked[case.label]
            for sweep in study.diagnostics.saturation if main.among(cells) else ():
                if sweep.estimator != main.estimator or not (sweep.forcings == "all" or case.forcing in sweep.forcings):
                    continue
                for factor in [1, *sweep.factors]:
                    value, varied = study.swept(sweep, factor)
                    task, other = main.task, case._replace(study=varied)
                    if varied != study:
                        task = self._planner.fit("sweep", other, self._planner.blocks(other), main.estimator, cells)
                    found[list(self._checked).index(case.label), main.estimator, sweep.varied, value] = task
        return [point[2:] for point in sorted(found)], [found[point] for point in sorted(found)]

    def _challenger(self, own: dict[str, Any], points: list[tuple[str, int]], swept: list[Task]) -> Task:
        """The map's network challenges `mlp`, and is challenged by its own longest fit and by `rewind`."""
        contests = []
        for main in self._of("equivariant", "dense"):
            name, label = main.estimator, main.case.label
            if name != network_for(main.case.study.question):
                continue
            contests += [(fit.task, main.task, name) for fit in self._of("mlp") if fit.case.label == label]
            longer = [
                (task, f"{name} at {steps} steps")
                for (varied, steps), task in zip(points, swept, strict=True)
                if (task.settings["dataset"], task.settings["estimator"], varied) == (label, name, "steps")
                and steps > getattr(main.case.study, name).steps
            ]
            contests += [(main.task, *rival) for rival in longer[-1:]]
            contests += [(main.task, fit.task, "rewind") for fit in self._of("rewind") if fit.case.label == label]
        held, rivals, names = ([contest[i] for contest in contests] for i in range(3))
        return self._publish("challenger", own | {"names": names}, held=held, rivals=rivals)

    def _robustness(self) -> Task:
        extra, planner, fits = self._settings.robustness.extra_seeds, self._planner, []
        for main in filter(self._checked_of, self._of(*NETWORKS)):
            case, study, run = main.case, main.case.study, main.case.study.simulation
            finer = {"time_step": run.time_step / 2, "stride": 2 * run.stride, "burn_in": 2 * run.burn_in}
            halved = case._replace(study=study.model_copy(update={"simulation": run.model_copy(update=finer)}))
            reseeded = [
                case._replace(study=study.model_copy(update={"seed": study.seed + i + 1})) for i in range(extra)
            ]
            variants = [*((other, main.blocks) for other in reseeded), (case, planner.blocks(halved))]
            fits += [main.task, *(planner.fit("refit", *variant, main.estimator, main.cells) for variant in variants)]
        return self._publish("robustness_table", self._bootstrap | {"group": extra + 2}, fits=fits)

    def _of(self, *estimators: str) -> list[MainFit]:
        return [fit for fit in self._fits if fit.estimator in estimators]

    def _checked_of(self, fit: MainFit) -> list[Cell]:
        return fit.among(self._checked[fit.case.label])

    def _publish(self, rule: str, settings: dict[str, Any], **options: Any) -> Task:
        return self._planner.publish(rule, self._settings, settings, **options)


def _is_wilks_system(case: Case) -> bool:
    """Those are the two-scale system's defaults."""
    own, usual = case.study.system_keywords(case.forcing), TwoScale()
    return own["name"] == "two_scale" and own == own | usual.model_dump() | {"sites": usual.sites()}
