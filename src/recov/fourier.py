"""Fourier modes of a periodic field as real columns (Eqs. 19–25).

A field on N sites has N columns: Re x̂₀, Re x̂₁, Im x̂₁, Re x̂₂, … For even N the last is the
real Nyquist mode. The observation at any cutoff is therefore a prefix of the columns.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike


def wavenumbers(sites: int) -> np.ndarray:
    """The mode of each column: 0, 1, 1, 2, 2, …"""
    return (np.arange(sites) + 1) // 2


def observed_columns(k_cut: int) -> slice:
    """The columns of the observation Y (Eq. 25)."""
    return slice(0, 2 * k_cut + 1)


def target_columns(k: int) -> slice:
    """The columns of the target U_k (Eqs. 20–21). The slice clips itself at the Nyquist mode."""
    return slice(2 * k - 1, 2 * k + 1)


def cutoff_of(observed: np.ndarray) -> int:
    """The cutoff that an observation of shape (rows, 2·k_cut + 1) was made at."""
    return observed.shape[-1] // 2


def coefficients(field: ArrayLike) -> np.ndarray:
    """(..., sites) grid values -> (..., sites) columns, in float64 whatever the input's type.

    In float32 the round-off of strong modes lands in weak ones, where a fit would find it.
    """
    sites = np.shape(field)[-1]
    parts = modes(field).view(np.float64)
    parts[..., 1] = parts[..., 0]  # Im x̂₀ is zero: moving Re x̂₀ onto it closes the gap
    return parts[..., 1 : sites + 1]


def modes(field: ArrayLike) -> np.ndarray:
    """(..., sites) grid values -> (..., sites // 2 + 1) complex modes (Eq. 19), in float64."""
    return np.fft.rfft(np.ascontiguousarray(field, dtype=np.float64), norm="ortho")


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
