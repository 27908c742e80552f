"""The one training loop: minibatch steps on the device, keeping the best validation checkpoint."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from recov.compilation import WIDEST_VECTORS
from recov.errors import DivergedError
from recov.estimators.slices import mean_over_slices, slice_rows
from recov.progress import Monitor, run_resumable

VALIDATION_CHECKS = 20

Weights = dict[str, Any]
Loss = Callable[[Weights, jax.Array], jax.Array]
"""(weights, rows) -> the mean loss over those rows."""


class Training(NamedTuple):
    weights: Weights
    optimizer: Any
    best_weights: Weights
    best_loss: Any


def train(
    weights: Weights,
    gradient: Callable[[Weights, jax.Array, jax.Array], Weights],
    validation_loss: Callable[[Weights], jax.Array],
    optimizer: optax.GradientTransformation,
    fitting: jax.Array,
    *,
    steps: int,
    batch_size: int,
    seed: int,
    monitor: Monitor,
) -> Weights:
    """Follow `gradient(weights, batch, key)` on random batches; return the best weights seen.

    A step's batch and key depend only on the seed and the step number.
    """

    @partial(jax.jit, compiler_options=WIDEST_VECTORS)
    def descend(weights: Weights, state: Any, rows: jax.Array, start: int, stop: int) -> tuple[Weights, Any]:
        def step(number: jax.Array, carry: tuple[Weights, Any]) -> tuple[Weights, Any]:
            weights, state = carry
            batch_key, key = jax.random.split(jax.random.fold_in(jax.random.key(seed), number))
            batch = rows[jax.random.randint(batch_key, (batch_size,), 0, len(rows))]
            updates, state = optimizer.update(gradient(weights, batch, key), state, weights)
            return optax.apply_updates(weights, updates), state

        return jax.lax.fori_loop(start, stop, step, (weights, state))

    def advance(before: Training, start: int, stop: int) -> Training:
        weights, state = descend(before.weights, before.optimizer, fitting, start, stop)
        loss = np.float32(validation_loss(weights))
        if not np.isfinite(loss):
            raise DivergedError(f"The fit diverged by step {stop:,} of {steps:,}. Lower its learning_rate.")
        if loss < before.best_loss:
            return Training(weights, state, weights, loss)
        return before._replace(weights=weights, optimizer=state)

    first = Training(weights, optimizer.init(weights), weights, np.float32(np.inf))
    stride = -(-steps // VALIDATION_CHECKS)
    with ThreadPoolExecutor(1) as aside:  # so that the two functions compile at the same time
        first_loss = aside.submit(validation_loss, weights)
        last = run_resumable(advance, first, total=steps, stride=stride, phase="training", monitor=monitor)
    if last.best_loss > 2 * first_loss.result():
        raise DivergedError("The fit diverged: it ended far worse than it began. Lower its learning_rate.")
    return last.best_weights


def loss_on(rows: jax.Array, loss: Loss) -> Callable[[Weights], jax.Array]:
    """The mean loss over a whole block, as a compiled function of the weights."""
    return partial(jax.jit(lambda rows, weights: mean_over_slices(partial(loss, weights), rows, slice_rows())), rows)
