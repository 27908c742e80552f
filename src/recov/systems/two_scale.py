"""Two-scale Lorenz-96: K slow variables X, each coupled to J fast variables Y on a ring of their own.

dX_k/dt = X_{k−1}(X_{k+1} − X_{k−2}) − X_k + F − U_k, with the coupling term U_k = (hc/b)·Σ Y_j over its J
dY_j/dt = cb·Y_{j+1}(Y_{j−1} − Y_{j+2}) − c·Y_j + (hc/b)·X_k
"""

import math
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from recov.options import setting
from recov.systems.base import System


@dataclass(frozen=True)
class TwoScale(System):
    NEEDS_MET = ("given",)

    sites: int = 8
    time_step: float = 0.0025
    forcing: float = setting(20.0, "F.", ge=-math.inf)
    J: int = setting(32, "Fast variables for each slow one.", ge=4, le=128)
    h: float = setting(1.0, "The strength of the coupling.", ge=-math.inf)
    b: float = setting(10.0, "The ratio of the amplitudes.")
    c: float = setting(10.0, "The ratio of the time scales.")

    @property
    def variables(self) -> int:
        return self.sites * (1 + self.J)

    def suggestions(self) -> dict[str, Any]:
        return super().suggestions() | {
            "simulation.burn_in": 4000,
            "simulation.snapshots": 128_000,
            "diagnostics.decorrelation.duration": 5000,
            "diagnostics.lyapunov.duration": 10,
        }

    @property
    def title(self) -> str:
        return f"Two-scale Lorenz-96 at F = {self.forcing:g}"

    def tendency(self, x: jax.Array) -> jax.Array:
        slow, fast = x[: self.sites], x[self.sites :]
        X = jnp.concatenate([slow[-2:], slow, slow[:1]])
        Y = jax.lax.optimization_barrier(jnp.concatenate([fast[-1:], fast, fast[:2]]))
        of_slow = X[1:-2] * (X[3:] - X[:-3]) - slow + self.forcing - self._coupling(fast)
        of_fast = self.c * (self.b * Y[2:-1] * (Y[:-3] - Y[3:]) - fast + self.h / self.b * jnp.repeat(slow, self.J, 0))
        return jnp.concatenate([of_slow, of_fast])

    def start(self, kind: str, members: int, seed: int) -> np.ndarray:
        sizes = np.r_[np.ones(self.sites), np.full(self.sites * self.J, 1 / self.b)]
        return (sizes * np.random.default_rng(seed).normal(size=(members, len(sizes)))).T

    def recorded(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return super().recorded(states) | {"given": self._coupling(states[..., self.sites :].T).T}

    def _coupling(self, fast: Any) -> Any:
        return self.h * self.c / self.b * fast.reshape(self.sites, self.J, *fast.shape[1:]).sum(axis=1)
