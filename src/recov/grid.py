"""The grid that a field lives on, and its modes as real *columns* (Eqs. 19–25).

A snapshot of N values has N columns, in order of shell, so the modes up to any cutoff are a prefix of them.

On a ring, shell k is mode k, and the columns are Re x̂₀, Re x̂₁, Im x̂₁, Re x̂₂, … On any other grid, a column is
the orthonormal coefficient of a product of one wave along each axis: a cosine or a sine, or along a bounded axis a
cosine that is flat at both ends. The variables of one wave lie side by side.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.fft

ROUND_OFF = 1e-14
"""A mode this small beside the field's values holds only float64 round-off."""

type Array = Any
"""A NumPy or a JAX array. A function that takes one returns the same kind, and can be compiled."""


@dataclass(frozen=True)
class Grid:
    """Evenly spaced points in a box, in any number of dimensions, with some variables at each."""

    shape: tuple[int, ...]
    lengths: tuple[float, ...] | None = None
    """Of the box's sides. By default the spacing is the same along every axis."""
    bounded: tuple[int, ...] = ()
    """The axes that have two ends. The others are periodic."""
    variables: int = 1

    @property
    def points(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        """The number of values in a snapshot, and of its columns."""
        return self.points * self.variables

    @property
    def field_shape(self) -> tuple[int, ...]:
        """Of a snapshot. It has an axis for the variables only if there are several."""
        return self.shape if self.variables == 1 else (self.variables, *self.shape)

    @property
    def is_ring(self) -> bool:
        """Whether it is the paper's kind: one variable on one periodic axis."""
        return len(self.shape) == 1 and not self.bounded and self.variables == 1

    @property
    def shells(self) -> np.ndarray:
        """Of each column: |k| in units of the longest side's fundamental, rounded. On a ring, 0, 1, 1, 2, 2, …

        A bounded axis counts as its mirrored, periodic double.
        """
        return _layout(self).shells

    @property
    def top(self) -> int:
        """The highest shell."""
        return int(self.shells[-1])

    @property
    def variable_of(self) -> np.ndarray:
        """The variable of each column."""
        return np.arange(self.size) % self.variables

    @property
    def waves(self) -> np.ndarray:
        """(axes, columns): the number of each column's wave among the columns of the `line` along each axis."""
        return _layout(self).waves

    @property
    def wavenumbers(self) -> np.ndarray:
        """(axes, columns): whole waves along a periodic axis, and half waves along a bounded one."""
        return np.array([self.line(axis).shells[waves] for axis, waves in enumerate(self.waves)])

    @property
    def norms(self) -> np.ndarray:
        """The length on the grid of each column's wave. Columns times these are orthonormal coordinates."""
        return _layout(self).norms

    @property
    def mode_shells(self) -> np.ndarray:
        """The shell of each of the `complex_modes`."""
        return self.shells[_layout(self).of_modes.column[::2]]

    def line(self, axis: int) -> "Grid":
        """One variable along one axis."""
        return Grid((self.shape[axis],), bounded=(0,) if axis in self.bounded else ())

    def with_variables(self, count: int) -> Self:
        return replace(self, variables=count)

    def columns(self, field: Array) -> Array:
        """(..., *field_shape) values -> (..., size) columns.

        NumPy values are transformed in float64: in float32, the round-off of strong modes lands in weak ones,
        where a fit would find it.
        """
        xp, leading = field.__array_namespace__(), field.shape[: -len(self.field_shape)]
        parts = np.ascontiguousarray(field, np.float64) if xp is np else field
        for axis in reversed(range(len(self.shape))):
            lines = xp.moveaxis(parts, axis - len(self.shape), -1)
            if axis in self.bounded:
                lines = _cosine_transforms(xp).dct(lines, norm="ortho")
            else:
                lines = xp.asarray(xp.fft.rfft(lines, norm="ortho"), **_contiguous(xp)).view(lines.dtype)
            parts = xp.moveaxis(lines, -1, axis - len(self.shape))
        columns = xp.take(parts.reshape(*leading, -1), _layout(self).places, axis=-1)
        return columns if self.is_ring else columns * _layout(self).factors.astype(columns.dtype)

    def field(self, columns: Array) -> Array:
        """The inverse of `columns`."""
        xp, layout, leading = columns.__array_namespace__(), _layout(self), columns.shape[:-1]
        if not self.is_ring:
            columns = columns / layout.factors.astype(columns.dtype)
        parts = layout.of_transform.values(columns).reshape(*leading, self.variables, *layout.transformed_shape)
        for axis, count in enumerate(self.shape):
            lines = xp.moveaxis(parts, axis - len(self.shape), -1)
            if axis in self.bounded:
                lines = _cosine_transforms(xp).idct(lines, norm="ortho")
            else:
                lines = xp.fft.irfft(_as_complex(xp.asarray(lines, **_contiguous(xp))), count, norm="ortho")
            parts = xp.moveaxis(lines, -1, axis - len(self.shape))
        return parts.reshape(*leading, *self.field_shape)

    def columns_of_coarser(self, coarser: "Grid", field: np.ndarray) -> np.ndarray:
        """Those of (rows, *field_shape) values on a grid that has fewer points in the same box."""
        values, columns = coarser.columns(field), np.zeros((len(field), self.size))
        place_of = np.zeros((self.variables, *self.shape), int)
        place_of[self.variable_of, *self.waves] = np.arange(self.size)
        columns[:, place_of[coarser.variable_of, *coarser.waves]] = values * np.sqrt(self.points / coarser.points)
        return columns

    def complex_modes(self, columns: Array, chosen: Any = slice(None)) -> Array:
        """(..., size) columns -> (..., modes) complex values: all, or those `chosen`. On a ring they are the x̂_k.

        Elsewhere each pairs the cosine and the sine along the last periodic axis, if there is one.
        """
        column, sign = (own.reshape(-1, 2)[chosen].ravel() for own in _layout(self).of_modes)
        return _as_complex(_Parts(column, sign).values(columns))

    def typical_modes(self, count: int) -> np.ndarray:
        """The indices among the `complex_modes` of up to `count` modes from each shell, for each variable."""
        shells = self.mode_shells[:: self.variables]
        bounds = np.searchsorted(shells, np.arange(self.top + 2))
        starts, sizes = bounds[:-1][np.diff(bounds) > 0], np.diff(bounds)[np.diff(bounds) > 0]
        picked = np.unique(starts[:, None] + np.linspace(0, sizes - 1, count, axis=1).round().astype(int))
        return (self.variables * picked[:, None] + np.arange(self.variables)).ravel()

    def sum_by_shell(self, per_column: np.ndarray) -> np.ndarray:
        """(size,) -> (shells,), over all variables."""
        return np.bincount(self.shells, per_column)

    def sum_by_variable(self, per_column: np.ndarray) -> np.ndarray:
        """(size,) -> (shells, variables)."""
        return np.bincount(self.shells * self.variables + self.variable_of, per_column).reshape(-1, self.variables)

    def mean_by_variable(self, per_column: np.ndarray) -> np.ndarray:
        return self.sum_by_variable(per_column) / self.sum_by_variable(np.ones(self.size)).clip(1)

    def by_column(self, by_variable: np.ndarray) -> np.ndarray:
        """(..., shells, variables) -> (..., size)."""
        return by_variable[..., self.shells, self.variable_of]

    def basis(self) -> np.ndarray:
        """(size, columns): the wave of each column, scaled to unit length."""
        return self.columns(np.eye(self.size).reshape(-1, *self.field_shape)) * self.norms


def ring(sites: int) -> Grid:
    return Grid((sites,))


def along_axes(matrices: list[Any], values: Array) -> Array:
    """Apply an (out, in) matrix along each of the last axes."""
    xp = values.__array_namespace__()
    for axis, matrix in enumerate(matrices, -len(matrices)):
        values = values @ matrix.T if axis == -1 else xp.moveaxis(matrix @ xp.moveaxis(values, axis, -2), -2, axis)
    return values


def _cosine_transforms(xp: Any) -> Any:
    if xp is np:
        return scipy.fft
    import jax.scipy.fft

    return jax.scipy.fft


def _contiguous(xp: Any) -> dict[str, str]:
    return {"order": "C"} if xp is np else {}


def _as_complex(parts: Array) -> Array:
    return parts.view(np.result_type(parts.dtype, np.complex64))


class _Parts(NamedTuple):
    """Where some real and imaginary parts lie among the columns."""

    column: np.ndarray
    sign: np.ndarray
    """0 for the imaginary part of a real mode, and otherwise 1."""

    def values(self, columns: Array) -> Array:
        return columns.__array_namespace__().take(columns, self.column, axis=-1) * self.sign


class _Layout(NamedTuple):
    shells: np.ndarray
    waves: np.ndarray
    norms: np.ndarray
    factors: np.ndarray
    """What makes each of the transforms' values orthonormal."""
    transformed_shape: tuple[int, ...]
    places: np.ndarray
    """Of each column among the transforms' values."""
    of_transform: _Parts
    of_modes: _Parts


@cache
def _layout(grid: Grid) -> _Layout:
    sizes, count = np.array(grid.shape)[:, None], grid.variables
    is_periodic = ~np.isin(range(len(sizes)), grid.bounded)[:, None]
    periods = np.array(grid.lengths or grid.shape, float)[:, None] * np.where(is_periodic, 1, 2)
    waves = np.indices(grid.shape).reshape(len(sizes), -1)
    wavenumbers = np.where(is_periodic, (waves + 1) // 2, waves)
    shells = np.floor(np.linalg.norm(wavenumbers * periods.max() / periods, axis=0) + 0.5 + 1e-9).astype(int)

    order = np.argsort(shells, kind="stable").repeat(count)
    shells, waves, wavenumbers = shells[order], waves[:, order], wavenumbers[:, order]
    has_sine = is_periodic & (wavenumbers > 0) & (2 * wavenumbers < sizes)
    factors, variable = np.sqrt(2) ** has_sine.sum(axis=0), np.arange(grid.size) % count

    # A real FFT also gives an imaginary part for the mean, and perhaps for the Nyquist mode.
    shape = tuple(np.where(is_periodic, sizes // 2 * 2 + 2, sizes).ravel().tolist())
    places = np.ravel_multi_index((variable, *(waves + (is_periodic & (waves > 0)))), (count, *shape))
    column_at, is_column = np.zeros(count * math.prod(shape), int), np.zeros(count * math.prod(shape), np.int8)
    column_at[places], is_column[places] = np.arange(grid.size), 1

    cosines, sines, sign = np.arange(grid.size), np.zeros(grid.size, int), np.zeros(grid.size, np.int8)
    for axis in np.flatnonzero(is_periodic)[-1:]:
        cosines = np.flatnonzero((waves[axis] % 2 == 1) | (waves[axis] == 0))
        sign = has_sine[axis, cosines].astype(np.int8)
        sines = column_at[places[cosines] + math.prod(shape[axis + 1 :])]
    of_modes = _Parts(np.c_[cosines, sines].ravel(), np.c_[np.ones_like(sign), sign].ravel())
    norms = factors if grid.is_ring else np.ones(grid.size)
    return _Layout(shells, waves, norms, factors, shape, places, _Parts(column_at, is_column), of_modes)
