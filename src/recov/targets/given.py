"""A field that comes with each snapshot: a user's stored flux, or the two-scale system's coupling term."""

from typing import TYPE_CHECKING

import numpy as np

from recov import fourier

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "the field given with each snapshot"
AXIS = ""
NEEDS = "given"
ON_RING = WHOLE = FIXED = True
LINEAR = False


def modes(question: "Question", k_cut: int) -> list[int]:
    return [0]


def columns(question: "Question", k: int, k_cut: int) -> slice:
    return slice(0, question.sites)


def values(question: "Question", coefficients: np.ndarray, given: np.ndarray) -> np.ndarray:
    return fourier.coefficients(given) * fourier.lengths(question.sites)


def refusal(question: "Question") -> str:
    return ""
