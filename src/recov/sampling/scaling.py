"""The means and scales that standardise the field, its observation and its target."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from recov.grid import ROUND_OFF, Array
from recov.tasks import Task


class Affine(NamedTuple):
    """For each column, or for each level and column. One that holds only round-off has scale 0, and becomes 0."""

    mean: Array
    scale: Array

    def at(self, level: Array) -> Self:
        if self.mean.ndim == 1:
            return self
        xp = level.__array_namespace__()
        return type(self)(xp.asarray(self.mean)[level], xp.asarray(self.scale)[level])

    @property
    def inverse_scale(self) -> Array:
        return 1 / self.scale.__array_namespace__().where(self.scale > 0, self.scale, np.inf)

    def standardised(self, values: Array) -> Array:
        """The arithmetic is in float64 for NumPy values. Only its result is cast to float32."""
        return ((values - self.mean) * self.inverse_scale).astype(np.float32)

    def restored(self, standardised: Array) -> Array:
        return self.mean + self.scale * standardised


class Scaling(NamedTuple):
    """The columns of a mode, or of a cell, share one scale. So R is the same here as in the data's units."""

    field: Affine
    observed: Affine
    target: Affine


def fit_scaling(task: Task, field: Affine, sample: np.ndarray, needed: object) -> Scaling:
    """`sample` has (rows, points) columns from the fitting block, and `needed` is what the target needs for them."""
    observation, target = task.observation, task.target
    observed = wanted = field

    def of_observation(k_cut: int) -> Affine:
        mean, variance = _moments(observation(sample, k_cut))
        if observation.LINEAR:  # so that, once standardised, it is linear in the field with no offset
            mean = observation(field.mean[None], k_cut)[0]
        return Affine(mean, np.sqrt(variance) * _varies(mean, variance))

    def of_target(k_cut: int) -> Affine:
        mean, variance = _moments(target(sample, k_cut, needed))
        if target.LINEAR:
            mean = target(field.mean[None], k_cut)[0]
        cell = np.unique(target.cells(k_cut), return_inverse=True)[1]
        shared = np.bincount(cell, variance) / np.bincount(cell)
        return Affine(mean, np.sqrt(shared[cell]) * _varies(mean, variance))

    if not observation.IS_FIELD:
        observed = _by_level(task, of_observation, differs=not observation.NESTED)
    if not target.IS_FIELD:
        wanted = _by_level(task, of_target, differs=target.follows_cutoff)
    return Scaling(field, observed, wanted)


def _by_level(task: Task, at_cutoff: Callable[[int], Affine], *, differs: bool) -> Affine:
    if not differs:
        return at_cutoff(task.cutoffs[0])
    return Affine(*map(np.stack, zip(*map(at_cutoff, task.cutoffs), strict=True)))


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.mean(axis=0), (values - values[0]).var(axis=0)


def _varies(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return variance > (ROUND_OFF * mean) ** 2
