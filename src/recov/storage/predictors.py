"""Fitted predictors on disk."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from recov.errors import StoreError
from recov.estimators import ESTIMATORS, estimator_type
from recov.predictor import Predictor
from recov.storage import archives, trees
from recov.tasks import Task

NAME = "predictor.npz"
STUDY_FOLDER = "predictors"


def save(path: Path, predictor: Predictor | None) -> None:
    """None stands for a fit that has no model."""
    names = [model.ESTIMATOR for model in predictor.models] if predictor else []
    trees.save(path, {"estimators": names, "predictor": predictor})


def load(path: Path) -> Predictor | None:
    arrays = archives.load(path)
    if "choice" in arrays:  # imported by name, so that no job's key depends on every estimator
        return import_module("recov.storage.old_predictors").old_predictor(arrays)
    stored = trees.structure_of(arrays) if trees.STRUCTURE in arrays else None
    if not stored or "predictor" not in stored:
        raise StoreError(f"{path} is a recov file, but not a predictor.")
    if unknown := set(stored["estimators"]) - set(ESTIMATORS):
        raise StoreError(f"{path} needs the estimator {min(unknown)}, which this recov does not have.")
    if stored["predictor"] is None:
        return None
    task = trees.decoded(Task, stored["predictor"]["task"], arrays)
    kinds = [estimator_type(name).model_type(task) for name in stored["estimators"]]
    models = [trees.decoded(*pair, arrays) for pair in zip(kinds, stored["predictor"]["models"], strict=True)]
    return replace(trees.decoded(Predictor, stored["predictor"] | {"models": []}, arrays), models=models)


def load_predictor(path: str | os.PathLike, dataset: str | None = None) -> Predictor:
    """Read a predictor from its file, from the folder of a map or a fit, or from a study's `results`.

    `dataset` names one of a study's datasets, and is needed only if it has several.
    """
    file = Path(path)
    of_study = {one.stem: one for one in sorted(file.glob(f"{STUDY_FOLDER}/[!.]*.npz"))}
    if dataset is not None or len(of_study) > 1:
        if dataset not in of_study:
            choices = f"Choose a dataset among {list(of_study)}" if of_study else "It is no study, so name no dataset"
            raise StoreError(f"{file} has {'several datasets' if dataset is None else f'no {dataset!r}'}. {choices}.")
        file = of_study[dataset]
    elif file.is_dir():
        file = next(iter(of_study.values()), file / NAME)
    if not file.exists():
        raise StoreError(
            f"There is no predictor at {file}. For a study, make the target maps, and name its folder results."
        )
    if (predictor := load(file)) is None:
        raise StoreError(f"{file} holds no predictor, since no cell got a score. The notes in maps.csv say why.")
    return predictor
