"""The one training loop: minibatch steps on the device, keeping the best validation checkpoint."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from recov.compilation import WIDEST_VECTORS
from recov.errors import DivergedError
from recov.progress import Monitor, run_resumable

VALIDATION_CHECKS = 20
CPU_SLICE_ROWS = 512
GPU_SLICE_ROWS = 65_536
SLICES_IN_CALL = 8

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
    last = run_resumable(advance, first, total=steps, stride=stride, phase="training", monitor=monitor)
    if last.best_loss > 2 * validation_loss(weights):
        raise DivergedError("The fit diverged: it ended far worse than it began. Lower its learning_rate.")
    return last.best_weights


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def slice_rows() -> int:
    """Rows to put through a dense layer at once. On a CPU its activations should stay in cache."""
    return CPU_SLICE_ROWS if on_cpu() else GPU_SLICE_ROWS


def loss_on(rows: jax.Array, loss: Loss) -> Callable[[Weights], jax.Array]:
    """The mean loss over a whole block, as a compiled function of the weights."""
    return partial(jax.jit(lambda rows, weights: mean_over_slices(partial(loss, weights), rows, slice_rows())), rows)


def mean_over_slices(function: Callable[[jax.Array], Any], rows: jax.Array, size: int) -> Any:
    """`function(rows)`, for a pytree of means over rows, computed `size` rows at a time."""
    if len(rows) <= size:
        return function(rows)

    def add(total: Any, part: jax.Array) -> Any:
        return jax.tree.map(lambda a, b: a + len(part) / len(rows) * b, total, function(part))

    whole = len(rows) // size
    total = jax.tree.map(jnp.zeros_like, jax.eval_shape(function, rows[:size]))
    total = jax.lax.fori_loop(
        0, whole, lambda i, total: add(total, jax.lax.dynamic_slice_in_dim(rows, i * size, size)), total
    )
    return add(total, rows[whole * size :]) if len(rows) % size else total


def map_slices(function: Callable[..., jax.Array], shared: Any, rows: np.ndarray, size: int) -> np.ndarray:
    """`function(shared, rows)` for a row-wise function, compiled once whatever the number of rows."""
    call = (SLICES_IN_CALL if on_cpu() else 1, size, rows.shape[1])
    padded = np.pad(rows, ((0, -len(rows) % (call[0] * size)), (0, 0)))
    shared = jax.device_put(shared)
    parts = [_mapped(function, shared, slices) for slices in padded.reshape(-1, *call)]
    return np.concatenate(parts).reshape(len(padded), -1)[: len(rows)]


@partial(jax.jit, static_argnums=0, compiler_options=WIDEST_VECTORS)
def _mapped(function: Callable[..., jax.Array], shared: Any, slices: jax.Array) -> jax.Array:
    return jax.lax.map(partial(function, shared), slices)
