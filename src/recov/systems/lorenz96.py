"""The Lorenz-96 system (Eq. 11) and its RK4 step."""

import math
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from recov.options import setting
from recov.systems.base import System


@dataclass(frozen=True)
class Lorenz96(System):
    sites: int = 40
    forcing: float = setting(8.0, "F.", ge=-math.inf)
    time_step: float = 0.01

    @property
    def title(self) -> str:
        return f"Lorenz-96 at F = {self.forcing:g}"

    def tendency(self, x: jax.Array) -> jax.Array:
        """dx/dt at every site."""
        return self._interior_tendency(_with_halo(x, 2, 1))

    def step(self, x: jax.Array) -> jax.Array:
        """One RK4 step. A single wide halo serves all four stages, each of which uses up 2 + 1 rows."""
        dt = self.time_step
        keep = jax.lax.optimization_barrier  # or XLA recomputes a stage in each of its consumers
        wide = _with_halo(x, 8, 4)
        k1 = keep(self._interior_tendency(wide))
        k2 = keep(self._interior_tendency(wide[2:-1] + dt / 2 * k1))
        k3 = keep(self._interior_tendency(wide[4:-2] + dt / 2 * k2))
        k4 = self._interior_tendency(wide[6:-3] + dt * k3)
        return x + dt / 6 * (k1[6:-3] + 2 * (k2[4:-2] + k3[2:-1]) + k4)

    def start(self, kind: str, members: int, seed: int) -> np.ndarray:
        """`random`: independent N(0, 1) values. `paper`: x = F with x₁ raised by 0.01 (Eq. 13)."""
        if kind == "random":
            return super().start(kind, members, seed)
        x = np.full((self.sites, members), float(self.forcing))
        x[0] += 0.01
        return x

    def _interior_tendency(self, x: jax.Array) -> jax.Array:
        """Eq. 11 at all rows but the first two and the last."""
        return (x[3:] - x[:-3]) * x[1:-2] - x[2:-1] + self.forcing


def _with_halo(x: jax.Array, left: int, right: int) -> jax.Array:
    """Extend periodically along the sites, also where the halo is wider than the ring."""
    ring = jnp.concatenate([x] * math.ceil(left / len(x)))
    return jnp.concatenate([ring[-left:], x, ring[:right]])
