"""Kolmogorov flow with drag: ω_t + u·∇ω = ν∇²ω − αω − n·cos(n·y), on a doubly periodic square of side 2π.

The field is the vorticity ω = v_x − u_y, with axes (y, x). It is a Galerkin truncation by the two-thirds rule, stepped
by RK4 with an integrating factor.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.grid import Grid
from recov.options import setting
from recov.systems.base import System

STARTING_WAVENUMBER = 7


@dataclass(frozen=True)
class Kolmogorov(System):
    sites: int = 64
    time_step: float = 0.02
    viscosity: float = setting(0.01, "ν.", ge=0)
    drag: float = setting(0.1, "α.", ge=0)
    wavenumber: int = setting(4, "n, of the forcing.")

    @property
    def grid(self) -> Grid:
        return Grid((self.sites, self.sites))

    @property
    def seconds_a_step(self) -> float:
        return 5e-7 * self.variables

    @property
    def title(self) -> str:
        return f"Kolmogorov flow at ν = {self.viscosity:g}"

    def suggestions(self) -> dict[str, Any]:
        refinement = max(1, round(self.sites / 64))
        return {
            "size_to_data": True,
            "simulation.time_step": 0.02 / refinement,
            "simulation.stride": 75 * refinement,
            "simulation.burn_in": 1500 * refinement,
            "simulation.members": 8,
            "simulation.snapshots": 2560,
            "diagnostics.decorrelation.duration": 250,
            "diagnostics.lyapunov.duration": 50,
        }

    def start(self, kind: str, members: int, seed: int) -> np.ndarray:
        """Noise in the lowest modes."""
        noise = np.random.default_rng(seed).normal(size=(members, *self.grid.shape))
        low = self._kept & (self._squared <= STARTING_WAVENUMBER**2)
        field = np.fft.irfft2(np.fft.rfft2(noise) * low, self.grid.shape)
        return (field / field.std(axis=(1, 2), keepdims=True)).reshape(members, -1).T

    def tendency(self, x: jax.Array) -> jax.Array:
        w = self._spectrum(x)
        return self._state(self._driving(w) - self._damping * w)

    def step(self, x: jax.Array) -> jax.Array:
        dt, decay = self.time_step, np.exp(-self._damping * self.time_step / 2)

        def one_member(w: jax.Array) -> jax.Array:  # whose stages then stay in cache
            k1 = self._driving(w)
            k2 = self._driving(decay * (w + dt / 2 * k1))
            k3 = self._driving(decay * w + dt / 2 * k2)
            k4 = self._driving(decay * (decay * w + dt * k3))
            return decay * (decay * (w + dt / 6 * k1) + dt / 3 * (k2 + k3)) + dt / 6 * k4

        return self._state(jax.lax.map(one_member, self._spectrum(x)))

    def _driving(self, w: jax.Array) -> jax.Array:
        """Advection, as the curl of the divergence of u⊗u, and the forcing."""
        ky, kx = self._wavevectors
        stream = w / self._squared.clip(1)
        u, v = jnp.fft.irfft2(jnp.stack([1j * ky * stream, -1j * kx * stream]), self.grid.shape)
        shear, stretch = jnp.fft.rfft2(jnp.stack([u * v, v * v - u * u]))
        return self._kept * ((kx**2 - ky**2) * shear + kx * ky * stretch + self._forcing)

    def _spectrum(self, x: jax.Array) -> jax.Array:
        return jnp.fft.rfft2(x.T.reshape(-1, *self.grid.shape)) * self._kept

    def _state(self, w: jax.Array) -> jax.Array:
        return jnp.fft.irfft2(w, self.grid.shape).reshape(len(w), -1).T

    @cached_property
    def _wavevectors(self) -> tuple[np.ndarray, np.ndarray]:
        return np.fft.fftfreq(self.sites, 1 / self.sites)[:, None], np.fft.rfftfreq(self.sites, 1 / self.sites)

    @cached_property
    def _squared(self) -> np.ndarray:
        ky, kx = self._wavevectors
        return kx**2 + ky**2

    @cached_property
    def _kept(self) -> np.ndarray:
        ky, kx = self._wavevectors
        return (3 * np.maximum(np.abs(ky), kx) < self.sites) & (self._squared > 0)

    @cached_property
    def _damping(self) -> np.ndarray:
        return self.viscosity * self._squared + self.drag

    @cached_property
    def _forcing(self) -> np.ndarray:
        y = np.linspace(0, 2 * np.pi, self.sites, endpoint=False)[:, None]
        return np.fft.rfft2(np.broadcast_to(-self.wavenumber * np.cos(self.wavenumber * y), self.grid.shape))
