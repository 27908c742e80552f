"""Predictors of formats 1 and 2, whose models were flat lists of named arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from recov.estimators import completion, dense, equivariant, linear, mlp, rewind, triad
from recov.estimators.base import Model, Units
from recov.estimators.equivariant import View
from recov.grid import ring
from recov.predictor import Predictor
from recov.sampling.blocks import Scaling
from recov.storage.intermediates import old_places, old_scaling, old_task
from recov.tasks import Task

type Arrays = Mapping[str, Any]


def old_predictor(arrays: Arrays) -> Predictor:
    task = old_task(arrays, len(arrays["mean"]))
    scaling, models = old_scaling(arrays, task), []
    for index, name in enumerate(arrays["estimators"].tolist()):
        models.append(READERS[name](_within(arrays, f"{index}/"), task, scaling))
    return Predictor(task, scaling, models, tuple(map(tuple, arrays["choice"].tolist())))


def _within(arrays: Arrays, prefix: str) -> dict[str, Any]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _linear(old: Arrays, task: Task, scaling: Scaling) -> Model:
    if task.question.is_the_papers:
        task = Task(ring(len(old["mean"])))
    (observed, target), regressions = (old["mean"][places] for places in old_places(task)), []
    for name, weights in _within(old, "weights.").items():
        level, wanted = task.level(k_cut := int(name)), task.target_columns(k_cut)
        weights = weights[:, wanted] if task.target.IS_FIELD else weights
        intercept = target[level, wanted] - observed[level, : len(weights)] @ weights
        regressions.append(linear.Regression(k_cut, weights, intercept))
    return linear.LinearModel(task, regressions, old["calibration"])


def _triad(old: Arrays, task: Task, scaling: Scaling) -> Model:
    weights = _within(old, "weights.")
    own_task, modes = Task(ring(int(old["sites"]))), tuple(map(int, weights))
    return triad.TriadModel(own_task, int(old["cubic_terms"]), modes, list(weights.values()))


def _mlp(old: Arrays, task: Task, scaling: Scaling) -> Model:
    return mlp.MlpModel(task, mlp.Perceptron(**{**old, "exact_gelu": bool(old["exact_gelu"])}))


def _dense(old: Arrays, task: Task, scaling: Scaling) -> Model:
    def units(columns: np.ndarray, places: np.ndarray, *, shared: bool) -> Units:
        if shared:
            return Units.shared(columns - places[0, 0])
        at, never = {place: (column, level) for (level, column), place in np.ndenumerate(places)}, (0, len(places))
        return Units(*zip(*(at.get(column, never) for column in columns), strict=True))

    *layers, out = (dense.Layer(old[f"mix.{name}"], old[f"bias.{name}"]) for name in (*range(dense.LAYERS), "out"))
    observed, target = old_places(task)
    inputs = units(old["read"], observed, shared=task.observation.NESTED)
    outputs = units(old["predicted"], target, shared=not task.target.follows_cutoff)
    network = dense.DenseNetwork(layers, out, old["gain"])
    return dense.DenseModel(task, network, inputs, outputs, tuple(old["levels"].tolist()))


def _equivariant(old: Arrays, task: Task, scaling: Scaling) -> equivariant.EquivariantModel:
    def gate(layer: int) -> completion.Gate:
        return completion.Gate(old[f"mix.{layer}"], old[f"offset.{layer}"], old[f"bias.{layer}"])

    def readout(suffix: str) -> completion.Readout:
        return completion.Readout(old[f"read{suffix}"], old[f"gain{suffix}"])

    task, depth = Task(ring(int(old["sites"])), task.question), len(_within(old, "scale."))
    layers = [completion.Refinement(readout(f".{i}"), gate(i), old[f"scale.{i}"]) for i in range(1, depth + 1)]
    network = completion.CircularNetwork(gate(0), layers, readout(""), readout(".head") if "read.head" in old else None)
    return equivariant.EquivariantModel(task, network, View.of(task, scaling))


def _rewind(old: Arrays, task: Task, scaling: Scaling) -> Model:
    levels = rewind.Level(*(old[name] for name in rewind.Level._fields))
    sampler = rewind.Sampler(**{name: old.get(name, levels) for name in rewind.Sampler._fields})
    return rewind.RewindModel(task, _equivariant(_within(old, "base."), task, scaling), sampler, old["blend"])


READERS = {
    "linear": _linear,
    "triad": _triad,
    "mlp": _mlp,
    "dense": _dense,
    "equivariant": _equivariant,
    "rewind": _rewind,
}
