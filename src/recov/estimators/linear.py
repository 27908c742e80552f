"""The affine least-squares predictor (Appendix C)."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg

from recov import fourier
from recov.cells import Cell
from recov.estimators import Model
from recov.progress import UNWATCHED, Monitor

ROWS_AT_ONCE = 16_384


def fit(fitting: np.ndarray, validation: np.ndarray, cells: Sequence[Cell], *, monitor: Monitor = UNWATCHED) -> Model:
    """One covariance matrix serves every cell. `calibration[k, k_cut]` is R on the fitting block."""
    sites = fitting.shape[1]
    mean = fitting.mean(axis=0, dtype=np.float64)
    covariance = np.zeros((sites, sites))
    for start in range(0, len(fitting), ROWS_AT_ONCE):
        anomaly = fitting[start : start + ROWS_AT_ONCE] - mean
        covariance += anomaly.T @ anomaly

    model = {"mean": mean, "calibration": np.zeros((sites // 2 + 1, sites // 2))}
    for k_cut in {k_cut for _, k_cut in cells}:
        seen = fourier.observed_columns(k_cut)
        weights = scipy.linalg.lstsq(covariance[seen, seen], covariance[seen], cond=1e-12)[0]
        explained = fourier.sum_by_mode(np.sum(weights * covariance[seen], axis=0))
        model[f"weights.{k_cut}"] = weights
        model["calibration"][:, k_cut] = explained / np.maximum(fourier.sum_by_mode(np.diag(covariance)), 1e-300)
    return model


def predict(model: Model, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    mean, weights = model["mean"], model[f"weights.{fourier.cutoff_of(observed)}"]
    guess = mean + (observed - mean[: observed.shape[1]]) @ weights
    return [guess[:, fourier.target_columns(k)] for k in modes]
