"""Inputs that the benchmarks share."""

import numpy as np

from recov.pipeline.fitting import FitRequest, fit_and_score
from recov.pipeline.simulated import simulated_snapshots
from recov.pipeline.simulation import into_memory
from recov.runtime.progress import UNWATCHED
from recov.sampling.blocks import Blocks
from recov.sampling.preparation import prepare
from recov.sampling.split import Sizes
from recov.sampling.summary import DataSummary
from recov.scoring import target_and_residual
from recov.systems import Ensemble, SystemSpec
from recov.tasks import Question


def lorenz96_data(fitting: int, test: int) -> tuple[DataSummary, Blocks]:
    """Standardised modes at F = 8, with a validation block of 24,000."""
    system = SystemSpec("lorenz96", {"sites": 40, "time_step": 0.01})
    ensemble = Ensemble(system, "random", 128, (fitting + test + 25_000) // 128 + 1, stride=100, burn_in=2000, seed=1)
    snapshots = simulated_snapshots("lorenz96", ensemble, into_memory(ensemble, UNWATCHED))
    return prepare(snapshots, Question(), Sizes(fitting, 24_000, test))


def triad_residual(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The inputs of cell 20|19 and what the triad regression leaves of its target."""
    summary, blocks = lorenz96_data(50_000, rows)
    predictor = fit_and_score(FitRequest("triad", {"cubic_terms": 0}, cells=[(20, 19)]), summary, blocks)[1]
    return blocks.test.observed(19), target_and_residual(predictor.standardised, blocks.test, 19, [20])[1]
