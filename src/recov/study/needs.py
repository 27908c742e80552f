"""Memory and run time that a cluster should grant, estimated from the settings.

The rates are those of a slow machine, about a fifth of a recent one, since a job that runs out is killed.
"""

import math

from recov.settings.study import Settings
from recov.study.tasks import Needs

BASE_MB, BASE_MINUTES = 1500, 10
CPU_FLOPS, GPU_FLOPS, GPU_FLOAT64_FLOPS = 8e9, 1e12, 2e11
GPU_SECONDS_A_STEP = 2e-3
SITE_STEPS_A_SECOND, VALUES_A_SECOND = 2e7, 2e6


def simulation(settings: Settings) -> Needs:
    run = settings.simulation
    steps = run.members * (run.burn_in + run.length * run.stride)
    return _needs(settings, 0, steps * _seconds_a_step(settings))


def reading(settings: Settings) -> Needs:
    """For a job that reads a trajectory and may hold its blocks."""
    values = settings.simulation.snapshots * settings.simulation.sites
    return _needs(settings, 4 * _block_values(settings), values / VALUES_A_SECOND)


def raw_steps(settings: Settings, duration: float, *, with_tangents: bool) -> Needs:
    run = settings.simulation
    vectors = settings.system_parameters.variables(run.sites) if with_tangents else 1
    return _needs(settings, 2**29, 10 * vectors * duration / run.time_step * _seconds_a_step(settings))


def fit(settings: Settings, estimator: str, *, on_gpu: bool) -> Needs:
    sites, blocks = settings.simulation.sites, settings.blocks
    memory = 16 * _block_values(settings) + 8000 * sites**2
    if estimator == "mlp":
        mlp = settings.mlp
        steps = mlp.steps
        flops = 12 * sites * mlp.width * (steps * mlp.batch_size + 3 * mlp.lbfgs_iterations * blocks.fitting)
    elif estimator == "equivariant":
        net = settings.equivariant
        steps = net.steps
        a_row = net.layers * sites * (4 * net.width * (3 * net.width + 16) + 6 * sites)
        flops = a_row * (3 * steps * net.batch_size + sites // 2 * (blocks.validation + blocks.test))
        memory += 100 * net.batch_size * sites * net.width * net.layers
    elif estimator == "dense":
        dense, question = settings.dense, settings.question
        steps = dense.steps
        rows = 3 * steps * dense.batch_size + len(question.cutoffs) * (blocks.validation + blocks.test)
        flops = 12 * rows * (dense.width + question.width) ** 2
    else:
        terms = sites + settings.triad.cubic_terms * (estimator == "triad")
        flops = 4 * terms**2 * _block_values(settings) // (sites if estimator == "linear" else 2)
        return _needs(settings, memory, flops / CPU_FLOPS)._replace(threads=settings.threads)
    seconds = flops / GPU_FLOPS + steps * GPU_SECONDS_A_STEP if on_gpu else flops / CPU_FLOPS
    return _on_device(settings, _needs(settings, memory, seconds), on_gpu)


def fit_of_data(settings: Settings, estimator: str, *, on_gpu: bool) -> Needs:
    """A record's blocks are never larger than the default study's, and a wide field costs a few times more."""
    default = Settings()
    sized = default.model_copy(
        update={name: getattr(settings, name) for name in (estimator, "threads", "device", "checkpoint_seconds")}
    )
    needs = fit(sized, estimator, on_gpu=on_gpu)
    return needs._replace(minutes=4 * needs.minutes, memory_mb=needs.memory_mb + 3000)


def rewind(settings: Settings) -> Needs:
    """It runs on the CPU, and a level rewinds each particle by about 25 steps."""
    rows = 1000 + settings.blocks.validation + settings.blocks.test
    steps = 25 * rows * settings.rewind.particles * settings.rewind.levels
    return _needs(settings, 8 * _block_values(settings), steps * _seconds_a_step(settings) / 5)


def rff(settings: Settings, cells: int, *, on_gpu: bool) -> Needs:
    check = settings.diagnostics.rff
    rows, probes = min(check.rows, settings.blocks.test), max(check.probes)
    flops = 2 * rows * probes * (probes + 2 * check.draws) + check.folds * len(check.penalties) * probes**3 / 3
    seconds = cells * len(check.lengthscales) * flops / (GPU_FLOAT64_FLOPS if on_gpu else CPU_FLOPS)
    gram = 4 * probes * (probes + 2000)
    memory = 3 * gram + min(check.folds * gram, 5 * 2**30) + 4 * rows * check.draws + 2**16 * probes
    return _on_device(settings, _needs(settings, memory, seconds), on_gpu)


def _block_values(settings: Settings) -> int:
    return sum(settings.blocks.model_dump().values()) * settings.question.width


def _seconds_a_step(settings: Settings) -> float:
    """Of one member. A user's function may cost more, and a job that runs out resumes with more time."""
    variables = settings.system_parameters.variables(settings.simulation.sites)
    by_matrices = 30 * variables**2 / CPU_FLOPS * (settings.system == "kuramoto_sivashinsky")
    return variables / SITE_STEPS_A_SECOND + by_matrices


def _needs(settings: Settings, memory: float, seconds: float) -> Needs:
    megabytes, minutes = BASE_MB + math.ceil(memory / 1e6), BASE_MINUTES + math.ceil(seconds / 60)
    return Needs(megabytes, minutes, checkpoint_seconds=settings.checkpoint_seconds)


def _on_device(settings: Settings, needs: Needs, on_gpu: bool) -> Needs:
    host_side_of_cuda = 2500 * on_gpu
    return needs._replace(
        threads=settings.threads, device=settings.device, memory_mb=needs.memory_mb + host_side_of_cuda
    )
