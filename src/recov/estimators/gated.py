"""What the networks that serve many cells share: their nonlinearity and their optimiser."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

WARM_UP_STEPS = 100
DECAYING_SHARE = 0.7
DECAY_TIMES = 2.0
"""Weight decay alone would shrink a weight by e this many times over a fit at the peak rate."""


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


def optimizer(learning_rate: float, steps: int, least_decay: float) -> optax.GradientTransformation:
    """AdamW on a trapezoidal schedule. Only the layers' `mix` matrices decay."""

    def schedule(step: jax.Array) -> jax.Array:
        ramps = jnp.minimum((step + 1) / WARM_UP_STEPS, (steps - step) / (DECAYING_SHARE * steps))
        return learning_rate * jnp.minimum(ramps, 1)

    def decaying(network: Any) -> Any:
        return jax.tree.map_with_path(lambda path, _: path[-1].name == "mix", network)

    decay = max(min(DECAY_TIMES / (learning_rate * steps), 0.1), least_decay)
    adamw = optax.adamw(schedule, b2=0.99, weight_decay=decay, mask=decaying)
    return optax.chain(optax.clip_by_global_norm(2.0), adamw)


def least_decay(share: float) -> float:
    """Weight decay is what stops short data being memorised. `share` is from `training.ample_share`."""
    return min(0.05 * (share**-0.5 - 1), 1.2)
