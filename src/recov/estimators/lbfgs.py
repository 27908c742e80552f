"""Full-batch L-BFGS refinement, with the batch taken in slices (§V.1)."""

from collections.abc import Callable
from typing import Any

import jax
import optax

from recov.grid import Array
from recov.runtime.compiled import mean_over_rows
from recov.runtime.progress import Monitor, run_resumable


def refine[Network](
    network: Network, loss: Callable[[Network, jax.Array], jax.Array], rows: Array, *, iterations: int, monitor: Monitor
) -> Network:
    """The line search runs in Python, so that no compiled call passes over all the rows. See `runtime.compiled`."""
    optimizer, with_gradient = optax.lbfgs(), jax.value_and_grad(loss)

    def evaluate(network: Network) -> tuple[jax.Array, Network]:
        with jax.disable_jit(False):
            return jax.device_put(mean_over_rows(with_gradient, network, rows))

    full_loss = jax.custom_vjp(lambda network: evaluate(network)[0])
    full_loss.defvjp(evaluate, lambda gradient, scale: (optax.tree.scale(scale, gradient),))

    def iterate(carry: tuple[Network, Any], start: int, stop: int) -> tuple[Network, Any]:
        network, state = jax.device_put(carry)
        with jax.disable_jit():
            value, gradient = optax.value_and_grad_from_state(full_loss)(network, state=state)
            updates, state = optimizer.update(gradient, state, network, value=value, grad=gradient, value_fn=full_loss)
        return jax.device_get((optax.apply_updates(network, updates), state))

    first = jax.device_get((network, optimizer.init(network)))
    return run_resumable(iterate, first, total=iterations, stride=1, phase="L-BFGS", monitor=monitor)[0]
