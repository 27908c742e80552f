"""Modes 0 to k_cut (Eq. 25)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "modes 0 to k_cut"
AXIS = "Cutoff"
TOO_COARSE = "no shell lies above another: lower shell_width"
LINEAR = BY_WAVENUMBER = True
values = None


def columns(question: "Question") -> dict[int, slice]:
    return {k_cut: slice(0, min(2 * k_cut + 1, question.sites)) for k_cut in range(question.sites // 2 + 1)}
