"""What every system has. States are (variables, members): a neighbour is then a contiguous slice, and the
arithmetic vectorises over members.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import jax
import numpy as np

from recov.errors import BlowUpError
from recov.grid import Array, Grid, ring
from recov.options import option


class System(ABC):
    """A frozen dataclass that steps in time. The first variables are the field, with `sites` along each axis.

    Every field has a default, and those declared with `options.setting` are the parameters that users can set.
    """

    NEEDS_MET: ClassVar[tuple[str, ...]] = ("tendency",)
    """What the system can supply to a target."""

    sites: int
    time_step: float

    @property
    def usual_sites(self) -> int:
        return self.sites

    @property
    def grid(self) -> Grid:
        return ring(self.sites)

    @property
    def variables(self) -> int:
        return self.grid.size

    @property
    def seconds_a_step(self) -> float:
        """Of one member, on a slow machine."""
        return 5e-8 * self.variables

    def suggestions(self) -> dict[str, Any]:
        """Values for the settings that are left at `auto`, by their keys. The others get Lorenz-96's."""
        return {"simulation.time_step": self.time_step}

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
        """(..., variables) states -> the (..., *shape) field `x`, and any target that is `given` with it."""
        return {"x": states[..., : self.grid.size].reshape(*states.shape[:-1], *self.grid.shape)}

    def rates(self, fields: Array) -> Array:
        """The tendency of (rows, *shape) fields. For NumPy values it is in float64."""
        states = fields.reshape(len(fields), -1).T
        if not isinstance(fields, np.ndarray):
            return self.tendency(states).T.reshape(fields.shape)
        with jax.enable_x64(True):
            return np.asarray(_tendency(self, states)).T.reshape(fields.shape)

    def require_finite(self, states: np.ndarray) -> None:
        if not np.isfinite(states).all():
            name, at, values = self.title.partition(" at ")
            raise BlowUpError(
                f"{name} blew up{at}{values} with a time step of {self.time_step:g}. "
                f"Halve {option('simulation.time_step')} and double {option('simulation.stride')} and "
                f"{option('simulation.burn_in')}, which keeps the sampling interval. "
                f"A discretised PDE may also need more {option('simulation.sites')}."
            )


_tendency = jax.jit(lambda system, x: system.tendency(x), static_argnums=0)
