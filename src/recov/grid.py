"""The grid that a field lives on, and its Fourier modes as real *columns* (Eqs. 19–25).

A field on N points has N columns, in order of shell. On a ring, shell k is mode k, and the columns are
Re x̂₀, Re x̂₁, Im x̂₁, Re x̂₂, … So the modes up to any cutoff are a prefix of the columns.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

ROUND_OFF = 1e-14
"""A mode this small beside the field's values holds only float64 round-off."""

type Array = Any
"""A NumPy or a JAX array. A function that takes one returns the same kind, and can be compiled."""


@dataclass(frozen=True)
class Grid:
    """Evenly spaced points in a periodic box, in any number of dimensions."""

    shape: tuple[int, ...]
    lengths: tuple[float, ...] | None = None
    """Of the box's sides. By default the spacing is the same along every axis."""

    @property
    def points(self) -> int:
        return math.prod(self.shape)

    @property
    def is_ring(self) -> bool:
        return len(self.shape) == 1

    @property
    def shells(self) -> np.ndarray:
        """Of each column: |k| in units of the longest side's fundamental, rounded. On a ring, 0, 1, 1, 2, 2, …"""
        return _layout(self).shells

    @property
    def top(self) -> int:
        """The highest shell."""
        return int(self.shells[-1])

    @property
    def norms(self) -> np.ndarray:
        """The length on the grid of each column's wave. Columns times these are orthonormal coordinates."""
        return _layout(self).norms

    @property
    def mode_shells(self) -> np.ndarray:
        """The shell of each of the `complex_modes`."""
        return self.shells[_layout(self).of_modes.column[::2]]

    def columns(self, field: Array) -> Array:
        """(..., *shape) values -> (..., points) columns.

        NumPy values are transformed in float64: in float32, the round-off of strong modes lands in weak ones,
        where a fit would find it.
        """
        xp = field.__array_namespace__()
        if xp is np:
            field = np.ascontiguousarray(field, np.float64)
        spectrum = xp.fft.rfftn(field, axes=self._axes, norm="ortho")
        parts = spectrum.reshape(*field.shape[: -len(self.shape)], -1).view(field.dtype)
        return xp.take(parts, _layout(self).places, axis=-1)

    def field(self, columns: Array) -> Array:
        """The inverse of `columns`."""
        half = (*columns.shape[:-1], *self.shape[:-1], self.shape[-1] // 2 + 1)
        spectrum = _layout(self).of_spectrum.complex_values(columns).reshape(half)
        return columns.__array_namespace__().fft.irfftn(spectrum, self.shape, self._axes, norm="ortho")

    def complex_modes(self, columns: Array) -> Array:
        """(..., points) columns -> (..., modes) complex x̂, with one of each conjugate pair."""
        return _layout(self).of_modes.complex_values(columns)

    def sum_by_shell(self, per_column: np.ndarray) -> np.ndarray:
        """(points,) -> (shells,)."""
        return np.bincount(self.shells, per_column)

    def mean_by_shell(self, per_column: np.ndarray) -> np.ndarray:
        return self.sum_by_shell(per_column) / np.bincount(self.shells).clip(1)

    def basis(self) -> np.ndarray:
        """(points, columns): the wave of each column, scaled to unit length."""
        return self.columns(np.eye(self.points).reshape(-1, *self.shape)) * self.norms

    @property
    def _axes(self) -> tuple[int, ...]:
        return tuple(range(-len(self.shape), 0))


def ring(sites: int) -> Grid:
    return Grid((sites,))


class _Parts(NamedTuple):
    """Where the real and imaginary parts of some complex numbers, in turn, lie among the columns."""

    column: np.ndarray
    sign: np.ndarray
    """0 for the imaginary part of a real mode, and −1 for that of a conjugate."""

    def complex_values(self, columns: Array) -> Array:
        parts = columns.__array_namespace__().take(columns, self.column, axis=-1) * self.sign
        return parts.view(np.result_type(parts.dtype, np.complex64))


class _Layout(NamedTuple):
    shells: np.ndarray
    norms: np.ndarray
    places: np.ndarray
    """Of each column among the real and imaginary parts of `rfftn`'s half spectrum."""
    of_spectrum: _Parts
    of_modes: _Parts


@cache
def _layout(grid: Grid) -> _Layout:
    sizes, lengths = np.array(grid.shape)[:, None], np.array(grid.lengths or grid.shape)[:, None]
    half = (*grid.shape[:-1], grid.shape[-1] // 2 + 1)
    index = np.indices(half).reshape(len(half), -1)
    wavevectors = np.minimum(index, sizes - index) * lengths.max() / lengths
    shell = np.floor(np.linalg.norm(wavevectors, axis=0) + 0.5).astype(int)

    # Where the half spectrum holds both modes of a conjugate pair, the first stands for both.
    own, opposite = np.arange(index.shape[1]), -index % sizes
    held = opposite[-1] < half[-1]
    conjugate = np.where(held, np.ravel_multi_index(opposite, half, mode="clip"), len(own))
    is_real, first = conjugate == own, np.minimum(own, conjugate)
    modes = own[first == own][np.argsort(shell[first == own], kind="stable")]

    both_parts = np.c_[2 * modes, 2 * modes + 1].ravel()
    places = both_parts[np.c_[np.ones(len(modes), bool), ~is_real[modes]].ravel()]
    column_at = np.zeros(2 * len(own), int)
    column_at[places] = np.arange(len(places))
    imaginary_sign = np.select([is_real, first < own], [0, -1], 1)
    column = column_at[np.c_[2 * first, 2 * first + 1].ravel()]
    sign = np.c_[np.ones(len(own)), imaginary_sign].ravel().astype(np.int8)
    norms = np.where(is_real[places // 2], 1, np.sqrt(2))
    return _Layout(
        shell[places // 2], norms, places, _Parts(column, sign), _Parts(column[both_parts], sign[both_parts])
    )
