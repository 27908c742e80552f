"""The Kuramoto–Sivashinsky equation, u_t = −u·u_x − u_xx − u_xxxx, on a periodic domain of a given length.

It is a Galerkin truncation to the modes below sites / 2, with a mean of zero, stepped by Cox and Matthews's
fourth-order exponential time differencing. The rings are small enough for transforms to be matrix products.
"""

from dataclasses import dataclass
from functools import cached_property

import jax
import numpy as np

from recov import fourier
from recov.systems.base import System

CONTOUR_POINTS = 32


@dataclass(frozen=True)
class KuramotoSivashinsky(System):
    sites: int
    time_step: float
    length: float

    @property
    def title(self) -> str:
        return f"Kuramoto–Sivashinsky at L = {self.length:g}"

    def tendency(self, x: jax.Array) -> jax.Array:
        v = self._basis.T @ x
        return self._basis @ (self._growth * v + self._advection(v))

    def step(self, x: jax.Array) -> jax.Array:
        z = self.time_step * self._growth
        # Means over a circle about z are exact, and free of the cancellation that the formulas suffer near 0.
        w = z + np.exp(1j * np.pi * (np.arange(CONTOUR_POINTS) + 0.5) / CONTOUR_POINTS)
        midway, first, middle, last = (
            self.time_step * f.mean(axis=1, keepdims=True).real
            for f in (
                (np.exp(w / 2) - 1) / w,
                (np.exp(w) * (4 - 3 * w + w**2) - 4 - w) / w**3,
                2 * (np.exp(w) * (w - 2) + 2 + w) / w**3,
                (np.exp(w) * (4 - w) - 4 - 3 * w - w**2) / w**3,
            )
        )
        half, v = np.exp(z / 2), self._basis.T @ x
        at_v = self._advection(v)
        a = half * v + midway * at_v
        at_a = self._advection(a)
        at_b = self._advection(half * v + midway * at_a)
        at_c = self._advection(half * a + midway * (2 * at_b - at_v))
        return self._basis @ (half**2 * v + first * at_v + middle * (at_a + at_b) + last * at_c)

    def _advection(self, v: jax.Array) -> jax.Array:
        to_fine_grid, from_square = self._dealiased
        return from_square @ (to_fine_grid @ v) ** 2

    @cached_property
    def _q(self) -> np.ndarray:
        """The physical wavenumber of each column that is kept."""
        return 2 * np.pi / self.length * fourier.wavenumbers(self._basis.shape[1] + 1)[1:, None]

    @cached_property
    def _growth(self) -> np.ndarray:
        return self._q**2 - self._q**4

    @cached_property
    def _basis(self) -> np.ndarray:
        """Without the mean and the Nyquist mode."""
        return fourier.orthonormal_basis(self.sites)[:, 1 : self.sites - 1 + self.sites % 2]

    @cached_property
    def _dealiased(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns -> values on a grid where a square has no aliases among them, and a square there -> −(u²/2)_x."""
        count = self._basis.shape[1]
        points = 3 * count // 2 + 1
        waves = fourier.orthonormal_basis(points)[:, 1 : count + 1]
        times_i = np.kron(np.eye(count // 2), [[0, -1], [1, 0]])
        ratio = np.sqrt(points / self.sites)
        return ratio * waves, -self._q / 2 * times_i @ waves.T / ratio


SYSTEM = KuramotoSivashinsky
