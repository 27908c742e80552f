"""The network of `equivariant` on any grid. Each layer sees the field so far, and refines its guess at the rest.

A layer works on values at the sites, where products and stencils are local. Between layers, a few fields pass through
their modes, where a gain for each shell reaches across the whole box. Arrays are for one snapshot, with channels first.
Weights that depend on the cutoff have an axis of *knots*, and `blend` interpolates between them.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators import training
from recov.grid import Array, Grid, along_axes

VIEWS, ECHOES = 3, 2
"""Each variable is shown with this many spectra, and this many hidden fields pass through their modes."""
HEAD_PARTS = 2
DILATIONS = (1, 2, 4)
MOST_KNOTS = 10
RECOMPUTED_ABOVE = 2**15
"""With more points than this, a layer is computed again for its gradient, in place of being kept."""


@dataclass(frozen=True)
class Band:
    """The lowest waves along each axis of a grid, and a coarser grid that holds them."""

    grid: Grid
    waves: tuple[int, ...]
    shape: tuple[int, ...]

    def coefficients(self, columns: Array) -> Array:
        """(..., size) columns of any number of variables -> (..., variables, *waves)."""
        xp, places = columns.__array_namespace__(), self._places
        return xp.moveaxis(
            columns.reshape(*columns.shape[:-1], self.grid.points, -1)[..., places, :], -1, -1 - places.ndim
        )

    def columns(self, coefficients: Array) -> Array:
        """The inverse, for (variables, *waves) coefficients. Columns outside the band are 0."""
        xp, sources = coefficients.__array_namespace__(), np.full(self.grid.points, self._places.size)
        sources[self._places.ravel()] = np.arange(self._places.size)
        return xp.pad(coefficients.reshape(len(coefficients), -1), ((0, 0), (0, 1)))[:, sources].T.ravel()

    def on_sites(self, coefficients: Array) -> Array:
        return along_axes(self._bases, coefficients)

    def in_modes(self, values: Array) -> Array:
        return along_axes([basis.T for basis in self._bases], values)

    def shifted(self, values: jax.Array, axis: int, by: int) -> jax.Array:
        """Past a bounded axis's end lies its mirror image."""
        if not by:
            return values
        if axis not in self.grid.bounded:
            return jnp.roll(values, by, axis + 1)
        size, widths = self.shape[axis], [(0, 0)] * values.ndim
        widths[axis + 1] = max(by, 0), max(-by, 0)
        return jax.lax.slice_in_dim(
            jnp.pad(values, widths, "symmetric"), max(-by, 0), max(-by, 0) + size, axis=axis + 1
        )

    @cached_property
    def shells(self) -> np.ndarray:
        return self.grid.with_variables(1).shells[self._places]

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.zeros(self.grid.shape, int)
        places[*self.grid.with_variables(1).waves] = np.arange(self.grid.points)
        return places[tuple(map(slice, self.waves))]

    @cached_property
    def _bases(self) -> list[np.ndarray]:
        coarser = Grid(self.shape, bounded=self.grid.bounded)
        return [coarser.line(axis).basis()[:, :count].astype(np.float32) for axis, count in enumerate(self.waves)]


class Inputs(NamedTuple):
    seen: Array
    """(variables, *waves): the observed field, with unit variance in each shell."""
    hidden: Array
    """Where a guess may change it."""
    spectra: Array
    """(views, variables, shells): the factors that give it each of its spectra."""
    places: Array
    """(channels, *shape): marks of position, along any axis where that matters."""
    position: Array
    """Of the cutoff, from 0 for the lowest to 1 for the highest."""


class Layer(eqx.Module):
    mix: Array
    bias: Array
    read: Array
    """From the channels to an update of each variable, and to the echoes."""
    gain: Array
    """(knots, fields, shells), for the views and the echoes that it is shown, and for its updates."""


class Head(eqx.Module):
    read: Array
    gain: Array


class RefiningNetwork(eqx.Module):
    layers: list[Layer]
    head: Head | None
    """Gives a target that is not linear in the field."""

    def __call__(self, band: Band, inputs: Inputs) -> list[jax.Array]:
        """The (variables, *waves) coefficients of the completed field, and of any head's target."""
        knots, variables = len(self.layers[0].bias), len(inputs.seen)
        blend = jnp.maximum(0, 1 - jnp.abs(inputs.position * (knots - 1) - np.arange(knots)))

        def refine(layer: Layer, field: jax.Array, h: jax.Array, echoes: jax.Array, dilation: int) -> tuple:
            of_views, of_updates, of_echoes = jnp.split(
                jnp.tensordot(blend, layer.gain, 1), [VIEWS * variables, -ECHOES]
            )
            views = (of_views * inputs.spectra.reshape(len(of_views), -1))[:, band.shells] * jnp.concatenate(
                [field] * VIEWS
            )
            shown = band.on_sites(jnp.concatenate([views, of_echoes[: len(echoes), band.shells] * echoes]))
            parts = [*_around(band, shown[: len(views)], 1, diagonals=True), shown[len(views) :], inputs.places]
            parts += _around(band, h, dilation, diagonals=False) if len(h) else []
            mixed = jnp.tensordot(layer.mix.T, jnp.concatenate(parts), 1)
            change = training.gate(mixed + jnp.expand_dims(blend @ layer.bias, range(1, mixed.ndim)), axis=0) / 2
            h = h + change if len(h) else change
            update, echoes = jnp.split(band.in_modes(jnp.tensordot(layer.read, h, 1)), [variables])
            return field + inputs.hidden * of_updates[:, band.shells] * update, h, echoes

        step = jax.checkpoint(refine, static_argnums=4) if np.prod(band.shape) > RECOMPUTED_ABOVE else refine
        field, h, echoes = inputs.seen, jnp.zeros((0, *band.shape)), jnp.zeros((0, *band.waves))
        for number, layer in enumerate(self.layers):
            field, h, echoes = step(layer, field, h, echoes, DILATIONS[(number - 1) % len(DILATIONS)])
        if self.head is None:
            return [field]
        gain = jnp.tensordot(blend, self.head.gain, 1)[..., band.shells]
        parts = band.in_modes(jnp.tensordot(self.head.read, h, 1)).reshape(-1, *gain.shape[1:])
        return [field, jnp.sum(gain * parts, axis=0)]


def initial_network(
    grid: Grid, *, levels: int, targets: int, places: int, width: int, layers: int, seed: int
) -> RefiningNetwork:
    """`targets` is the number of the head's variables, or 0 for no head."""
    rng, knots, shells = np.random.default_rng(seed), min(levels, MOST_KNOTS), grid.top + 1
    variables, dimensions = grid.variables, len(grid.shape)

    def layer(number: int) -> Layer:
        inputs = len(_offsets(dimensions, diagonals=True)) * VIEWS * variables + places
        if number:
            inputs += ECHOES + len(_offsets(dimensions, diagonals=False)) * width
        read = rng.normal(size=(variables + ECHOES, width)) * np.repeat([0.02, 0.2], [variables, ECHOES])[:, None]
        gain = np.ones((knots, (VIEWS + 1) * variables + ECHOES, shells))
        return Layer(rng.normal(size=(inputs, 2 * width)) / np.sqrt(inputs), np.zeros((knots, 2 * width)), read, gain)

    head = None
    if targets:
        head = Head(
            0.02 * rng.normal(size=(HEAD_PARTS * targets, width)), np.ones((knots, HEAD_PARTS, targets, shells))
        )
    return jax.tree.map(np.float32, RefiningNetwork(list(map(layer, range(layers))), head))


def _offsets(dimensions: int, *, diagonals: bool) -> list[tuple[int, ...]]:
    """To a site and its neighbours. A volume has too many diagonal ones."""
    most = 2 if diagonals and dimensions < 3 else 1
    return [offset for offset in product((-1, 0, 1), repeat=dimensions) if np.count_nonzero(offset) <= most]


def _around(band: Band, values: jax.Array, spacing: int, *, diagonals: bool) -> list[jax.Array]:
    copies = []
    for offset in _offsets(len(band.shape), diagonals=diagonals):
        copies.append(values)
        for axis, step in enumerate(offset):
            copies[-1] = band.shifted(copies[-1], axis, step * spacing)
    return copies
