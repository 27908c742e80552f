"""The energies of the shells up to mode k_cut. Shell 0 is mode 0, and each later one holds `shell_width` modes."""

from typing import TYPE_CHECKING

import numpy as np

from recov import fourier

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "the energies of the shells up to mode k_cut"
AXIS = "Top observed mode"
TOO_COARSE = "no shell lies above another: lower shell_width"
LINEAR, BY_WAVENUMBER = False, True


def tops(question: "Question") -> list[int]:
    """Each shell's highest mode."""
    return [*range(0, question.sites // 2, question.shell_width), question.sites // 2]


def columns(question: "Question") -> dict[int, slice]:
    return {top: slice(0, shell + 1) for shell, top in enumerate(tops(question))}


def values(question: "Question", coefficients: np.ndarray) -> np.ndarray:
    """They add up to half the sum of the field's squares."""
    by_mode = fourier.sum_by_mode((coefficients * fourier.lengths(question.sites)) ** 2) / 2
    return np.add.reduceat(by_mode, [0, *np.add(tops(question)[:-1], 1)], axis=1)
