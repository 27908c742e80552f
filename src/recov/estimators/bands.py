"""Bands of a grid's lowest waves, in a form in which a transform is one small matrix product along each axis."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from recov.grid import Array, Grid, along_axes

COARSEST_POINTS, SHORTEST_HALVED = 600, 12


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
        return along_axes(self._bases, coefficients) * self._amplitude

    def in_modes(self, values: Array) -> Array:
        return along_axes([basis.T for basis in self._bases], values) / self._amplitude

    def fitted(self, coefficients: jax.Array) -> jax.Array:
        """Those of another band, cut or padded to this one."""
        widths = [(0, own - other, 0) for own, other in zip(self.waves, coefficients.shape[1:], strict=True)]
        return jax.lax.pad(coefficients, np.float32(0), [(0, 0, 0), *widths])

    def resampled(self, values: jax.Array, other: "Band") -> jax.Array:
        """Values at another band's sites, as at this one's."""
        return values if other == self else self.on_sites(self.fitted(other.in_modes(values)))

    def pyramid(self) -> list[Self]:
        """Ever finer bands that end with this one. Each has half the sites of the next along any long axis."""
        if self.points <= COARSEST_POINTS or max(self.shape) < SHORTEST_HALVED:
            return [self]
        least = max(SHORTEST_HALVED, max(self.shape) / 2)
        shape = tuple(math.ceil(size / 2) if size >= least else size for size in self.shape)
        waves = tuple(
            count if size == before else min(count, size if size % 2 else size - 1)
            for count, size, before in zip(self.waves, shape, self.shape, strict=True)
        )
        return [*type(self)(self.grid, waves, shape).pyramid(), self]

    @property
    def points(self) -> int:
        return math.prod(self.shape)

    @property
    def _amplitude(self) -> float:
        """So that a wave has the same values in every band."""
        return math.sqrt(self.points / self.grid.points)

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
