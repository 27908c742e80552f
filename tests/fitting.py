"""Short ways into the pipeline's stages."""

from dataclasses import replace

import numpy as np

from recov.grid import Grid
from recov.pipeline.fitting import FitRequest, fit_and_score
from recov.sampling.blocks import Blocks
from recov.sampling.preparation import prepare
from recov.sampling.split import Sizes
from recov.snapshots import Provenance, Snapshots
from recov.systems import SystemSpec
from recov.tasks import Question


def lorenz96(sites):
    return SystemSpec("lorenz96", {"sites": sites, "forcing": 8.0, "time_step": 0.01})


def snapshots_of(runs, system=None, given=None):
    """From (runs, time, *space) values."""
    count, length, *shape = runs.shape
    variables = {name: v.reshape(-1, *shape) for name, v in {"x": runs, "given": given}.items() if v is not None}
    provenance = Provenance([], count * length, runs.mean(), runs.std(), [], ["x"])
    return Snapshots("toy", Grid(tuple(shape)), variables, [length] * count, 1, 1e-28 * runs.var(), provenance, system)


def prepared(runs, fitting, validation, test, question=Question(), **others):
    """The summary and the blocks."""
    return prepare(snapshots_of(runs, **others), question, Sizes(fitting, validation, test))


def with_blocks(data, change):
    summary, blocks = data
    return summary, Blocks(blocks.split, *(replace(block, columns=change(block.columns)) for block in blocks[1:]))


def fitted(name, data, cells="all", base=None, **options):
    """The predictor and the outcome."""
    fit, predictor = fit_and_score(FitRequest(name, options, cells=cells), *data, **{"base": base} if base else {})
    return predictor, fit.outcome


def runs_of(snapshots, variable="x"):
    return [np.asarray(snapshots.take(run, variable)) for run in snapshots.runs]


def quick_map(snapshots, **options):
    """The rows of `best`, by regressions alone."""
    import recov

    table = recov.recoverability_map(snapshots, estimators=["linear", "triad"], **options).table
    return table[table["estimator"] == "best"]
