"""A study's datasets, and the fits and checks that each one gets."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from recov.diagnostics.rff.cells import RffRequest
from recov.errors import InputError
from recov.estimators import estimator_type
from recov.options import AT, for_data
from recov.outputs.context import About, Context
from recov.pipeline.fitting import FitRequest
from recov.scoring import Bootstrap
from recov.settings.data import Data
from recov.settings.declared import system_name
from recov.settings.sections import Sweep
from recov.settings.study import Settings
from recov.snapshots import Position, from_the_middle, most_values_kept
from recov.systems import CUSTOM, Ensemble, SystemSpec
from recov.systems.custom import checksum_of
from recov.systems.two_scale import TwoScale
from recov.tasks.cells import Cell, CellChoice, chosen_cells

JOB_LAYOUT = {"cells", "cutoffs"}
"""An estimator's settings that say which jobs it has. They change no job's result."""


@dataclass(frozen=True)
class Dataset:
    label: str
    forcing: float | None
    settings: Settings
    scorable: Callable[[Self], list[Cell]]
    """The cells of a dataset whose sizes follow its data. They are known only once it is summarised."""
    position: Position | None = None
    is_checked: bool = True
    """Whether it gets the diagnostics."""

    @property
    def data(self) -> Data | None:
        return self.settings.data.get(self.label.partition(AT)[0])

    @property
    def ensemble(self) -> Ensemble | None:
        study, run = self.settings, self.settings.simulation
        if self.data:
            return None
        name, keywords = system_name(study.system), study.system_parameters
        if name == CUSTOM:
            keywords = {"function": study.system, "parameters": keywords, "checksum": checksum_of(study.system)}
        elif self.forcing is not None:
            keywords["forcing"] = self.forcing
        system = SystemSpec(name, {"sites": run.sites, "time_step": run.time_step, **keywords})
        grid, length = study.outline.grid, run.length
        if not study.sizes:
            length = max(1, min(length, most_values_kept(grid.shape) // (run.members * grid.size)))
        return Ensemble(system, run.start, run.members, length, run.stride, run.burn_in, study.seed)

    def cells(self) -> list[Cell]:
        return self._all_cells if self.settings.sizes else self.scorable(self)

    @cached_property
    def _all_cells(self) -> list[Cell]:
        return self.settings.task.cells()

    @cached_property
    def checked(self) -> CellChoice:
        """The cells that the diagnostics look at."""
        choice = self.settings.diagnostics.cells
        return chosen_cells(choice, self.cells()) if self.settings.sizes else choice

    @property
    def has_quartic(self) -> bool:
        """Whether a given target can be set beside a quartic in the local value."""
        question = self.settings.question
        return self.is_checked and question.observation_type.IS_FIELD and question.target_type.NEEDS == "given"

    def fits(self, estimator: str | None = None) -> list[FitRequest]:
        """Those that enter the map."""
        study, sized, requests = self.settings, self.settings.sizes is None, []
        for name in study.estimator_names:
            if estimator in (None, name):
                own = dict(getattr(study, name))
                options = {key: value for key, value in own.items() if key not in JOB_LAYOUT}
                request = FitRequest(name, options, study.seed, "all", sized, sized and study.estimators == "auto")
                requests += [request._replace(cells=cells) for cells in estimator_type(name)(**own).jobs(self.cells)]
        return requests

    def rff_checks(self) -> list[tuple[FitRequest, RffRequest]]:
        rff = self.settings.diagnostics.rff
        options = rff.model_dump(exclude={"estimators", "rows"}) | {"seed": self.settings.seed}
        fits = [(fit, self._checked_of(fit)) for name in rff.estimators for fit in self.fits(name)]
        return [(fit, RffRequest(cells, rff.rows, options)) for fit, cells in fits if cells and self.is_checked]

    def sweeps(self) -> Iterator[tuple[Self, FitRequest]]:
        """The other points of the saturation curves. A fit of one cell is swept if that is the last one checked."""
        for sweep in self.settings.diagnostics.saturation if self.is_checked else ():
            if sweep.forcings == "all" or self.forcing in sweep.forcings:
                for fit in self.fits(sweep.estimator):
                    if fit.cells == "all":
                        yield from self._swept(fit._replace(cells=self.checked), sweep)
                    elif fit.cells == chosen_cells(self.checked, self.cells())[-1:]:
                        yield from self._swept(fit, sweep)

    def refits(self) -> Iterator[tuple[Self, FitRequest]]:
        """Each network with other seeds and, for a system, with half the time step."""
        run = self.settings.simulation
        finer = {"time_step": run.time_step / 2, "stride": 2 * run.stride, "burn_in": 2 * run.burn_in}
        for fit in self.fits() if self.is_checked else ():
            if estimator_type(fit.estimator).IS_NETWORK and self._checked_of(fit):
                for extra in range(1, self.settings.robustness.extra_seeds + 1):
                    yield self, fit._replace(seed=fit.seed + extra, varied="seed")
                if not self.data:
                    yield self._changed("simulation", finer), fit._replace(varied="time_step")

    def _swept(self, fit: FitRequest, sweep: Sweep) -> Iterator[tuple[Self, FitRequest]]:
        fit = fit._replace(varied=sweep.varied)
        for factor in (factor for factor in sweep.factors if factor != 1):
            if sweep.varied != "snapshots":
                value = max(1, round(factor * fit.options[sweep.varied]))
                yield self, fit._replace(options=fit.options | {sweep.varied: value})
            elif factor < 1:
                yield self, fit._replace(fitting_share=factor)
            elif sizes := self.settings.sizes:  # or there are no more snapshots to be had
                yield self._changed("blocks", {"fitting": round(factor * sizes.fitting)}), fit

    def _checked_of(self, fit: FitRequest) -> CellChoice:
        if isinstance(fit.cells, str):
            return self.checked
        return chosen_cells(fit.cells, chosen_cells(self.checked, self.cells()))

    def _changed(self, section: str, changes: dict[str, Any]) -> Self:
        changed = getattr(self.settings, section).model_copy(update=changes)
        return replace(self, settings=self.settings.model_copy(update={section: changed}))


def datasets_of(settings: Settings, scorable: Callable[[Dataset], list[Cell]]) -> list[Dataset]:
    if settings.data:
        whole = [Dataset(label, None, settings, scorable) for label in sorted(settings.data)]
        return [one for dataset in whole for one in _by_position(dataset)]
    datasets = []
    for case, study in (settings.cases or {"": settings}).items():
        for forcing in (forcings := study.system_forcings):
            label = case or study.system_label
            if forcing is not None and (not case or len(forcings) > 1):
                label = f"{label}_F{forcing!r}".removesuffix(".0")
            datasets.append(Dataset(label, forcing, study, scorable))
    if len({dataset.label for dataset in datasets}) < len(datasets):
        raise InputError("cases: two datasets would have the same label")
    return datasets


def _by_position(dataset: Dataset) -> list[Dataset]:
    """One for each position, if a map is wanted at each. Only one, near the middle, gets the diagnostics."""
    if not dataset.data or not dataset.data.by:
        return [dataset]
    from recov.reading.sources import positions_in

    with for_data(dataset.label):
        positions = positions_in(**dict(dataset.data))
    names = [re.sub(r"[^\w.=-]+", "_", f"{one.axis}={one.value}")[:60] for one in positions]
    checked = from_the_middle(positions)[0]
    if len(set(map(str.lower, names))) < len(names):
        names = [str(one.number) for one in positions]
    return [
        replace(dataset, label=dataset.label + AT + name, position=one, is_checked=one == checked)
        for name, one in zip(names, positions, strict=True)
    ]


def context_of(settings: Settings, datasets: list[Dataset]) -> Context:
    """What the tables and figures need to know of a study."""

    def about(dataset: Dataset) -> About:
        study, ensemble = dataset.settings, dataset.ensemble
        is_lorenz96 = ensemble is not None and ensemble.system.name == "lorenz96"
        by_forcing = is_lorenz96 and not settings.cases
        return About(
            label=dataset.label,
            forcing=dataset.forcing,
            title=f"F = {dataset.forcing:g}" if by_forcing else dataset.label,
            checked=dataset.checked,
            in_forcing_series=by_forcing,
            is_the_papers=is_lorenz96 and study.simulation.sites == 40 and study.question.is_the_papers,
            position=dataset.position,
            is_checked=dataset.is_checked,
            is_wilkss=study.system == "two_scale" and replace(study.outline, forcing=dataset.forcing) == TwoScale(),
        )

    bootstrap, tolerance = Bootstrap(settings.bootstrap_draws, settings.seed), settings.diagnostics.tolerance
    return Context([*map(about, datasets)], bootstrap, settings.onset_thresholds, tolerance, settings.figures.dpi)
