"""A task as `equivariant` meets it: what each row of a batch observes, and how the answer is read off."""

from typing import Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators.completion import ObservedField
from recov.estimators.units import Units
from recov.grid import Array
from recov.sampling.scaling import Scaling
from recov.tasks import Task

HARMONICS = 2
"""Of the spacing of a local observation, whose waves tell the network where it is."""
SMALLEST_SINGULAR_VALUE = 1e-5


class LocalView(eqx.Module):
    """A linear observation other than a truncation, as matrices between standardised columns and `Units`."""

    observe: Array
    lift: Array
    """At each level, the pseudo-inverse of `observe`."""
    places: Array
    """(channels, sites, levels)."""

    @classmethod
    def of(cls, task: Task, scaling: Scaling) -> Self:
        sites, unit_fields, parts = task.grid.points, np.diag(scaling.field.scale), []
        for level, k_cut in enumerate(task.cutoffs):
            values = task.observation(unit_fields, k_cut) * scaling.observed.at(np.int64(level)).inverse_scale
            parts.append(values[:, : task.observation.counts[k_cut]].T)
        lift = np.hstack([np.linalg.pinv(part, SMALLEST_SINGULAR_VALUE) for part in parts])
        angle = np.multiply.outer(np.outer(range(1, HARMONICS + 1), range(sites)), task.cutoffs) * 2 * np.pi / sites
        return cls(*map(np.float32, (np.vstack(parts), lift, np.r_[np.cos(angle), np.sin(angle)])))


class LinearAnswer(eqx.Module):
    """The scales between a standardised field and a target that is linear in it, in units that float32 holds."""

    field_scale: Array
    inverse_scale: Array
    """(levels, columns)."""

    @classmethod
    def of(cls, task: Task, scaling: Scaling) -> Self:
        unit = scaling.field.scale.max()
        inverse = np.broadcast_to(scaling.target.inverse_scale, (len(task.cutoffs), task.grid.points))
        return cls(np.float32(scaling.field.scale / unit), np.float32(inverse * unit))


class View(eqx.Module):
    local: LocalView | None
    linear: LinearAnswer | None

    @classmethod
    def of(cls, task: Task, scaling: Scaling) -> Self:
        local = None if task.observation.IS_FIELD else LocalView.of(task, scaling)
        return cls(local, LinearAnswer.of(task, scaling) if task.target.LINEAR and not task.target.IS_FIELD else None)

    def observed_field(self, task: Task, observed: jax.Array, levels: jax.Array) -> ObservedField:
        """From a padded (batch, values) observation."""
        if (local := self.local) is None:
            hidden = task.grid.shells[:, None] > levels
            return ObservedField(observed.T, lambda field: jnp.where(hidden, field, 0), [])
        units = Units.separate([np.arange(task.observation.counts[k_cut]) for k_cut in task.cutoffs])
        active = units.active(levels).T

        def hide(field: jax.Array) -> jax.Array:
            return field - local.lift @ jnp.where(active, local.observe @ field, 0)

        places = jnp.take(local.places, levels, axis=-1)
        return ObservedField(local.lift @ units.values(observed, levels).T, hide, [places])

    def answer(self, task: Task, field: jax.Array, levels: jax.Array) -> jax.Array:
        """(sites, batch) columns of the completed field, or of the target itself -> the (batch, values) target."""
        if self.linear is None:
            return field.T
        values = task.target(field.T * self.linear.field_scale, jnp.array(task.cutoffs)[levels])
        return values * jnp.take(self.linear.inverse_scale, levels, axis=0)
