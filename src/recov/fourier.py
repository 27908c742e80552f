"""Fourier modes of a periodic field as real columns (Eqs. 19–25).

A field on N sites has N columns: Re x̂₀, Re x̂₁, Im x̂₁, Re x̂₂, … For even N the last is the
real Nyquist mode. The observation at any cutoff is therefore a prefix of the columns.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

ROUND_OFF = 1e-14
"""A mode this small beside the field's largest holds only float64 round-off."""


def wavenumbers(sites: int) -> np.ndarray:
    """The mode of each column: 0, 1, 1, 2, 2, …"""
    return (np.arange(sites) + 1) // 2


def lengths(sites: int) -> np.ndarray:
    """The length on the grid of each column's wave. Columns times these are orthonormal coordinates."""
    k = wavenumbers(sites)
    return np.sqrt(np.bincount(k)[k])


def coefficients(field: ArrayLike) -> np.ndarray:
    """(..., sites) grid values -> (..., sites) columns, in float64 whatever the input's type.

    In float32 the round-off of strong modes lands in weak ones, where a fit would find it.
    """
    sites = np.shape(field)[-1]
    parts = modes(field).view(np.float64)
    parts[..., 1] = parts[..., 0]  # Im x̂₀ is zero: moving Re x̂₀ onto it closes the gap
    return parts[..., 1 : sites + 1]


def field(columns: np.ndarray) -> np.ndarray:
    """The inverse of `coefficients`."""
    return np.fft.irfft(complex_modes(columns), columns.shape[-1], norm="ortho")


def modes(field: ArrayLike) -> np.ndarray:
    """(..., sites) grid values -> (..., sites // 2 + 1) complex modes (Eq. 19), in float64."""
    return np.fft.rfft(np.ascontiguousarray(field, dtype=np.float64), norm="ortho")


def modes_above_round_off(runs: np.ndarray) -> np.ndarray:
    """The modes of (runs, time, sites) values, with 0 for those that vary only by round-off."""
    found = modes(runs)
    sample = found[:, :: -(-found.shape[1] // 64)]
    found[..., sample.std(axis=(0, 1)) <= ROUND_OFF * np.abs(sample).max()] = 0
    return found


def complex_modes(columns: np.ndarray) -> np.ndarray:
    """(..., c) leading columns -> (..., c // 2 + 1) complex modes x̂₀, x̂₁, …"""
    count = columns.shape[-1]
    parts = np.zeros((*columns.shape[:-1], 2 * (count // 2 + 1)), columns.dtype)
    parts[..., 0] = columns[..., 0]
    parts[..., 2 : count + 1] = columns[..., 1:]
    return parts.view(np.result_type(columns.dtype, np.complex64))


def sum_by_mode(per_column: np.ndarray) -> np.ndarray:
    """(..., sites) -> (..., sites // 2 + 1): add each mode's real and imaginary entries."""
    firsts = np.r_[0, np.arange(1, per_column.shape[-1], 2)]
    return np.add.reduceat(per_column, firsts, axis=-1)


@cache
def orthonormal_basis(sites: int) -> np.ndarray:
    """(sites, columns): the wave of each column on the grid, scaled to unit length."""
    waves = coefficients(np.eye(sites))
    return waves / np.linalg.norm(waves, axis=0)
