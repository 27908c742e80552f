"""Fields whose recoverability is known exactly."""

import numpy as np


def independent_modes(rows, sites, seed=0):
    """Complex modes of unit variance, as `numpy.fft.rfft` lays them out."""
    return np.fft.rfft(np.random.default_rng(seed).normal(size=(rows, sites)), norm="ortho")


def on_grid(modes, sites, decades=0):
    return np.fft.irfft(modes * np.logspace(0, -decades, modes.shape[1]), sites, norm="ortho")


def planted_triad(rows, sites, share, *, decades=0, seed=0):
    """R(5 | k_cut) is `share` for k_cut >= 3, through x̂₂·x̂₃. Below that, and for other modes, R is 0."""
    modes = independent_modes(rows, sites, seed)
    modes[:, 5] = np.sqrt(share) * modes[:, 2] * modes[:, 3] + np.sqrt(1 - share) * modes[:, 5]
    return on_grid(modes, sites, decades)


def autoregressive(shape, persistence, seed=0):
    """Independent AR(1) series of unit variance along the first axis."""
    from scipy.signal import lfilter

    noise = np.random.default_rng(seed).normal(size=shape)
    noise[1:] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], noise, axis=0)


def weather(times, *shape, persistence=0.7, scale=4, seed=0):
    """A smooth periodic field of unit variance whose modes are independent and Gaussian, so that R is 0."""
    axes = tuple(range(1, 1 + len(shape)))
    wavenumbers = np.meshgrid(*(np.fft.fftfreq(size) * size for size in shape), indexing="ij")
    modes = np.fft.fftn(autoregressive((times, *shape), persistence, seed), axes=axes)
    field = np.fft.ifftn(modes * (1 + np.sum(np.square(wavenumbers), axis=0) / scale**2) ** -1.25, axes=axes).real
    return field / field.std()


def shells_of(shape, lengths=None, *, rounded=True):
    """Of the modes as `numpy.fft.fftn` lays them out."""
    lengths = shape if lengths is None else lengths
    axes = (np.fft.fftfreq(size) * size * max(lengths) / side for size, side in zip(shape, lengths, strict=True))
    size = np.sqrt(np.sum(np.square(np.meshgrid(*axes, indexing="ij")), axis=0))
    return np.floor(size + 0.5 + 1e-9).astype(int) if rounded else size


def planted_product(rows, shape, share, *, k=3, k_cut=2, decades=4, seed=0):
    """(rows, 2, *shape), with a steep spectrum. The second variable's R(k | k_cut) is `share`, through the product
    of both variables' shells 1 to k_cut. Every other shell is Gaussian, and independent of those below it.
    """
    axes, shells = tuple(range(-len(shape), 0)), shells_of(shape)
    modes = np.fft.fftn(np.random.default_rng(seed).normal(size=(rows, 2, *shape)), axes=axes)
    low = np.fft.ifftn(modes * ((shells > 0) & (shells <= k_cut)), axes=axes).real
    product = np.fft.fftn(low[:, 0] * low[:, 1], axes=axes)[:, shells == k]
    product *= np.sqrt(np.prod(shape) / np.mean(np.abs(product) ** 2))
    modes[:, 1, shells == k] = np.sqrt(share) * product + np.sqrt(1 - share) * modes[:, 1, shells == k]
    return np.fft.ifftn(modes * 10.0 ** (-decades * shells / shells.max()), axes=axes).real
