"""What every system has. States are (variables, members): a neighbour is then a contiguous slice, and the
arithmetic vectorises over members.
"""

from abc import ABC, abstractmethod

import jax
import numpy as np

from recov.errors import BlowUpError


class System(ABC):
    """A hashable time-stepping scheme. The first `sites` variables are the field."""

    sites: int
    time_step: float

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def tendency(self, x: jax.Array) -> jax.Array:
        """dx/dt of every variable."""

    def step(self, x: jax.Array) -> jax.Array:
        """One RK4 step."""
        dt, keep = self.time_step, jax.lax.optimization_barrier  # or XLA recomputes a stage in each of its consumers
        k1 = keep(self.tendency(x))
        k2 = keep(self.tendency(keep(x + dt / 2 * k1)))
        k3 = keep(self.tendency(keep(x + dt / 2 * k2)))
        return x + dt / 6 * (k1 + 2 * (k2 + k3) + self.tendency(keep(x + dt * k3)))

    def start(self, kind: str, members: int, seed: int) -> np.ndarray:
        """Independent N(0, 1) values."""
        return np.random.default_rng(seed).normal(size=(members, self.sites)).T

    def recorded(self, states: np.ndarray) -> dict[str, np.ndarray]:
        """(..., variables) states -> the (..., sites) field `x`, and any target that is `given` with it."""
        return {"x": states[..., : self.sites]}

    def rates(self, fields: np.ndarray) -> np.ndarray:
        """The tendency of (rows, sites) fields, in float64."""
        with jax.enable_x64(True):
            return np.asarray(_tendency(self, fields.T)).T

    def require_finite(self, states: np.ndarray | jax.Array) -> None:
        if not np.isfinite(states).all():
            name, at, values = self.title.partition(" at ")
            raise BlowUpError(
                f"{name} blew up{at}{values} with a time step of {self.time_step:g}. "
                "Halve simulation.time_step and double simulation.stride and simulation.burn_in, "
                "which keeps the sampling interval. A discretised PDE may also need more simulation.sites."
            )


_tendency = jax.jit(lambda system, x: system.tendency(x), static_argnums=0)
