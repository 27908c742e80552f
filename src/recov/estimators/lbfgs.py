"""Full-batch L-BFGS refinement, with the batch taken in slices (§V.1)."""

from functools import partial
from typing import Any

import jax
import optax

from recov.estimators.slices import mean_over_slices, slice_rows
from recov.estimators.training import Loss, Weights
from recov.progress import Monitor, run_resumable


def refine(weights: Weights, loss: Loss, fitting: jax.Array, *, iterations: int, monitor: Monitor) -> Weights:
    optimizer = optax.lbfgs()

    @jax.jit
    def iterate(weights: Weights, state: Any, rows: jax.Array) -> tuple[Weights, Any]:
        # Differentiating slice by slice holds one slice's activations, not the whole batch's.
        @jax.custom_vjp
        def full_loss(weights: Weights) -> jax.Array:
            return mean_over_slices(partial(loss, weights), rows, slice_rows())

        full_loss.defvjp(
            lambda weights: mean_over_slices(partial(jax.value_and_grad(loss), weights), rows, slice_rows()),
            lambda gradient, scale: (optax.tree.scale(scale, gradient),),
        )
        value, gradient = optax.value_and_grad_from_state(full_loss)(weights, state=state)
        updates, state = optimizer.update(gradient, state, weights, value=value, grad=gradient, value_fn=full_loss)
        return optax.apply_updates(weights, updates), state

    def advance(carry: tuple[Weights, Any], start: int, stop: int) -> tuple[Weights, Any]:
        return jax.device_get(iterate(*carry, fitting))

    first = jax.device_get((weights, optimizer.init(weights)))
    return run_resumable(advance, first, total=iterations, stride=1, phase="L-BFGS", monitor=monitor)[0]
