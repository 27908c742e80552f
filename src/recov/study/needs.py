"""Memory and run time that a cluster should grant, estimated from the settings.

The rates are those of a slow machine, about a fifth of a recent one, since a job that runs out is killed.
"""

import math

from recov.diagnostics.lyapunov import LEADING
from recov.estimators import estimator_type
from recov.grid import ring
from recov.pipeline.fitting import FitRequest
from recov.sampling.split import Sizes
from recov.settings.sections import BlockSizes
from recov.settings.study import Settings
from recov.study.store import Needs
from recov.tasks import Task

BASE_MB, BASE_MINUTES = 1500, 10
CPU_FLOPS, GPU_FLOPS, GPU_FLOAT64_FLOPS = 8e9, 1e12, 2e11
GPU_SECONDS_A_STEP, GPU_HOST_MB = 2e-3, 2500
VALUES_A_SECOND = 2e6
READING = Needs(memory_mb=5000, minutes=30)
"""For a job that holds a user's snapshots."""


def simulation(settings: Settings) -> Needs:
    run = settings.simulation
    return _needs(settings, 0, run.members * (run.burn_in + run.length * run.stride) * settings.outline.seconds_a_step)


def reading(settings: Settings) -> Needs:
    """For a job that reads the snapshots and may hold their blocks."""
    if settings.sizes is None:
        return READING
    values = settings.simulation.snapshots * settings.outline.grid.size
    return _needs(settings, 2**30 + _block_bytes(settings), values / VALUES_A_SECOND)


def raw_steps(settings: Settings, duration: float, *, with_tangents: bool) -> Needs:
    system = settings.outline
    tangents = system.variables if system.grid.is_ring else LEADING
    steps = 10 * (tangents if with_tangents else 1) * duration / settings.simulation.time_step
    return _needs(settings, 2**29, steps * system.seconds_a_step)


def fit(settings: Settings, request: FitRequest, *, on_gpu: bool) -> Needs:
    """Blocks whose sizes follow the data are never larger than the default study's, and cost a few times more."""
    estimator = estimator_type(request.estimator)(**request.options)
    if settings.sizes:
        flops, memory, steps = estimator.cost(settings.task, settings.sizes)
    else:
        flops, memory, steps = estimator.cost(Task(ring(40), settings.question), Sizes(**dict(BlockSizes())))
        flops, memory = 4 * flops, memory + 3e9
    memory += 3 * _block_bytes(settings)
    if not estimator.IS_NETWORK:
        return _needs(settings, memory, flops / CPU_FLOPS)._replace(threads=settings.threads)
    seconds = flops / GPU_FLOPS + steps * GPU_SECONDS_A_STEP if on_gpu else flops / CPU_FLOPS
    return _on_device(settings, _needs(settings, memory, seconds), on_gpu)


def rff(settings: Settings, cells: int, *, on_gpu: bool) -> Needs:
    check = settings.diagnostics.rff
    rows, probes = min(check.rows, settings.blocks.test), max(check.probes)
    flops = 2 * rows * probes * (probes + 2 * check.draws) + check.folds * len(check.penalties) * probes**3 / 3
    seconds = cells * len(check.lengthscales) * flops / (GPU_FLOAT64_FLOPS if on_gpu else CPU_FLOPS)
    gram = 4 * probes * (probes + 2000)
    memory = 3 * gram + min(check.folds * gram, 5 * 2**30) + 4 * rows * check.draws + 2**16 * probes
    return _on_device(settings, _needs(settings, memory + _block_bytes(settings), seconds), on_gpu)


def _block_bytes(settings: Settings) -> int:
    return 4 * sum(settings.sizes or ()) * settings.outline.grid.size


def _needs(settings: Settings, memory: float, seconds: float) -> Needs:
    megabytes, minutes = BASE_MB + math.ceil(memory / 1e6), BASE_MINUTES + math.ceil(seconds / 60)
    return Needs(megabytes, minutes, checkpoint_seconds=settings.checkpoint_seconds)


def _on_device(settings: Settings, needs: Needs, on_gpu: bool) -> Needs:
    needs = needs._replace(threads=settings.threads, device=settings.device)
    return needs._replace(gpus=1, memory_mb=needs.memory_mb + GPU_HOST_MB) if on_gpu else needs
