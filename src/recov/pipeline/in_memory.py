"""Run the pipeline in this process, as the workflow does in jobs."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from recov.diagnostics.rff.cells import check_cells
from recov.outputs.context import Context, Outputs
from recov.outputs.map_tables import map_tables
from recov.pipeline import simulation
from recov.pipeline.design import Dataset, context_of, datasets_of
from recov.pipeline.fitting import FitRequest, best_predictor, fit_and_score
from recov.pipeline.simulated import simulated_snapshots
from recov.predictor import Predictor
from recov.reading.sources import read_snapshots
from recov.runtime.progress import Monitor, Within
from recov.sampling.preparation import prepare
from recov.sampling.summary import DataSummary
from recov.scoring import Fit
from recov.settings.study import Settings


class InMemory:
    """For settings whose sizes follow the data. They have one dataset, or one for each position."""

    def __init__(self, settings: Settings, monitor: Monitor, *, diagnostics: bool) -> None:
        summaries: dict[str, DataSummary] = {}
        datasets = datasets_of(settings, lambda dataset: summaries[dataset.label].cells)
        self.context = context_of(settings, datasets)
        self.fits: list[Fit] = []
        self.predictors: dict[str, Predictor] = {}
        for dataset in datasets:
            own = Within(monitor, dataset.label) if dataset.position else monitor
            run = _Run(dataset, own, keeps_snapshots=diagnostics and dataset.is_checked)
            summaries[dataset.label] = run.summary
            self.fits += run.fits
            if predictor := run.predictor:
                self.predictors[dataset.label] = predictor
            if dataset.is_checked:
                self._checked = run
        self.summaries, self._diagnoses = list(summaries.values()), diagnostics
        self.maps = map_tables(self.context, self.summaries, self.fits)

    def others(self) -> Iterator[Outputs]:
        """Any diagnostics, and the pictures. A ring gets those only with the diagnostics, as they take time."""
        run, tables = self._checked, self.maps.tables
        if self._diagnoses or not run.summary.task.grid.is_ring:
            from recov.outputs.pictures import pictures

            shown = [(run.dataset.label, run.predictor, run.blocks)]
            yield pictures(self.context, tables["maps"], tables["spectrum"], shown)
        yield from run.diagnostics(self.context, tables["maps"])


class _Run:
    def __init__(self, dataset: Dataset, monitor: Monitor, *, keeps_snapshots: bool) -> None:
        self.dataset, self._monitor = dataset, monitor
        self._done: dict[str, tuple[Fit, Predictor | None]] = {}
        label, data, ensemble = dataset.label, dataset.data, dataset.ensemble
        if ensemble:
            snapshots = simulated_snapshots(label, ensemble, simulation.into_memory(ensemble, monitor))
        else:
            assert data is not None
            position = dataset.position.number if dataset.position else None
            snapshots = read_snapshots(label=label, monitor=monitor, position=position, **dict(data))
        self.summary, self.blocks = prepare(snapshots, dataset.settings.question)
        self._snapshots = snapshots if keeps_snapshots else None

    @cached_property
    def fits(self) -> list[Fit]:
        return [self._fitted(request)[0] for request in self.dataset.fits()]

    @property
    def predictor(self) -> Predictor | None:
        return best_predictor(self.fits, self.dataset.fits(), lambda request: self._fitted(request)[1])

    def diagnostics(self, context: Context, maps: pd.DataFrame) -> Iterator[Outputs]:
        """All that the workflow's target `all` adds, if they were asked for."""
        if self._snapshots is None:
            return
        from recov.diagnostics import attribution, decorrelation, lyapunov, stationarity
        from recov.outputs import checks, dynamics, quartic, refits, triads
        from recov.outputs.dynamics import thirds

        dataset, blocks = self.dataset, self.blocks
        label, own = dataset.label, dataset.settings.diagnostics
        yield thirds(context, {label: stationarity.by_thirds(self._snapshots)})
        if ensemble := dataset.ensemble:
            correlations = decorrelation.of_system(ensemble, **dict(own.decorrelation))
            yield dynamics.dynamics(
                context, {label: correlations}, {label: lyapunov.measure(ensemble, **dict(own.lyapunov))}
            )
        else:
            yield dynamics.dynamics(context, {label: decorrelation.of_snapshots(self._snapshots)}, {})
        probed = [check_cells(check, *self._fitted(fit), blocks, self._monitor) for fit, check in dataset.rff_checks()]
        yield checks.rff_tables(context, [(label, found) for found in probed])
        sweeps = [self._fitted(request)[0] for _, request in dataset.sweeps()]
        yield refits.saturation(context, self.fits, sweeps)
        yield refits.challenger(context, self.fits, sweeps)
        yield checks.linear_baseline(context, maps, map(self._fitted, dataset.fits("linear")))
        for request in dataset.fits("triad"):
            yield triads.triads(context, {label: attribution.term_shares(self._fitted(request)[1], blocks)}, maps)
        if dataset.has_quartic:
            yield quartic.quartics(context, maps, [(label, blocks)])

    def _fitted(self, request: FitRequest) -> tuple[Fit, Predictor | None]:
        if (key := repr(request)) not in self._done:
            phase = f"{request.estimator} with other {request.varied}" if request.varied else request.estimator
            self._done[key] = fit_and_score(request, self.summary, self.blocks, Within(self._monitor, phase))
        return self._done[key]
