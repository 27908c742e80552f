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
