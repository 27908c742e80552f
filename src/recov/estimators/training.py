"""What the networks share: the training loop, a nonlinearity, an optimiser, and sizes that suit the data."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import batched
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from recov.errors import DivergedError
from recov.runtime.compiled import jit, on_cpu, side_by_side
from recov.runtime.progress import Monitor, run_resumable
from recov.sampling.summary import DataSummary

VALIDATION_CHECKS = 20
STEPS_IN_CALL, CPU_VALUES_IN_CALL = 25, 2**20
"""One compiled call takes this many steps, or on a CPU fewer if their batches are large. See `runtime.compiled`."""
AMPLE_VALUES = 1_000_000
"""With this many independent values, a network gets its configured size."""
WARM_UP_STEPS = 100
DECAYING_SHARE = 0.7
DECAY_TIMES = 2.0
"""Weight decay alone would shrink a weight by e this many times over a fit at the peak rate."""


class Batches(NamedTuple):
    rows: int
    """Of the fitting block."""
    size: int
    values: int
    """In one row."""
    make: Callable[[np.ndarray, np.ndarray], Any]
    """The rows of several batches in turn, and a uniform random number for each batch -> arrays of those rows."""
    parts: int = 1
    """With several, the gradient of each part of a batch is found in a call of its own, side by side."""


class Training(NamedTuple):
    network: Any
    optimizer: Any
    best_network: Any
    best_loss: Any


def train[Network](
    network: Network,
    gradient: Callable[[Network, Any], Network],
    validation_loss: Callable[[Network], Any],
    optimizer: optax.GradientTransformation,
    batches: Batches,
    *,
    steps: int,
    seed: int,
    monitor: Monitor,
) -> Network:
    """Follow `gradient(network, batch)` on random batches, and return the best network seen.

    A step's batch depends only on the seed and the step's number, on any device and after any restart.
    """
    stride = math.ceil(steps / VALIDATION_CHECKS)
    most = min(STEPS_IN_CALL, CPU_VALUES_IN_CALL // (batches.size * batches.values)) if on_cpu() else STEPS_IN_CALL
    in_call = math.ceil(stride / math.ceil(stride / max(1, most)))

    @jit
    def descend(carry: tuple[Network, Any], drawn: Any, count: int) -> tuple[Network, Any]:
        def step(number: jax.Array, carry: tuple[Network, Any]) -> tuple[Network, Any]:
            network, state = carry
            batch = jax.tree.map(lambda rows: rows.reshape(in_call, -1, *rows.shape[1:])[number], drawn)
            updates, state = optimizer.update(gradient(network, batch), state, network)
            return optax.apply_updates(network, updates), state

        return jax.lax.fori_loop(0, count, step, carry)

    of_part = jit(gradient)

    @jit
    def apply(carry: tuple[Network, Any], slopes: list[Network]) -> tuple[Network, Any]:
        updates, state = optimizer.update(jax.tree.map(lambda *own: sum(own) / len(own), *slopes), carry[1], carry[0])
        return optax.apply_updates(carry[0], updates), state

    def descend_in_parts(carry: tuple[Network, Any], drawn: Any, count: int) -> tuple[Network, Any]:
        parts = list(zip(*(np.split(rows, in_call * batches.parts) for rows in drawn), strict=True))
        for batch in batched(parts[: count * batches.parts], batches.parts):
            carry = apply(carry, side_by_side(partial(of_part, carry[0]), batch))
        return carry

    def advance(before: Training, start: int, stop: int) -> Training:
        carry, rng = (before.network, before.optimizer), np.random.default_rng([seed, start])
        for first in range(start, stop, in_call):
            uniform = rng.random((in_call, batches.size + 1))
            drawn = batches.make((uniform[:, 1:].ravel() * batches.rows).astype(np.int32), uniform[:, 0])
            some_steps = descend if batches.parts == 1 else descend_in_parts
            carry = some_steps(jax.block_until_ready(carry), drawn, min(in_call, stop - first))
        loss = np.float32(validation_loss(carry[0]))
        if not np.isfinite(loss):
            raise DivergedError(f"The fit diverged by step {stop:,} of {steps:,}. Lower its learning_rate.")
        if loss < before.best_loss:
            return Training(*carry, carry[0], loss)
        return Training(*carry, before.best_network, before.best_loss)

    # Adam starts from zeros, and making them on the device would compile a function for each shape.
    state = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), jax.eval_shape(optimizer.init, network))
    with ThreadPoolExecutor(1) as aside:  # so that the two functions compile at the same time
        first_loss = aside.submit(validation_loss, network)
        first = Training(network, state, network, np.float32(np.inf))
        last = run_resumable(advance, first, total=steps, stride=stride, phase="training", monitor=monitor)
    if last.best_loss > 2 * first_loss.result():
        raise DivergedError("The fit diverged: it ended far worse than it began. Lower its learning_rate.")
    return jax.device_get(last.best_network)


def spread_levels(effort: np.ndarray, size: int, offsets: np.ndarray) -> np.ndarray:
    """For each batch in turn, a stratified sample of `size` levels, each as frequent as its `effort`."""
    places = (np.arange(size) + offsets[:, None]).ravel() / size
    return np.searchsorted(np.cumsum(effort)[:-1] / effort.sum(), places)


def ample_share(summary: DataSummary, points: int) -> float:
    """How much of the data that a network of the configured size can use is there."""
    return min(1.0, summary.effective_snapshots * points / AMPLE_VALUES)


def fewer_steps(steps: int, share: float) -> int:
    return max(1, round(steps * max(share**0.4, 0.1)))


def gate(channels: jax.Array, axis: int = -1) -> jax.Array:
    """Products of pairs of channels, like the triads of the dynamics, tamed to grow only linearly."""
    return _product(*jnp.split(channels, 2, axis=axis))


@jax.custom_vjp
def _product(a: jax.Array, b: jax.Array) -> jax.Array:
    return a * b * jax.lax.rsqrt(1 + (a * a + b * b) / 4)


def _product_backwards(kept: tuple[jax.Array, jax.Array], slope: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Recomputing from the input is quicker than reading back all that autodiff would keep."""
    a, b = kept
    taming = jax.lax.rsqrt(1 + (a * a + b * b) / 4)
    direct = slope * taming
    through_taming = direct * taming * taming * a * b / 4
    return direct * b - through_taming * a, direct * a - through_taming * b


_product.defvjp(lambda a, b: (_product(a, b), (a, b)), _product_backwards)


def trapezoid(learning_rate: float, steps: int) -> optax.Schedule:
    def schedule(step: jax.Array) -> jax.Array:
        ramps = jnp.minimum((step + 1) / WARM_UP_STEPS, (steps - step) / (DECAYING_SHARE * steps))
        return learning_rate * jnp.minimum(ramps, 1)

    return schedule


def is_mix(network: Any) -> Any:
    return jax.tree.map_with_path(lambda path, _: path[-1].name == "mix", network)


def optimizer(learning_rate: float, steps: int, least_decay: float) -> optax.GradientTransformation:
    """AdamW on a trapezoidal schedule. Only the layers' `mix` matrices decay."""
    decay = max(min(DECAY_TIMES / (learning_rate * steps), 0.1), least_decay)
    adamw = optax.adamw(trapezoid(learning_rate, steps), b2=0.99, weight_decay=decay, mask=is_mix)
    return optax.chain(optax.clip_by_global_norm(2.0), adamw)


def least_decay(share: float) -> float:
    """Weight decay is what stops short data being memorised. `share` is from `ample_share`."""
    return min(0.05 * (share**-0.5 - 1), 1.2)
