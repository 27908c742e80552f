"""`linear` on any grid but a ring, where a snapshot has too many columns for one regression.

Along a homogeneous axis, only waves of one wavenumber are correlated, or those that the samples cannot tell apart.
So the columns fall into small groups, each with a regression of its own. If the groups are still large, there is one
*stage* of them along each of the other axes, and the validation block says how far to trust each stage.
"""

import math
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Self

import equinox as eqx
import numpy as np

from recov.estimators.base import Model
from recov.grid import Array, Grid
from recov.runtime.progress import Monitor
from recov.sampling.blocks import Block, TrainingData
from recov.tasks import Task
from recov.tasks.filters import Filter
from recov.tasks.observations import ShellEnergies

LARGEST_JOINT_GROUP, MOST_WEIGHTS = 256, 2**24
RIDGES = (1e-6, 1e-2, 1.0)
VALUES_AT_ONCE, VALUES_FOR_ALL_CUTOFFS, FEWEST_ROWS = 2**22, 2**26, 64


class Stage(eqx.Module):
    inputs: Array
    """(groups, inputs): increasing indices among the observed values, padded with one past their end."""
    whitening: Array
    """(groups, inputs, inputs), triangular, so that the first inputs of a group stand by themselves."""
    weights: Array
    """(groups, inputs, outputs)."""
    slots: Array
    """Of each of the target's values among the groups' outputs, or one past their end."""

    def __call__(self, observed: Array) -> Array:
        xp, count = observed.__array_namespace__(), observed.shape[1]
        seen = xp.asarray(self.inputs < count)[:, None]
        values = xp.moveaxis(xp.pad(observed, ((0, 0), (0, 1)))[:, xp.minimum(self.inputs, count)], 0, 1)
        outputs = xp.moveaxis((values @ self.whitening * seen) @ self.weights, 1, 0).reshape(len(observed), -1)
        return xp.pad(outputs, ((0, 0), (0, 1)))[:, self.slots]


class Regressions(eqx.Module):
    cutoffs: tuple[int, ...] = eqx.field(static=True)
    stages: list[Stage]
    trust: Array
    """(cutoffs, stages, the target's shells)."""


class GroupedModel(Model):
    ESTIMATOR = "linear"

    regressions: list[Regressions]
    calibration: Array
    """R on a sample of the fitting block, indexed by k and k_cut."""

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        [own] = [one for one in self.regressions if k_cut in one.cutoffs]
        wanted = self.task.target_columns(k_cut, modes)
        trust = own.trust[own.cutoffs.index(k_cut)][:, _shells(self.task)[wanted]]
        guess = observed.__array_namespace__().zeros((len(observed), len(wanted)), np.float32)
        for stage, share in zip(own.stages, trust, strict=True):
            guess = guess + share * stage(observed)[:, wanted]
        return guess

    def only_at(self, cutoffs: Container[int]) -> Self:
        return replace(self, regressions=[one for one in self.regressions if any(k in cutoffs for k in one.cutoffs)])


def fit_grouped(data: TrainingData, cutoffs: list[int], monitor: Monitor) -> GroupedModel:
    task, fitting, regressions = data.task, data.fitting, []
    together = [cutoffs] if task.observation.NESTED and not task.target.follows_cutoff else [[one] for one in cutoffs]
    if len(together) > 1:
        rows = max(FEWEST_ROWS, VALUES_FOR_ALL_CUTOFFS / len(together) / task.grid.size)
        fitting = fitting[:: math.ceil(len(fitting) / rows)]
    for done, own in enumerate(together, 1):
        groups = (_groups(task, axes, own[-1], MOST_WEIGHTS // len(together)) for axes in _stages(data))
        stages = [_fitted(*pair, fitting, data.validation, own) for pair in groups if pair[0].size]
        trust = np.stack([_trust(stages, data.validation, k_cut)[0] for k_cut in own])
        regressions.append(Regressions(tuple(own), stages, trust))
        monitor.progress("regressing", done, len(together))

    model = GroupedModel(task, regressions, np.zeros((task.grid.top + 1, cutoffs[-1] + 1)))
    sample = fitting[:: math.ceil(len(fitting) / len(data.validation))]
    for k_cut in cutoffs if any(one.stages for one in regressions) else ():
        modes, target = task.modes(k_cut), sample.target(k_cut)[:, task.target_columns(k_cut)]
        squares = np.sum(np.square([target - model(sample.observed(k_cut), k_cut, modes), target]), axis=1)
        missed, whole = task.sum_by_cell(squares, k_cut, modes)
        model.calibration[modes, k_cut] = (whole - missed) / np.maximum(whole, 1e-30)
    return model


def _stages(data: TrainingData) -> list[list[int]]:
    """For each stage, the axes along which its groups reach over all waves."""
    grid, structure = data.task.grid, data.fitting.structure
    assert structure is not None
    coupled = [axis for axis, alike in enumerate(structure.homogeneous) if not alike]
    if len(coupled) < 2 or grid.variables * math.prod(grid.shape[axis] for axis in coupled) <= LARGEST_JOINT_GROUP:
        return [coupled]
    return [[axis] for axis in coupled]


def _groups(task: Task, free: list[int], k_cut: int, most_weights: int) -> tuple[np.ndarray, np.ndarray]:
    """The padded (groups, members) indices of the observed values and of the target's."""
    observation, target, places = task.observation, task.target, task.observation.places(k_cut)
    spacing = observation.spacing(k_cut) if isinstance(observation, Filter) else 1
    of_inputs, of_outputs = _keys(task.grid, free, spacing)[places], np.zeros(len(target.cells(k_cut)), int)
    if target.ON_GRID:
        of_outputs = _keys(target.own_grid, free, spacing)
    keys = np.intersect1d(of_inputs, of_outputs)
    inputs, outputs = _members(of_inputs, keys), _members(of_outputs, keys)
    if observation.IS_FIELD and target.LINEAR:  # a group within one shell is observed whole, or not at all
        useful = task.grid.shells[inputs[:, 0]] < np.r_[task.grid.shells, 0][outputs].max(axis=1)
        inputs, outputs = inputs[useful], outputs[useful]
    affordable = most_weights // max(1, len(inputs) * max(inputs.shape[1], outputs.shape[1]))
    return inputs[:, : np.clip(affordable, 2 ** len(task.grid.shape) * task.grid.variables, 2048)], outputs


def _keys(grid: Grid, free: list[int], spacing: int) -> np.ndarray:
    """Equal for the columns of a group."""
    keys = np.zeros(grid.size, int)
    for axis, wavenumbers in enumerate(grid.wavenumbers):
        if axis not in free:
            period = grid.shape[axis] // spacing * (2 if axis in grid.bounded else 1)
            keys = keys * period + np.minimum(wavenumbers % period, -wavenumbers % period)
    return keys


def _members(keys: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    order = np.argsort(keys, kind="stable")
    starts, stops = (np.searchsorted(keys[order], chosen, side) for side in ("left", "right"))
    places = starts[:, None] + np.arange(np.max(stops - starts))
    members = order.take(places, mode="clip")
    members[places >= stops[:, None]] = len(keys)
    return members


def _fitted(inputs: np.ndarray, outputs: np.ndarray, fitting: Block, validation: Block, cutoffs: list[int]) -> Stage:
    """With the ridge that does best on the validation block."""
    covariance, cross = (np.zeros((*inputs.shape, own.shape[1])) for own in (inputs, outputs))
    for rows in fitting.pieces(VALUES_AT_ONCE):
        observed, target = fitting[rows].observed(cutoffs[-1]), fitting[rows].target(cutoffs[-1])
        x, y = (
            np.pad(own.T, ((0, 1), (0, 0)))[at].astype(float) for own, at in ((observed, inputs), (target, outputs))
        )
        covariance += x @ x.mT / len(fitting)
        cross += x @ y.mT / len(fitting)
    slots = np.full(target.shape[1] + 1, outputs.size, np.int32)
    slots[outputs.ravel()] = np.arange(outputs.size)

    def with_ridge(ridge: float) -> Stage:
        inverse = np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(inputs.shape[1])))
        return Stage(inputs.astype(np.int32), np.float32(np.triu(inverse.mT)), np.float32(inverse @ cross), slots[:-1])

    checked = cutoffs[len(cutoffs) // 4 :: math.ceil(len(cutoffs) / 3)]
    return max(map(with_ridge, RIDGES), key=lambda stage: sum(_trust([stage], validation, k)[1] for k in checked))


def _trust(stages: list[Stage], validation: Block, k_cut: int) -> tuple[np.ndarray, float]:
    """The (stages, shells) weights from 0 to 1 with the least error, and the error that they remove."""
    task, count = validation.task, validation.task.grid.top + 1
    if not stages:
        return np.zeros((0, count), np.float32), 0
    wanted, observed = task.target_columns(k_cut), validation.observed(k_cut)
    guesses, target = [stage(observed)[:, wanted] for stage in stages], validation.target(k_cut)[:, wanted]
    shells = _shells(task)[wanted]
    sums = np.array([[np.bincount(shells, np.sum(a * b, axis=0), count) for b in (*guesses, target)] for a in guesses])
    gram, overlap = np.moveaxis(sums[:, :-1], -1, 0), sums[:, -1].T
    trust = (np.linalg.pinv(gram, hermitian=True) @ overlap[..., None])[..., 0].clip(0, 1)
    return np.float32(trust.T), float(np.sum(trust * (2 * overlap - (gram @ trust[..., None])[..., 0])))


def _shells(task: Task) -> np.ndarray:
    """Of each of the target's values."""
    if task.target.ON_GRID:
        return task.target.own_grid.shells
    return np.repeat(list(ShellEnergies(task.grid, task.question.shell_width).counts), task.grid.variables)
