"""The network of `equivariant` on any grid. Each layer sees the field so far, and refines its guess at the rest.

A layer works on values at the sites, where products and stencils are local. Between layers, a few fields pass through
their modes, where a gain for each shell reaches across the whole box. The first layers work on coarse grids.

Arrays are for one snapshot, with channels first. Weights that depend on the cutoff have an axis of *knots*, and
`blend` interpolates between them.
"""

from itertools import cycle, product
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators import training
from recov.estimators.bands import Band
from recov.grid import Array, Grid

VIEWS, ECHOES = 3, 2
"""Each variable is shown with this many spectra, and this many hidden fields pass through their modes."""
HEAD_PARTS = 2
DILATIONS = (4, 1, 2)
NEAR_BELOW, NEAR_ABOVE = 4, 7
MOST_KNOTS = 10
RECOMPUTED_ABOVE = 2**15
"""With more points than this, a layer is computed again for its gradient, in place of being kept."""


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
    edge: Array
    """The highest shell that is observed whole."""


class Layer(eqx.Module):
    mix: Array
    bias: Array
    scale: Array
    read: Array
    """From the channels to an update of each variable, and to the echoes."""
    gain: Array
    """(knots, fields, shells), for its views, its updates and the echoes that it is shown."""
    near_gain: Array
    """(fields, shells around the cutoff): a further factor, which can follow the cutoff sharply."""


class Tier(eqx.Module):
    """The layers on one band."""

    lift: Array
    """From the channels of the tier before."""
    layers: list[Layer]


class Head(eqx.Module):
    read: Array
    gain: Array


class RefiningNetwork(eqx.Module):
    tiers: list[Tier]
    head: Head | None
    """Gives a target that is not linear in the field."""

    def __call__(self, finest: Band, inputs: Inputs) -> list[jax.Array]:
        """The (variables, *waves) coefficients of the completed field, and of any head's target."""
        knots, variables = len(self.tiers[0].layers[0].bias), len(inputs.seen)
        blend = jnp.maximum(0, 1 - jnp.abs(inputs.position * (knots - 1) - np.arange(knots)))
        near = jnp.clip(np.arange(finest.grid.top + 1) - inputs.edge + NEAR_BELOW, 0, NEAR_BELOW + NEAR_ABOVE)

        def refine(band: Band, dilation: int, layer: Layer, places: jax.Array, state: _State) -> _State:
            field, h, echoes = state
            gain = jnp.tensordot(blend, layer.gain, 1) * layer.near_gain[:, near]
            of_views, of_updates, of_echoes = jnp.split(gain, [VIEWS * variables, -ECHOES])
            of_views *= inputs.spectra.reshape(len(of_views), -1)
            views = of_views[:, band.shells] * jnp.concatenate([band.fitted(field)] * VIEWS)
            shown = band.on_sites(jnp.concatenate([views, of_echoes[: len(echoes), band.shells] * echoes]))

            parts = [*_around(band, shown[: len(views)], 1, diagonals=True), shown[len(views) :], places]
            parts += _around(band, h, dilation, diagonals=False) if len(h) else []
            bias, scale = (jnp.expand_dims(blend @ own, range(1, h.ndim)) for own in (layer.bias, layer.scale))
            change = scale / 2 * training.gate(jnp.tensordot(layer.mix.T, jnp.concatenate(parts), 1) + bias, axis=0)
            h = h + change if len(h) else change

            update, echoes = jnp.split(band.in_modes(jnp.tensordot(layer.read, h, 1)), [variables])
            return _State(field + inputs.hidden * finest.fitted(of_updates[:, band.shells] * update), h, echoes)

        bands, dilations = finest.pyramid(), cycle(DILATIONS)
        state = _State(inputs.seen, jnp.zeros((0, *bands[0].shape)), jnp.zeros((0, *bands[0].waves)))
        for tier, band, before in zip(self.tiers, bands, [None, *bands], strict=False):
            if before:
                h = band.resampled(jnp.tensordot(tier.lift, state.h, 1), before)
                state = _State(state.field, h, band.fitted(state.echoes))
            places = band.resampled(inputs.places, finest)
            step = jax.checkpoint(refine, static_argnums=(0, 1)) if band.points > RECOMPUTED_ABOVE else refine
            for layer in tier.layers:
                state = step(band, next(dilations), layer, places, state)
        if self.head is None:
            return [state.field]
        gain = jnp.tensordot(blend, self.head.gain, 1)[..., finest.shells]
        parts = finest.in_modes(jnp.tensordot(self.head.read, state.h, 1)).reshape(gain.shape)
        return [state.field, jnp.sum(gain * parts, axis=0)]


class _State(NamedTuple):
    field: jax.Array
    """Coefficients in the finest band."""
    h: jax.Array
    """Channels at the sites of the present band."""
    echoes: jax.Array
    """Coefficients there."""


def tier_sizes(finest: Band, *, width: int, layers: int, has_head: bool) -> list[tuple[int, int]]:
    """The width and the layers of each. Coarse tiers cost little, so they get more, unless the target is local."""
    count = len(finest.pyramid())
    if count == 1:
        shares = [(1.25, 0.7)]
    else:
        last = (0.75, 0.25) if finest.points > RECOMPUTED_ABOVE else (1, 0.7 if has_head else 0.45)
        shares = [(2, 0.35 if has_head or count > 2 else 0.8), *[(1.5, 0.25)] * (count - 2), last]
    return [(round(wider * width), max(1, round(deeper * layers))) for wider, deeper in shares]


def initial_network(
    grid: Grid, sizes: list[tuple[int, int]], *, levels: int, targets: int, places: int, seed: int
) -> RefiningNetwork:
    """`targets` is the number of the head's variables, or 0 for no head."""
    rng, knots, shells = np.random.default_rng(seed), min(levels, MOST_KNOTS), grid.top + 1
    variables, dimensions, fields = grid.variables, len(grid.shape), (VIEWS + 1) * grid.variables + ECHOES

    def layer(width: int, *, is_first: bool) -> Layer:
        inputs = len(_offsets(dimensions, diagonals=True)) * VIEWS * variables + places
        if not is_first:
            inputs += ECHOES + len(_offsets(dimensions, diagonals=False)) * width
        return Layer(
            mix=rng.normal(size=(inputs, 2 * width)) / np.sqrt(inputs),
            bias=np.zeros((knots, 2 * width)),
            scale=np.ones((knots, width)),
            read=rng.normal(size=(variables + ECHOES, width)) * np.repeat([0.02, 0.2], [variables, ECHOES])[:, None],
            gain=np.ones((knots, fields, shells)),
            near_gain=np.ones((fields, NEAR_BELOW + 1 + NEAR_ABOVE)),
        )

    tiers, before, head = [], 0, None
    for width, count in sizes:
        layers = [layer(width, is_first=not before and not number) for number in range(count)]
        tiers.append(Tier(rng.normal(size=(width, before)) / np.sqrt(before or 1), layers))
        before = width
    if targets:
        gain = np.ones((knots, HEAD_PARTS, targets, shells))
        head = Head(0.02 * rng.normal(size=(HEAD_PARTS * targets, before)), gain)
    return jax.tree.map(lambda own: own.astype(np.float32), RefiningNetwork(tiers, head))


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
