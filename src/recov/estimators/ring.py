"""Linear operations on a ring, for arrays whose axes are (channels, sites, batch).

In that order a neighbour is a contiguous slice, and every loop runs over sites × batch values at a stretch.
"""

from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np

from recov.grid import ring

MOST_SITES_BY_MATRIX = 256
"""Up to here a matrix product is a faster Fourier transform than the FFT."""


def on_grid(columns: jax.Array) -> jax.Array:
    """The orthonormal transform from (columns, batch) to (sites, batch)."""
    sites = len(columns)
    if sites <= MOST_SITES_BY_MATRIX:
        return _basis(sites) @ columns
    scaled = columns.T / ring(sites).norms.astype(np.float32)
    zero = jnp.zeros_like(scaled[:, :1])
    parts = jnp.hstack([scaled[:, :1], zero, scaled[:, 1:], zero[:, : 1 - sites % 2]])
    return jnp.fft.irfft(jax.lax.complex(parts[:, ::2], parts[:, 1::2]), sites, norm="ortho").T


@cache
def _basis(sites: int) -> np.ndarray:
    return ring(sites).basis().astype(np.float32)


def as_columns(field: jax.Array) -> jax.Array:
    """Its inverse, which is its transpose."""
    return jax.linear_transpose(on_grid, field)(field)[0]


@partial(jax.custom_vjp, nondiff_argnums=(1,))
def neighbours(field: jax.Array, count: int) -> jax.Array:
    """(sites, batch) -> (count, sites, batch) shifted copies, which make a convolution one matrix product."""
    sites = len(field)
    return field[(np.arange(count)[:, None] - count // 2 + np.arange(sites)) % sites]


def _neighbours_backwards(count: int, _: None, slope: jax.Array) -> tuple[jax.Array]:
    """Gathering again is quicker than the scatter that autodiff would use."""
    sites, taps = slope.shape[1], np.arange(count)[:, None]
    return (slope[taps, (np.arange(sites) + count // 2 - taps) % sites].sum(axis=0),)


neighbours.defvjp(lambda field, count: (neighbours(field, count), None), _neighbours_backwards)


def mixed(mix: jax.Array, channels: jax.Array) -> jax.Array:
    """(c, d) weights turn c channels into d, at every site."""
    return (mix.T @ channels.reshape(len(channels), -1)).reshape(-1, *channels.shape[1:])


@partial(jax.custom_vjp, nondiff_argnums=(3,))
def convolve(h: jax.Array, local: list[jax.Array], mix: jax.Array, spacing: int) -> jax.Array:
    """Mix the channels `h` at three sites `spacing` apart with the `local` channels at the middle one.

    The gradient is written out: XLA's own pads and transposes far more.
    """
    return _convolve_and_keep(h, local, mix, spacing)[0]


def _convolve_and_keep(h: jax.Array, local: list[jax.Array], mix: jax.Array, spacing: int) -> tuple[jax.Array, tuple]:
    parts = [jnp.roll(h, spacing, axis=1), h, jnp.roll(h, -spacing, axis=1), *local]
    features = jnp.concatenate(parts)
    return mixed(mix, features), ([part[:, :0] for part in parts], features, mix)


def _convolve_backwards(spacing: int, kept: tuple, slope: jax.Array) -> tuple:
    parts, features, mix = kept
    left, middle, right, *local = jnp.split(mixed(mix.T, slope), np.cumsum([len(part) for part in parts[:-1]]))
    by_mix = features.reshape(len(features), -1) @ slope.reshape(len(slope), -1).T
    return jnp.roll(left, -spacing, axis=1) + middle + jnp.roll(right, spacing, axis=1), local, by_mix


convolve.defvjp(_convolve_and_keep, _convolve_backwards)
