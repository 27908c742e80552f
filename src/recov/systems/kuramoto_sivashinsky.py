"""The Kuramoto–Sivashinsky equation, u_t = −u·u_x − u_xx − u_xxxx, on a periodic domain of a given length.

It is a Galerkin truncation to the modes below sites / 2, with a mean of zero, stepped by Cox and Matthews's
fourth-order exponential time differencing. The rings are small enough for transforms to be matrix products.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax
import numpy as np

from recov.grid import ring
from recov.options import setting
from recov.systems.base import System

CONTOUR_POINTS = 32


@dataclass(frozen=True)
class KuramotoSivashinsky(System):
    sites: int = 31
    time_step: float = 0.25
    length: float = setting(22.0, "L.", gt=2 * math.pi)

    @property
    def usual_sites(self) -> int:
        """Enough for physical wavenumbers up to 4, where the energy is a billionth of its peak."""
        return 2 * math.ceil(4 * self.length / (2 * math.pi)) + 1

    @property
    def seconds_a_step(self) -> float:
        return super().seconds_a_step + 4e-9 * self.sites**2

    def suggestions(self) -> dict[str, Any]:
        return super().suggestions() | {
            "simulation.stride": 20,
            "simulation.snapshots": 128_000,
            "diagnostics.decorrelation.duration": 100_000,
            "diagnostics.decorrelation.longest_lag": 250,
            "diagnostics.lyapunov.duration": max(200, min(50_000, round(4e7 / self.sites**2))),
        }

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
        return 2 * np.pi / self.length * ring(self._basis.shape[1] + 1).shells[1:, None]

    @cached_property
    def _growth(self) -> np.ndarray:
        return self._q**2 - self._q**4

    @cached_property
    def _basis(self) -> np.ndarray:
        """Without the mean and the Nyquist mode."""
        return ring(self.sites).basis()[:, 1 : self.sites - 1 + self.sites % 2]

    @cached_property
    def _dealiased(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns -> values on a grid where a square has no aliases among them, and a square there -> −(u²/2)_x."""
        count = self._basis.shape[1]
        points = 3 * count // 2 + 1
        waves = ring(points).basis()[:, 1 : count + 1]
        times_i = np.kron(np.eye(count // 2), [[0, -1], [1, 0]])
        ratio = np.sqrt(points / self.sites)
        return ratio * waves, -self._q / 2 * times_i @ waves.T / ratio
