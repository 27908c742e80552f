"""The paper's estimator: one hidden GELU layer for one cell, by Adam and then L-BFGS (§V.1)."""

from collections.abc import Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax

from recov.blocks import Known
from recov.cells import Cell
from recov.estimators import Model
from recov.estimators.lbfgs import refine
from recov.estimators.slices import map_slices, mean_over_slices, slice_rows
from recov.estimators.training import Weights, loss_on, train
from recov.progress import UNWATCHED, Monitor
from recov.question import Question

TANH_LINEAR = (2 / np.pi) ** 0.5
TANH_CUBIC = 0.044715 * TANH_LINEAR


def fit(
    known: Known,
    cells: Sequence[Cell],
    *,
    width: int,
    steps: int,
    batch_size: int,
    learning_rate: float,
    final_learning_rate: float,
    lbfgs_iterations: int,
    exact_gelu: bool,
    seed: int,
    monitor: Monitor = UNWATCHED,
) -> Model:
    [(k, k_cut)] = cells
    seen, wanted = known.question.observed_columns(k_cut), known.question.target_columns(k, k_cut)
    inputs = seen.stop - seen.start

    def pairs(block: np.ndarray) -> jax.Array:
        return jnp.asarray(np.hstack([block[:, seen], block[:, wanted]]))

    def loss(weights: Weights, rows: jax.Array) -> jax.Array:  # Eq. 28
        return jnp.mean((FORWARD[exact_gelu](weights, rows[:, :inputs]) - rows[:, inputs:]) ** 2)

    def gradient(weights: Weights, batch: jax.Array, key: jax.Array) -> Weights:
        def of_slice(rows: jax.Array) -> Weights:
            return loss_gradient(weights, rows[:, :inputs], rows[:, inputs:], exact_gelu=exact_gelu)

        return mean_over_slices(of_slice, batch, slice_rows())

    fitting_pairs = pairs(known.fitting)
    validation_loss = loss_on(pairs(known.validation), loss)
    schedule = optax.cosine_decay_schedule(learning_rate, steps, final_learning_rate / learning_rate)
    weights = train(
        _initial_weights(inputs, width, fitting_pairs.shape[1] - inputs, seed),
        gradient,
        validation_loss,
        optax.adam(schedule),
        fitting_pairs,
        steps=steps,
        batch_size=batch_size,
        seed=seed,
        monitor=monitor,
    )
    refined = refine(weights, loss, fitting_pairs, iterations=lbfgs_iterations, monitor=monitor)
    if validation_loss(refined) < validation_loss(weights):
        weights = refined
    return {**jax.device_get(weights), "exact_gelu": exact_gelu}


def predict(model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    return [map_slices(FORWARD[bool(model["exact_gelu"])], model, observed, slice_rows())]


def loss_gradient(weights: Weights, observed: jax.Array, target: jax.Array, *, exact_gelu: bool) -> Weights:
    """Of Eq. 28. Written out, it makes fewer passes over the hidden layer than autodiff's does."""
    keep = jax.lax.optimization_barrier  # transposing the narrow factor first makes a product much quicker
    x = jnp.c_[observed, jnp.ones(len(observed))]
    hidden, slope = _gelu(x @ jnp.vstack([weights["hidden"], weights["hidden_bias"]]), exact_gelu)
    error = (hidden @ weights["output"] + weights["output_bias"] - target) * (2 / target.size)
    if target.shape[1] <= 2:  # a sum this short fuses with what follows
        back = sum(weights["output"][:, i] * error[:, i, None] for i in range(target.shape[1]))
    else:
        back = error @ weights["output"].T
    first = keep(x.T) @ (slope * back)
    return {
        "hidden": first[:-1],
        "hidden_bias": first[-1],
        "output": (keep(error.T) @ hidden).T,
        "output_bias": error.sum(axis=0),
    }


def _gelu(u: jax.Array, exact: bool) -> tuple[jax.Array, jax.Array]:
    """Its value and its slope."""
    if exact:
        share, rise = (1 + jax.lax.erf(u * 0.5**0.5)) / 2, jnp.exp(-u * u / 2) * (2 * np.pi) ** -0.5
    else:
        t = jnp.tanh(u * (TANH_LINEAR + TANH_CUBIC * u * u))
        share, rise = (1 + t) / 2, (1 - t * t) * (TANH_LINEAR + 3 * TANH_CUBIC * u * u) / 2
    return u * share, share + u * rise


def _forward(weights: Weights, observed: jax.Array, *, exact_gelu: bool) -> jax.Array:
    hidden = _gelu(observed @ weights["hidden"] + weights["hidden_bias"], exact_gelu)[0]
    return hidden @ weights["output"] + weights["output_bias"]


FORWARD = {exact: partial(_forward, exact_gelu=exact) for exact in (False, True)}


def _initial_weights(inputs: int, width: int, outputs: int, seed: int) -> Weights:
    """Uniform within ±1/√fan_in, as PyTorch's dense layers start."""
    rng = np.random.default_rng(seed)

    def uniform(fan_in: int, *shape: int) -> np.ndarray:
        return (rng.uniform(-1, 1, shape) / np.sqrt(fan_in)).astype(np.float32)

    return {
        "hidden": uniform(inputs, inputs, width),
        "hidden_bias": uniform(inputs, width),
        "output": uniform(width, width, outputs),
        "output_bias": uniform(width, outputs),
    }
