"""The affine least-squares predictor (Appendix C)."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg

from recov.blocks import VALUES_AT_ONCE, Known
from recov.cells import Cell, modes_by_cutoff
from recov.estimators import Model
from recov.progress import UNWATCHED, Monitor
from recov.question import Question


def fit(known: Known, cells: Sequence[Cell], *, monitor: Monitor = UNWATCHED) -> Model:
    """One covariance matrix serves every cell. `calibration[k, k_cut]` is R on the fitting block."""
    fitting, question = known.fitting, known.question
    mean = fitting.mean(axis=0, dtype=np.float64)
    covariance, variance = np.zeros((question.observation_part.stop, question.width)), np.zeros(question.width)
    step = max(1024, VALUES_AT_ONCE // question.width)
    for start in range(0, len(fitting), step):
        anomaly = fitting[start : start + step] - mean
        covariance += anomaly[:, : len(covariance)].T @ anomaly
        variance += np.einsum("ij,ij->j", anomaly, anomaly)

    model = {"mean": mean, "calibration": np.zeros((question.sites // 2 + 1, question.cutoffs[-1] + 1))}
    for k_cut, modes in modes_by_cutoff(cells).items():
        seen, wanted = question.observed_columns(k_cut), _predicted(question, k_cut)
        weights = scipy.linalg.lstsq(covariance[seen, seen], covariance[seen, wanted], cond=1e-12)[0]
        model[f"weights.{k_cut}"] = weights
        sums = np.stack([np.sum(weights * covariance[seen, wanted], axis=0), variance[wanted]])
        for k, own in zip(modes, question.by_cell(sums, modes, k_cut, wanted.start), strict=True):
            model["calibration"][k, k_cut] = own[0].sum() / max(own[1].sum(), 1e-300)
    return model


def predict(model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    k_cut = question.cutoff_of(observed)
    mean, wanted = model["mean"], _predicted(question, k_cut)
    guess = mean[wanted] + (observed - mean[question.observed_columns(k_cut)]) @ model[f"weights.{k_cut}"]
    return question.by_cell(guess, modes, k_cut, wanted.start)


def _predicted(question: Question, k_cut: int) -> slice:
    """The columns that a cutoff's weights give: the whole field, if the targets are among its own."""
    return question.wanted_columns(k_cut) if question.aim.values else question.target_part
