"""Advance any system in float64 and sample its trajectory."""

import math
from functools import partial

import jax
import numpy as np

from recov.runtime.compiled import jit
from recov.systems.base import System

MEMBERS_AT_ONCE = 64
"""Members advanced together: few enough that a step's stages stay in a core's cache."""
VALUES_IN_CALL = 2**22
"""Steps times the size of the state, in one compiled call. See `runtime.compiled`."""


def sample(system: System, state: np.ndarray, *, count: int, stride: int) -> np.ndarray:
    """(variables, members) -> (members, count, variables): the state after every `stride` steps."""
    groups = np.array_split(state, math.ceil(state.shape[1] / MEMBERS_AT_ONCE), axis=1)
    with jax.enable_x64(True):
        snapshots = np.concatenate([_sample_group(system, group, count, stride) for group in groups])
    system.require_finite(snapshots)
    return snapshots


def last_state(snapshots: np.ndarray) -> np.ndarray:
    """The (variables, members) state from which `sample` continues these snapshots."""
    return snapshots[:, -1].T


def advance(system: System, state: np.ndarray, steps: int) -> np.ndarray:
    """The (variables, members) state `steps` steps later."""
    return last_state(sample(system, state, count=1, stride=steps))


def steps_in_call(variables: int, members: int, *, is_ring: bool) -> int:
    """On a ring, a step's scratch memory can be that of a (variables, variables) matrix, however few the members."""
    return max(1, VALUES_IN_CALL // (variables * (max(variables, members) if is_ring else members)))


def _sample_group(system: System, state: np.ndarray, count: int, stride: int) -> np.ndarray:
    most_steps = steps_in_call(*state.shape, is_ring=system.grid.is_ring)
    calls = math.ceil(count / max(1, most_steps // max(1, stride)))
    pieces = []
    for _ in range(calls):
        steps = stride
        while steps > most_steps:
            state, steps = _scan(system, state, 1, most_steps)[0], steps - most_steps
        state, piece = _scan(system, state, math.ceil(count / calls), steps)
        pieces.append(np.asarray(piece))
    return np.concatenate(pieces)[:count].transpose(2, 0, 1)


@partial(jit, static_argnames=("system", "count"))
def _scan(system: System, state: jax.Array, count: int, stride: int) -> tuple[jax.Array, jax.Array]:
    def next_snapshot(x: jax.Array, _: None) -> tuple[jax.Array, jax.Array]:
        x = jax.lax.fori_loop(0, stride, lambda _, x: system.step(x), x)
        return x, x

    return jax.lax.scan(next_snapshot, state, length=count)
