"""Run the pipeline for one dataset in this process, as the workflow does in jobs."""

from collections.abc import Iterator
from functools import cached_property

from recov.diagnostics.rff.cells import check_cells
from recov.outputs.context import Outputs
from recov.outputs.map_tables import map_tables
from recov.pipeline import simulation
from recov.pipeline.design import context_of, datasets_of
from recov.pipeline.fitting import FitRequest, best_predictor, fit_and_score
from recov.pipeline.simulated import simulated_snapshots
from recov.predictor import Predictor
from recov.reading.sources import read_snapshots
from recov.runtime.progress import Monitor, Within
from recov.sampling.preparation import prepare
from recov.scoring import Fit
from recov.settings.study import Settings


class InMemory:
    """For settings whose sizes follow the data."""

    def __init__(self, settings: Settings, monitor: Monitor, *, diagnostics: bool) -> None:
        [self.dataset] = datasets_of(settings, lambda _: self.summary.cells)
        self.context, self._monitor = context_of(settings, [self.dataset]), monitor
        self._done: dict[str, tuple[Fit, Predictor | None]] = {}
        label, data, ensemble = self.dataset.label, self.dataset.data, self.dataset.ensemble
        if ensemble:
            snapshots = simulated_snapshots(label, ensemble, simulation.into_memory(ensemble, monitor))
        else:
            assert data is not None
            snapshots = read_snapshots(label=label, monitor=monitor, **dict(data))
        self.summary, self._blocks = prepare(snapshots, settings.question)
        self._snapshots = snapshots if diagnostics else None

    @cached_property
    def fits(self) -> list[Fit]:
        return [self._fitted(request)[0] for request in self.dataset.fits()]

    @cached_property
    def maps(self) -> Outputs:
        return map_tables(self.context, [self.summary], self.fits)

    @property
    def predictor(self) -> Predictor | None:
        return best_predictor(self.fits, self.dataset.fits(), lambda request: self._fitted(request)[1])

    def diagnostics(self) -> Iterator[Outputs]:
        """All that the workflow's target `all` adds, if they were asked for."""
        if self._snapshots is None:
            return
        from recov.diagnostics import attribution, decorrelation, lyapunov, stationarity
        from recov.outputs import checks, dynamics, quartic, refits, triads
        from recov.outputs.dynamics import thirds

        context, dataset, blocks, maps = self.context, self.dataset, self._blocks, self.maps.tables["maps"]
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
            self._done[key] = fit_and_score(request, self.summary, self._blocks, Within(self._monitor, phase))
        return self._done[key]
