"""Advance any system in float64 and sample its trajectory."""

from functools import partial

import jax
import numpy as np

from recov.compilation import WIDEST_VECTORS
from recov.systems.base import System

MEMBERS_AT_ONCE = 64
"""Members advanced together: few enough that a step's stages stay in a core's cache."""


def sample(system: System, state: np.ndarray, *, count: int, stride: int) -> np.ndarray:
    """(variables, members) -> (members, count, variables): the state after every `stride` steps."""
    groups = np.array_split(state, -(-state.shape[1] // MEMBERS_AT_ONCE), axis=1)
    with jax.enable_x64(True):
        runs = [np.asarray(_scan(system, group, count, stride)).transpose(2, 0, 1) for group in groups]
    snapshots = np.concatenate(runs)
    system.require_finite(snapshots)
    return snapshots


def last_state(snapshots: np.ndarray) -> np.ndarray:
    """The (variables, members) state from which `sample` continues these snapshots."""
    return snapshots[:, -1].T


def advance(system: System, state: np.ndarray, steps: int) -> np.ndarray:
    """The (variables, members) state `steps` steps later."""
    return last_state(sample(system, state, count=1, stride=steps))


@partial(jax.jit, static_argnames=("system", "count"), compiler_options=WIDEST_VECTORS)
def _scan(system: System, state: jax.Array, count: int, stride: int) -> jax.Array:
    def next_snapshot(x: jax.Array, _: None) -> tuple[jax.Array, jax.Array]:
        x = jax.lax.fori_loop(0, stride, lambda _, x: system.step(x), x)
        return x, x

    return jax.lax.scan(next_snapshot, state, length=count)[1]
