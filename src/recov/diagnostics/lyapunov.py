"""The Lyapunov spectrum, by following a full set of tangent vectors and re-orthonormalising them."""

import math
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.systems import Ensemble
from recov.systems.base import System
from recov.systems.integration import advance, steps_in_call

STEPS_BETWEEN_QR = 5
LEADING = 4
"""Beyond a ring, only this many exponents are followed."""
ALIGNING_SHARE = 0.05
"""The tangent vectors turn into place for this share of the run, beyond the part that is averaged."""


def measure(ensemble: Ensemble, *, duration: float) -> dict[str, Any]:
    system = ensemble.system.built
    state = advance(system, system.start("random", 1, ensemble.seed), ensemble.burn_in)
    exponents = spectrum(system, state, steps=round(duration / system.time_step))
    return {"exponents": exponents, "kaplan_yorke": kaplan_yorke(exponents) if system.grid.is_ring else np.nan}


def spectrum(system: System, state: np.ndarray, *, steps: int) -> np.ndarray:
    """The exponents, largest first, along `steps` steps from a (variables, 1) state on the attractor."""
    size, rounds = len(state), max(1, steps // STEPS_BETWEEN_QR)
    total = rounds + int(ALIGNING_SHARE * rounds)
    count = size if system.grid.is_ring else LEADING
    in_call = min(total, math.ceil(steps_in_call(size, count, is_ring=system.grid.is_ring) / STEPS_BETWEEN_QR / 2))
    # On a long ring, vectors that each start at one site take very long to turn into place.
    carry, parts = (state, np.linalg.qr(np.random.default_rng(0).normal(size=(size, count)))[0]), []
    with jax.enable_x64(True):
        for _ in range(math.ceil(total / in_call)):
            carry, growth = _log_growth(system, carry, in_call)
            parts.append(np.asarray(growth))
    growth = np.concatenate(parts)[-rounds:]
    system.require_finite(growth)
    return np.sort(growth.mean(axis=0))[::-1] / (STEPS_BETWEEN_QR * system.time_step)


def kaplan_yorke(exponents: np.ndarray) -> float:
    """The fractional count of leading exponents at which their sum crosses zero."""
    sums = np.r_[0, np.cumsum(exponents)]
    whole = int(np.flatnonzero(sums >= 0)[-1])
    return float(whole if whole == len(exponents) else whole + sums[whole] / -exponents[whole])


@partial(jax.jit, static_argnames=("system", "rounds"))
def _log_growth(system: System, state_and_frame: tuple[jax.Array, jax.Array], rounds: int) -> tuple[Any, jax.Array]:
    def flow(x: jax.Array) -> jax.Array:
        return jax.lax.fori_loop(0, STEPS_BETWEEN_QR, lambda _, x: system.step(x), x)

    def one_round(carry: tuple[jax.Array, jax.Array], _: None) -> tuple[tuple[jax.Array, jax.Array], jax.Array]:
        x, frame = carry
        copies, stretched = jax.jvp(flow, (jnp.broadcast_to(x, frame.shape),), (frame,))
        frame, triangle = jnp.linalg.qr(stretched)
        return (copies[:, :1], frame), jnp.log(jnp.maximum(jnp.abs(jnp.diag(triangle)), 1e-300))

    return jax.lax.scan(one_round, state_and_frame, length=rounds)
