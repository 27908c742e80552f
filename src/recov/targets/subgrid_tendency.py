"""The closure term: the tendency of retained mode k, less what the retained modes alone give it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from recov import fourier

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "the subgrid tendency of mode k"
AXIS = "Retained mode $k$"
NEEDS = "tendency"
ON_RING = True
LINEAR = WHOLE = FIXED = False
ROUND_OFF = 1e-13
"""Relative to the whole tendency. A term that vanishes identically leaves less than this."""


def modes(question: "Question", k_cut: int) -> range:
    return range(0 if question.sees_all(k_cut) else k_cut + 1)


def columns(question: "Question", k: int, k_cut: int) -> slice:
    before = k_cut**2  # 1 + 3 + 5 + … columns, for the lower cutoffs
    return slice(before + max(2 * k - 1, 0), before + 2 * k + 1)


def values(question: "Question", coefficients: np.ndarray, tendency: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    whole = tendency(fourier.field(coefficients))
    k = fourier.wavenumbers(question.sites)
    terms = np.hstack(
        [
            fourier.coefficients(whole - tendency(fourier.field(coefficients * (k <= k_cut))))[:, k <= k_cut]
            for k_cut in question.cutoffs
        ]
    )
    return np.where(np.abs(terms) < ROUND_OFF * np.abs(whole).max(axis=1, keepdims=True), 0, terms)


def refusal(question: "Question") -> str:
    return "" if question.observation == "fourier_truncation" else "the term is defined for a Fourier truncation"
