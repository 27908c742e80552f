"""Estimators of the conditional mean of a target, given an observation.

Each is a module here with the two functions of `Estimator`, and has a section of the same name
in the settings. They are imported by name, so that editing one never reruns another.
"""

import importlib
from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol, cast

import numpy as np

from recov.blocks import Known
from recov.cells import Cell
from recov.progress import Monitor
from recov.question import Question
from recov.scores import Predictor

Model = dict[str, Any]
"""Named arrays: all that a prediction needs."""


class Estimator(Protocol):
    """Arrays are standardised columns of a block. One that skips cells also has `covers(model, question, cell)`."""

    def fit(self, known: Known, cells: Sequence[Cell], *, monitor: Monitor, **settings: Any) -> Model: ...

    def predict(self, model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]: ...


def by_name(name: str) -> Estimator:
    return cast(Estimator, importlib.import_module(f"{__name__}.{name}"))


def predictor(name: str, model: Model, question: Question) -> Predictor:
    return partial(by_name(name).predict, model, question)


def covered(name: str, model: Model, question: Question, cells: Sequence[Cell]) -> list[Cell]:
    covers = getattr(by_name(name), "covers", None)
    return [cell for cell in cells if covers is None or covers(model, question, cell)]
