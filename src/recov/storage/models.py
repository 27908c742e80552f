"""Fitted predictors on disk, with the scaling that their inputs and outputs are in."""

import os
from pathlib import Path

import numpy as np

from recov.blocks import Blocks, Scaling
from recov.errors import StoreError
from recov.estimators import Model
from recov.prediction import Fitted
from recov.scores import Failure, Scores
from recov.storage import archives, outcomes, questions

NAME = "predictor.npz"


def save(path: Path, fitted: Fitted) -> None:
    arrays = {f"{i}/{key}": array for i, (_, model) in enumerate(fitted.models) for key, array in model.items()}
    choice = np.array([(*cell, index) for cell, index in fitted.choice.items()], int).reshape(-1, 3)
    names = np.array([name for name, _ in fitted.models], str)
    about = questions.as_arrays(fitted.question)
    archives.save(path, {**about, "estimators": names, "choice": choice, **vars(fitted.scaling), **arrays})


def load_predictor(path: str | os.PathLike) -> Fitted:
    """Read a `predictor.npz`, or the one in a folder."""
    file = Path(path, NAME) if Path(path).is_dir() else Path(path)
    if not file.exists():
        raise StoreError(f"There is no predictor at {file}.")
    arrays = archives.load(file)
    if "choice" not in arrays:
        raise StoreError(f"{file} is a recov file, but not a predictor.")
    models = [
        (name, {key.partition("/")[2]: array for key, array in arrays.items() if key.startswith(f"{i}/")})
        for i, name in enumerate(arrays["estimators"].tolist())
    ]
    choice = {(k, k_cut): index for k, k_cut, index in arrays["choice"].tolist()}
    question = questions.from_arrays(arrays, len(arrays["mean"]))
    return Fitted(question, Scaling(arrays["mean"], arrays["scale"]), models, choice)


def save_fit(
    folder: Path, name: str, blocks: Blocks | None, model: Model | None, outcome: Scores | Failure | None
) -> None:
    """A job's predictor, if it has one, and what became of it."""
    (folder / NAME).unlink(missing_ok=True)
    if blocks is not None and model is not None and outcome is not None:
        cells = [(k, k_cut) for k, k_cut in outcome.cells.tolist()]
        save(folder / NAME, Fitted.of(blocks, [(name, model)], dict.fromkeys(cells, 0)))
    outcomes.save(folder / outcomes.NAME, outcome)
