"""Averages over boxes of m sites, for each m that divides the ring. k_cut is the number of boxes, N / m."""

from typing import TYPE_CHECKING

import numpy as np

from recov import fourier
from recov.observations.sites import columns

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "the averages over k_cut equal boxes"
AXIS = "Boxes observed"
TOO_COARSE = "no box size divides the ring"
LINEAR, BY_WAVENUMBER = True, False


def values(question: "Question", coefficients: np.ndarray) -> np.ndarray:
    field = fourier.field(coefficients)
    return np.hstack([field.reshape(len(field), count, -1).mean(axis=2) for count in columns(question)])
