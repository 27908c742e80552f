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
        return mean_over_slices(partial(jax.grad(loss), weights), batch, slice_rows())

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


def _forward(weights: Weights, observed: jax.Array, *, exact_gelu: bool) -> jax.Array:
    hidden = jax.nn.gelu(observed @ weights["hidden"] + weights["hidden_bias"], approximate=not exact_gelu)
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
