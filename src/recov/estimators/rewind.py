"""Sample the unobserved modes of Lorenz-96 by running its equations backwards, and refine `equivariant` by that.

The flow shrinks every volume at one rate. So the density that a Gaussian has after flowing for a time t is, up to
a constant, the Gaussian's at the state t earlier, and as t grows this tends to the attractor's own measure.
Sequential Monte Carlo follows that family, from particles drawn about the network's guess.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier
from recov.blocks import Known
from recov.cells import Cell
from recov.estimators import Model, equivariant
from recov.estimators.slices import map_slices
from recov.progress import UNWATCHED, Monitor
from recov.question import Question
from recov.systems.lorenz96 import Lorenz96

CALIBRATION_ROWS = 1000
STAGES = 6
"""The particles' mean is averaged over this many stretches of the levels. A regression weighs the stretches."""
PARTICLES_AT_ONCE = 128
STEP, HORIZON, EXTRA_HORIZON = 0.18, 2.8, 4.2
"""Times, in units of 1 / (the field's standard deviation). The extra shrinks with the root of the unknowns."""
FIRST_SHARE, FADING_SHARE = 0.3, 0.2
"""The first level looks back this share of the horizon, and the network's Gaussian fades over this share of levels."""
SHORTEST_MOVE, JITTER = 0.25, 0.05
BASE = "base."


def fit(
    known: Known,
    cells: Sequence[Cell],
    *,
    base: Model,
    forcing: float,
    time_step: float,
    particles: int,
    levels: int,
    seed: int,
    monitor: Monitor = UNWATCHED,
) -> Model:
    """For the cells of one cutoff. `base` is the dataset's `equivariant` model."""
    [k_cut] = {k_cut for _, k_cut in cells}
    question, rows = known.question, known.fitting[:: -(-len(known.fitting) // CALIBRATION_ROWS)]
    observed, hidden = rows[:, question.observed_columns(k_cut)], rows[:, question.wanted_columns(k_cut)]
    guess = _network_guess(base, question, observed)
    to_grid = fourier.field(np.diag(known.scaling.scale)).T
    deviation = np.sqrt(np.sum(to_grid**2) / question.sites)
    step = time_step * max(1, round(STEP / deviation / time_step))
    horizon = (HORIZON + EXTRA_HORIZON / np.sqrt(hidden.shape[1])) / deviation
    sampler = {
        "forcing": forcing,
        "step": step,
        "steps": np.round(np.linspace(FIRST_SHARE, 1, levels) * horizon / step),
        "to_grid": to_grid,
        "from_grid": np.linalg.inv(to_grid),
        "mean": fourier.field(known.scaling.mean)[:, None],
        "spread": np.sqrt(np.mean((hidden - guess) ** 2, axis=0)),
    } | _draws(hidden.shape[1], particles, levels, seed)
    model = {name: np.asarray(array, np.float32) for name, array in sampler.items()}
    stages = _stage_means(model, observed, guess)
    blend = np.linalg.lstsq(stages.reshape(-1, STAGES), (hidden - guess).ravel(), rcond=1e-3)[0]
    return model | {"blend": blend} | {BASE + name: array for name, array in base.items()}


def predict(model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    k_cut = question.cutoff_of(observed)
    base = {name.removeprefix(BASE): array for name, array in model.items() if name.startswith(BASE)}
    sampler = {name: array for name, array in model.items() if not name.startswith(BASE) and name != "blend"}
    guess = _network_guess(base, question, observed)
    refined = guess + _stage_means(sampler, observed, guess) @ model["blend"]
    return question.by_cell(refined, modes, k_cut, question.wanted_columns(k_cut).start)


def _network_guess(base: Model, question: Question, observed: np.ndarray) -> np.ndarray:
    return np.hstack(equivariant.predict(base, question, observed, list(question.modes(question.cutoff_of(observed)))))


def _draws(unknowns: int, particles: int, levels: int, seed: int) -> dict[str, np.ndarray]:
    """Every snapshot uses the same random numbers, so a prediction depends on its own observation alone."""
    rng = np.random.default_rng(seed)
    count = particles if particles < PARTICLES_AT_ONCE else particles // PARTICLES_AT_ONCE * PARTICLES_AT_ONCE
    half = rng.normal(size=(unknowns, -(-count // 2)))
    return {
        "first": np.c_[half, -half][:, :count],
        "comb": (np.arange(count) + rng.uniform(size=(levels, 1))) / count,
        "partners": rng.integers(0, count, (levels, 2, count)),
        "reach": SHORTEST_MOVE ** rng.uniform(size=(levels, count)),
        "jitter": JITTER * rng.normal(size=(levels, unknowns, count)),
        "hurdle": -rng.exponential(size=(levels, count)),
    }


def _stage_means(sampler: Model, observed: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """(rows, unknowns, stages): how far the particles' mean lies from the guess."""
    return map_slices(_sample_rows, sampler, np.c_[observed, guess], 1).reshape(*guess.shape, STAGES)


def _sample_rows(sampler: Model, rows: jax.Array) -> jax.Array:
    """One snapshot. Particles `z` are departures from the guess, in units of the network's own error."""
    first, levels = sampler["first"], len(sampler["steps"])
    centre = sampler["to_grid"] @ rows.T + sampler["mean"]
    directions = sampler["to_grid"][:, -len(first) :] * sampler["spread"]
    system = Lorenz96(len(centre), sampler["forcing"], -sampler["step"])

    def rewound(x: jax.Array, steps: jax.Array) -> jax.Array:
        groups = x.reshape(len(x), -1, min(x.shape[1], PARTICLES_AT_ONCE)).swapaxes(0, 1)
        moved = jax.lax.map(lambda x: jax.lax.fori_loop(0, steps.astype(int), lambda _, x: system.step(x), x), groups)
        return moved.swapaxes(0, 1).reshape(x.shape)

    def level(carry: tuple, own: dict[str, jax.Array]) -> tuple[tuple, jax.Array]:
        def log_density(z: jax.Array, past: jax.Array) -> jax.Array:
            energy = jnp.sum((sampler["from_grid"] @ (past - sampler["mean"])) ** 2, axis=0)
            mixed = own["trust"] * energy + (1 - own["trust"]) * jnp.sum(z**2, axis=0)
            return -jnp.where(mixed < 1e30, mixed, 1e30) / 2  # a state far off the attractor blows up

        z, past, before, done = carry
        past = rewound(past, own["steps"] - done)
        now = log_density(z, past)
        kept = jnp.searchsorted(jnp.cumsum(jax.nn.softmax(now - before)), own["comb"], method="scan_unrolled")
        z, past, now = (array[..., kept.clip(0, len(now) - 1)] for array in (z, past, now))

        # A Metropolis move along the difference of two other particles follows the cloud's own shape.
        one, other = own["partners"].astype(int)
        tried = z + own["reach"] * (z[:, one] - z[:, other] + own["jitter"])
        tried_past = rewound(centre + directions @ tried, own["steps"])
        tried_now = log_density(tried, tried_past)
        taken = own["hurdle"] < tried_now - now
        z, past, now = (jnp.where(taken, *pair) for pair in ((tried, z), (tried_past, past), (tried_now, now)))
        return (z, past, now, own["steps"]), z.mean(axis=1)

    by_level = {name: sampler[name] for name in ("steps", "comb", "partners", "reach", "jitter", "hurdle")}
    by_level["trust"] = np.minimum(np.arange(1, levels + 1) / (FADING_SHARE * levels), 1)
    start = first, centre + directions @ first, -jnp.sum(first**2, axis=0) / 2, np.float32(0)
    means = jax.lax.scan(level, start, by_level)[1]
    stages = jnp.stack([part.mean(axis=0) for part in jnp.array_split(means, STAGES)], axis=1)
    return (sampler["spread"][:, None] * stages)[None]
