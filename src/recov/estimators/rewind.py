"""Sample the unobserved modes of Lorenz-96 by running its equations backwards, and refine `equivariant` by that.

The flow shrinks every volume at one rate. So the density that a Gaussian has after flowing for a time t is, up to
a constant, the Gaussian's at the state t earlier, and as t grows this tends to the attractor's own measure.
Sequential Monte Carlo follows that family, from particles drawn about the network's guess.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators.base import Cost, Estimator, Model, needs_the_papers_question
from recov.estimators.equivariant import EquivariantModel
from recov.grid import Array
from recov.options import setting
from recov.runtime.compiled import map_rows
from recov.runtime.progress import Monitor
from recov.sampling.blocks import TrainingData
from recov.sampling.split import Sizes
from recov.systems.lorenz96 import Lorenz96
from recov.tasks import Question, Task
from recov.tasks.cells import Cell, CellChoice, modes_by_cutoff

CALIBRATION_ROWS = 1000
STAGES = 6
"""The particles' mean is averaged over this many stretches of the levels. A regression weighs the stretches."""
PARTICLES_AT_ONCE = 128
STEP, HORIZON, EXTRA_HORIZON = 0.18, 2.8, 4.2
"""Times, in units of 1 / (the field's standard deviation). The extra shrinks with the root of the unknowns."""
FIRST_SHARE, FADING_SHARE = 0.3, 0.2
"""The first level looks back this share of the horizon, and the network's Gaussian fades over this share of levels."""
SHORTEST_MOVE, JITTER = 0.25, 0.05


class Level(NamedTuple):
    """One round of weighing and moving the particles. Every snapshot uses the same random numbers, so a
    prediction depends on its own observation alone.
    """

    steps: Array
    comb: Array
    partners: Array
    reach: Array
    jitter: Array
    hurdle: Array


class Sampler(NamedTuple):
    forcing: Array
    step: Array
    to_grid: Array
    from_grid: Array
    mean: Array
    spread: Array
    """The network's own error, which is the unit of the particles."""
    first: Array
    levels: Level
    """Stacked."""


class RewindModel(Model):
    ESTIMATOR = "rewind"

    base: EquivariantModel
    sampler: Sampler
    blend: Array

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        guess = self.base(observed, k_cut, self.task.modes(k_cut))
        refined = guess + _stage_means(self.sampler, observed, guess) @ self.blend
        return refined[:, self.task.target_columns(k_cut, modes) - observed.shape[1]]


@dataclass(frozen=True)
class Rewind(Estimator):
    """For Lorenz-96: sampling of the highest modes by running the equations backwards. Only if named."""

    MODEL = RewindModel
    ONLY_IF_NAMED = True

    cutoffs: int = setting(4, "How many of the highest cutoffs to serve, with one job each.", le=16)
    particles: int = setting(
        128, "Candidate states for each snapshot. Above 128, it is rounded down to a multiple of that.", ge=16, le=2**14
    )
    levels: int = setting(48, "Rounds of weighing and moving them, each looking further back in time.", ge=6, le=2000)
    base: EquivariantModel | None = None
    """The dataset's fitted network."""

    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> RewindModel:
        """For the cells of one cutoff."""
        [k_cut], task = modes_by_cutoff(cells), data.task
        rows = data.fitting[:: math.ceil(len(data.fitting) / CALIBRATION_ROWS)]
        assert self.base is not None and rows.system is not None
        system, scaling, observed = rows.system.built, rows.scaling.field, rows.observed(k_cut)
        guess = self.base(observed, k_cut, task.modes(k_cut))
        missed = rows.columns[:, observed.shape[1] :] - guess
        to_grid = task.grid.field(np.diag(scaling.scale)).T
        deviation = np.sqrt(np.sum(to_grid**2) / task.grid.size)
        step = system.time_step * max(1, round(STEP / deviation / system.time_step))
        horizon = (HORIZON + EXTRA_HORIZON / np.sqrt(missed.shape[1])) / deviation
        first, levels = self._draws(missed.shape[1], horizon / step, seed)
        mean, spread = task.grid.field(scaling.mean)[:, None], np.sqrt(np.mean(missed**2, axis=0))
        sampler = Sampler(system.forcing, step, to_grid, np.linalg.inv(to_grid), mean, spread, first, levels)
        sampler = jax.tree.map(lambda values: np.asarray(values, np.float32), sampler)
        stages = _stage_means(sampler, observed, guess).reshape(-1, STAGES)
        return RewindModel(task, self.base, sampler, np.linalg.lstsq(stages, missed.ravel(), rcond=1e-3)[0])

    def cost(self, task: Task, sizes: Sizes) -> Cost:
        """A level rewinds each particle by about 25 steps."""
        rows = CALIBRATION_ROWS + sizes.validation + sizes.test
        return Cost(25 * 80 * task.grid.size * rows * self.particles * self.levels)

    @classmethod
    def objection(cls, question: Question) -> str:
        return needs_the_papers_question(question)

    @classmethod
    def suits_system(cls, task: Task, *, symmetric: bool) -> bool:
        return False

    def jobs(self, cells: Callable[[], list[Cell]]) -> list[CellChoice]:
        by_cutoff = sorted(modes_by_cutoff(cells()).items())
        return [[(k, k_cut) for k in modes] for k_cut, modes in by_cutoff[-self.cutoffs :]]

    def _draws(self, unknowns: int, steps: float, seed: int) -> tuple[np.ndarray, Level]:
        """The first particles, and levels that end by looking `steps` back."""
        rng, levels, count = np.random.default_rng(seed), self.levels, self.particles
        if count > PARTICLES_AT_ONCE:
            count -= count % PARTICLES_AT_ONCE
        half = rng.normal(size=(unknowns, math.ceil(count / 2)))
        return np.c_[half, -half][:, :count], Level(
            steps=np.round(np.linspace(FIRST_SHARE, 1, levels) * steps),
            comb=(np.arange(count) + rng.uniform(size=(levels, 1))) / count,
            partners=rng.integers(0, count, (levels, 2, count)),
            reach=SHORTEST_MOVE ** rng.uniform(size=(levels, count)),
            jitter=JITTER * rng.normal(size=(levels, unknowns, count)),
            hurdle=-rng.exponential(size=(levels, count)),
        )


def _stage_means(sampler: Sampler, observed: Array, guess: Array) -> Array:
    """(rows, unknowns, stages): how far the particles' mean lies from the guess."""
    rows = observed.__array_namespace__().hstack([observed, guess])
    return map_rows(_sample_rows, sampler, rows, 1).reshape(*guess.shape, STAGES)


def _sample_rows(sampler: Sampler, rows: jax.Array) -> jax.Array:
    return jax.lax.map(lambda row: _sample(sampler, row).ravel(), rows)


def _sample(sampler: Sampler, row: jax.Array) -> jax.Array:
    """One snapshot. Particles `z` are departures from the guess."""
    first, count = sampler.first, len(sampler.levels.steps)
    centre = sampler.to_grid @ row[:, None] + sampler.mean
    directions = sampler.to_grid[:, -len(first) :] * sampler.spread
    system = Lorenz96(len(centre), sampler.forcing, -sampler.step)

    def rewound(x: jax.Array, steps: jax.Array) -> jax.Array:
        groups = x.reshape(len(x), -1, min(x.shape[1], PARTICLES_AT_ONCE)).swapaxes(0, 1)
        moved = jax.lax.map(lambda x: jax.lax.fori_loop(0, steps.astype(int), lambda _, x: system.step(x), x), groups)
        return moved.swapaxes(0, 1).reshape(x.shape)

    def weigh_and_move(carry: tuple, level_and_trust: tuple[Level, jax.Array]) -> tuple[tuple, jax.Array]:
        (z, past, before, done), (level, trust) = carry, level_and_trust

        def log_density(z: jax.Array, past: jax.Array) -> jax.Array:
            energy = jnp.sum((sampler.from_grid @ (past - sampler.mean)) ** 2, axis=0)
            mixed = trust * energy + (1 - trust) * jnp.sum(z**2, axis=0)
            return -jnp.where(mixed < 1e30, mixed, 1e30) / 2  # a state far off the attractor blows up

        past = rewound(past, level.steps - done)
        now = log_density(z, past)
        kept = jnp.searchsorted(jnp.cumsum(jax.nn.softmax(now - before)), level.comb, method="scan_unrolled")
        z, past, now = (array[..., kept.clip(0, len(now) - 1)] for array in (z, past, now))

        # A Metropolis move along the difference of two other particles follows the cloud's own shape.
        one, other = level.partners.astype(int)
        tried = z + level.reach * (z[:, one] - z[:, other] + level.jitter)
        tried_past = rewound(centre + directions @ tried, level.steps)
        tried_now = log_density(tried, tried_past)
        taken = level.hurdle < tried_now - now
        z, past, now = jax.tree.map(partial(jnp.where, taken), (tried, tried_past, tried_now), (z, past, now))
        return (z, past, now, level.steps), z.mean(axis=1)

    trust: Array = np.minimum(np.arange(1, count + 1) / (FADING_SHARE * count), 1)
    start: Array = first, centre + directions @ first, -jnp.sum(first**2, axis=0) / 2, np.float32(0)
    means = jax.lax.scan(weigh_and_move, start, (sampler.levels, trust))[1]
    return sampler.spread[:, None] * jnp.stack([part.mean(axis=0) for part in jnp.array_split(means, STAGES)], axis=1)
