"""Linear operations on a ring. Sites are the first axis, so that a neighbour is a contiguous slice."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier

MOST_SITES_BY_MATRIX = 256
"""Up to here a matrix product is a faster Fourier transform than the FFT."""


def on_grid(columns: jax.Array) -> jax.Array:
    """The orthonormal transform from (columns, batch) to (sites, batch)."""
    sites = len(columns)
    if sites <= MOST_SITES_BY_MATRIX:
        return jnp.asarray(fourier.orthonormal_basis(sites), np.float32) @ columns
    k = fourier.wavenumbers(sites)
    scaled = columns.T / np.sqrt(np.bincount(k)[k], dtype=np.float32)
    zero = jnp.zeros_like(scaled[:, :1])
    parts = jnp.hstack([scaled[:, :1], zero, scaled[:, 1:], zero[:, : 1 - sites % 2]])
    return jnp.fft.irfft(jax.lax.complex(parts[:, ::2], parts[:, 1::2]), sites, norm="ortho").T


def as_columns(field: jax.Array) -> jax.Array:
    """Its inverse, which is its transpose."""
    return jax.linear_transpose(on_grid, field)(field)[0]


def neighbours(ring: jax.Array, count: int, spacing: int = 1) -> list[jax.Array]:
    """`count` shifted copies along the first axis, which make a convolution one matrix product."""
    sites, reach = len(ring), count // 2 * spacing
    laps = jnp.concatenate([ring] * -(-reach // sites))
    padded = jnp.concatenate([laps[-reach:], ring, laps[:reach]])
    return [padded[i * spacing :][:sites] for i in range(count)]


@partial(jax.custom_vjp, nondiff_argnums=(3,))
def convolve(h: jax.Array, local: jax.Array, mix: jax.Array, spacing: int) -> jax.Array:
    """Mix (sites, batch, c) channels at three sites `spacing` apart with `local` channels at the middle one.

    The gradient is written out: XLA's own pads and transposes far more, and costs a fifth of a step.
    """
    return _convolve_and_keep(h, local, mix, spacing)[0]


def _convolve_and_keep(h: jax.Array, local: jax.Array, mix: jax.Array, spacing: int) -> tuple[jax.Array, tuple]:
    features = jnp.concatenate([*neighbours(h, 3, spacing), local], axis=-1)
    return features @ mix, (h, features, mix)


def _convolve_backwards(spacing: int, kept: tuple, slope: jax.Array) -> tuple[jax.Array, ...]:
    h, features, mix = kept
    left, middle, right, local = jnp.split(slope @ mix.T, h.shape[-1] * np.arange(1, 4), axis=-1)
    by_mix = slope.reshape(-1, mix.shape[1]).T @ features.reshape(-1, mix.shape[0])
    return jnp.roll(left, -spacing, axis=0) + middle + jnp.roll(right, spacing, axis=0), local, by_mix.T


convolve.defvjp(_convolve_and_keep, _convolve_backwards)
