"""All of the field that the observation leaves out: the field less its orthogonal projection on what is observed.

That is the modes above the cutoff, the values at the other sites, or the departures from the box averages.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from recov import fourier
from recov.targets.fourier_mode import refusal as refusal

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "the unobserved rest of the field"
AXIS = ""
NEEDS = ""
ON_RING = LINEAR = WHOLE = True
FIXED = False


def modes(question: "Question", k_cut: int) -> list[int]:
    return [] if question.sees_all(k_cut) else [0]


def columns(question: "Question", k: int, k_cut: int) -> slice:
    if question.observer.values is None:  # one copy of the field serves every cutoff
        return slice(question.observed_columns(k_cut).stop, question.sites)
    first = question.cutoffs.index(k_cut) * question.sites
    return slice(first, first + question.sites)


def values(question: "Question", coefficients: np.ndarray, _: None) -> np.ndarray:
    field = coefficients * fourier.lengths(question.sites)
    if question.observer.values is None:
        return field
    return np.hstack([field - field @ span @ span.T for span in _observed_spans(question)])


@lru_cache(1)
def _observed_spans(question: "Question") -> list[np.ndarray]:
    """For each cutoff, an orthonormal basis of what is observed."""
    assert question.observer.values is not None
    seen = question.observer.values(question, np.diag(1 / fourier.lengths(question.sites)))
    places = question.observer.columns(question)
    return [np.linalg.qr(seen[:, places[k_cut]])[0] for k_cut in question.cutoffs]
