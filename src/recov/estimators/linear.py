"""The affine least-squares predictor (Appendix C)."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import equinox as eqx
import numpy as np
import scipy.linalg

from recov.estimators.base import Cost, Estimator, Model
from recov.estimators.grouped import GroupedModel, fit_grouped
from recov.grid import Array
from recov.runtime.progress import Monitor
from recov.sampling.blocks import Block, TrainingData
from recov.sampling.split import Sizes
from recov.tasks import Task
from recov.tasks.cells import Cell, modes_by_cutoff

VALUES_AT_ONCE = 2**21
RIDGE = 1e-13
"""Just enough for observed values that are constant, or that repeat one another."""


class Regression(eqx.Module):
    """Of all the cells at a cutoff."""

    k_cut: int = eqx.field(static=True)
    weights: Array
    intercept: Array


class LinearModel(Model):
    ESTIMATOR = "linear"

    regressions: list[Regression]
    calibration: Array
    """R on the fitting block, indexed by k and k_cut."""

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        [own] = [regression for regression in self.regressions if regression.k_cut == k_cut]
        picked = np.searchsorted(self.task.target_columns(k_cut), self.task.target_columns(k_cut, modes))
        return observed @ own.weights[:, picked] + own.intercept[picked]

    def only_at(self, cutoffs: Container[int]) -> Self:
        return replace(self, regressions=[one for one in self.regressions if one.k_cut in cutoffs])


@dataclass(frozen=True)
class Linear(Estimator):
    """Affine least squares (Appendix C). It has no settings."""

    MODEL = LinearModel

    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> Model:
        task, cutoffs, regressions = data.task, modes_by_cutoff(cells), []
        if self.model_type(task) is GroupedModel:
            return fit_grouped(data, list(cutoffs), monitor)
        calibration = np.zeros((task.grid.top + 1, task.cutoffs[-1] + 1))
        shared = _moments(data.fitting, max(cutoffs)) if _one_pass_serves(task) else None
        for done, k_cut in enumerate(cutoffs, 1):
            moments, modes = shared or _moments(data.fitting, k_cut), task.modes(k_cut)
            seen, wanted = slice(task.observation.counts[k_cut]), task.target_columns(k_cut)
            cross = moments.cross[seen, wanted]
            covariance = moments.covariance[seen, seen]
            steadied = covariance + RIDGE * max(1, np.trace(covariance)) * np.eye(len(covariance))
            weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(steadied), cross)
            regressions.append(Regression(k_cut, weights, moments.target[wanted] - moments.observed[seen] @ weights))
            sums = np.stack([np.sum(weights * cross, axis=0), moments.variance[wanted]])
            explained, variance = task.sum_by_cell(sums, k_cut, modes)
            calibration[modes, k_cut] = explained / np.maximum(variance, 1e-300)
            monitor.progress("regressing", done, len(cutoffs))
        return LinearModel(task, regressions, calibration)

    @classmethod
    def model_type(cls, task: Task) -> type[Model]:
        return GroupedModel if task.observation.LINEAR and not task.grid.is_ring else LinearModel

    def cost(self, task: Task, sizes: Sizes) -> Cost:
        points, passes = task.grid.size, 1 if _one_pass_serves(task) else len(task.cutoffs)
        rows = passes * sizes.fitting + len(task.cutoffs) * (sizes.validation + sizes.test)
        width = min(points, 1024)
        return Cost(rows * points * (4 * width + 400), 8000 * width**2 if task.grid.is_ring else 2e9)


class _Moments(NamedTuple):
    observed: np.ndarray
    target: np.ndarray
    """The two means."""
    covariance: np.ndarray
    cross: np.ndarray
    variance: np.ndarray
    """Of the observation, of it with the target, and of the target."""


def _one_pass_serves(task: Task) -> bool:
    """Whether the highest cutoff's moments hold those of all the others."""
    return task.observation.NESTED and not task.target.follows_cutoff


def _moments(block: Block, k_cut: int) -> _Moments:
    """The columns are standardised, so their means are small enough to be taken away last."""
    means: list[Array] = [0.0] * len(_Moments._fields)
    for rows in block.pieces(VALUES_AT_ONCE):
        x, y = block[rows].observed(k_cut).astype(float), block[rows].target(k_cut).astype(float)
        sums = x.sum(axis=0), y.sum(axis=0), x.T @ x, x.T @ y, np.einsum("ij,ij->j", y, y)
        means = [mean + own / len(block) for mean, own in zip(means, sums, strict=True)]
    x, y, xx, xy, yy = means
    return _Moments(x, y, xx - np.outer(x, x), xy - np.outer(x, y), yy - y**2)
