"""The circular network of `equivariant`. It fills in what is unobserved, and each layer sees the field so far.

Arrays have the axes (channels, sites, batch). Weights that depend on the cutoff have an axis of *knots*, and
`blend` is each row's (knots, batch) interpolation between them.
"""

from collections.abc import Callable
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators import ring, training
from recov.grid import Array, Grid
from recov.tasks import Task

FIRST_STENCIL, FIELD_STENCIL, ECHO_STENCIL = 15, 9, 7
DILATIONS = (1, 2, 3)
MOST_KNOTS = 20


class ObservedField(NamedTuple):
    seen: jax.Array
    """(sites, batch) columns of the least field that agrees with the observation."""
    hide: Callable[[jax.Array], jax.Array]
    """Keeps the part of such columns that the observation says nothing about."""
    places: list[jax.Array]
    """(channels, sites, batch) marks of where the observed sites or boxes are, if there are any."""


class Gate(eqx.Module):
    """A convolution's weights, and the nonlinearity after it."""

    mix: Array
    offset: Array
    """For each channel, or for each site and channel."""
    bias: Array

    def __call__(self, mixed: jax.Array, blend: jax.Array) -> jax.Array:
        offset = self.offset.reshape(-1, len(mixed)).T[:, :, None]
        return training.gate(mixed + (offset + (self.bias.T @ blend)[:, None]), axis=0)


class Readout(eqx.Module):
    """From channels to the columns of a field."""

    weights: Array
    gain: Array
    """For each mode and knot."""

    def columns(self, h: jax.Array) -> jax.Array:
        return ring.as_columns(ring.mixed(self.weights[:, None], h)[0])

    def gains(self, grid: Grid, blend: jax.Array) -> jax.Array:
        return self.gain[grid.shells] @ blend


class Refinement(eqx.Module):
    readout: Readout
    gate: Gate
    scale: Array


class CircularNetwork(eqx.Module):
    first: Gate
    layers: list[Refinement]
    out: Readout
    head: Readout | None
    """Gives a second field, for a target that is not linear in the first."""

    def __call__(self, grid: Grid, observed: ObservedField, position: jax.Array) -> list[jax.Array]:
        """(sites, batch) columns of the completed field, and of the head's.

        `position` places each row's cutoff between the lowest, 0, and the highest, 1.
        """
        seen, hide, places = observed
        knots = len(self.first.bias)
        blend = jnp.maximum(0, 1 - jnp.abs(position * (knots - 1) - np.arange(knots)[:, None]))

        def around(columns: jax.Array, stencil: int) -> jax.Array:
            return ring.neighbours(ring.on_grid(columns), stencil)

        guess = jnp.zeros_like(seen)
        h = self.first(ring.mixed(self.first.mix, jnp.concatenate([around(seen, FIRST_STENCIL), *places])), blend)
        for number, layer in enumerate(self.layers):
            update = layer.readout.columns(h) * layer.readout.gains(grid, blend)
            accepted = hide(update)
            guess += accepted
            local = [around(seen + guess, FIELD_STENCIL), around(update - accepted, ECHO_STENCIL), *places]
            mixed = ring.convolve(h, local, layer.gate.mix, DILATIONS[number % len(DILATIONS)])
            h += (layer.scale.T @ blend / 2)[:, None] * layer.gate(mixed, blend)
        field = seen + hide((guess + hide(self.out.columns(h))) * self.out.gains(grid, blend))
        return [field] if self.head is None else [field, self.head.columns(h) * self.head.gains(grid, blend)]


def initial_network(task: Task, *, places: int, width: int, layers: int, by_site: bool, seed: int) -> CircularNetwork:
    rng, grid, knots = np.random.default_rng(seed), task.grid, min(len(task.cutoffs), MOST_KNOTS)

    def normal(*shape: int, gain: float) -> np.ndarray:
        return rng.normal(size=shape) * gain / np.sqrt(shape[0])

    def gate(inputs: int, gain: float) -> Gate:
        offset = np.zeros((grid.size, 1, 2 * width) if by_site else 2 * width)
        return Gate(normal(inputs + places, 2 * width, gain=gain), offset, np.zeros((knots, 2 * width)))

    def readout() -> Readout:
        return Readout(normal(width, gain=0.1), np.ones((grid.top + 1, knots)))

    first, out, readouts = gate(FIRST_STENCIL, 1), readout(), [readout() for _ in range(layers)]
    head, inputs = None if task.target.LINEAR else readout(), 3 * width + FIELD_STENCIL + ECHO_STENCIL
    refinements = [Refinement(one, gate(inputs, 0.8), np.ones((knots, width))) for one in readouts]
    return jax.tree.map(np.float32, CircularNetwork(first, refinements, out, head))
