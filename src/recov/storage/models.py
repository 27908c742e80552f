"""A fitted predictor on disk, with the scaling that its inputs and outputs are in."""

from pathlib import Path
from typing import NamedTuple

from recov import estimators
from recov.blocks import Scaling
from recov.cells import KINDS
from recov.scores import Predictor
from recov.storage import archives

NAME = "model.npz"


class Fitted(NamedTuple):
    estimator: str
    model: estimators.Model
    scaling: Scaling

    @property
    def predict(self) -> Predictor:
        return estimators.predictor(self.estimator, self.model)


def save(path: Path, fitted: Fitted) -> None:
    model = {f"model.{name}": array for name, array in fitted.model.items()}
    archives.save(path, {**KINDS, "estimator": fitted.estimator, **vars(fitted.scaling), **model})


def load(path: Path) -> Fitted:
    arrays = archives.load(path)
    model = {name.removeprefix("model."): a for name, a in arrays.items() if name.startswith("model.")}
    return Fitted(str(arrays["estimator"]), model, Scaling(arrays["mean"], arrays["scale"]))
