"""Every m-th site, for each m that divides the ring. k_cut is the number of sites observed, N / m."""

from typing import TYPE_CHECKING

import numpy as np

from recov import fourier

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "k_cut evenly spaced sites"
AXIS = "Sites observed"
TOO_COARSE = "no spacing divides the ring"
LINEAR, BY_WAVENUMBER = True, False


def columns(question: "Question") -> dict[int, slice]:
    counts = [count for count in range(2, question.sites + 1) if question.sites % count == 0]
    return {count: slice(sum(counts[:i]), sum(counts[: i + 1])) for i, count in enumerate(counts)}


def values(question: "Question", coefficients: np.ndarray) -> np.ndarray:
    field = fourier.field(coefficients)
    return np.hstack([field[:, :: question.sites // count] for count in columns(question)])
