"""The energy of a shell that is not observed. k is the shell's highest mode."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from recov.observations import shell_energy

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "the energy of the shell that ends at mode k"
AXIS = "Top mode $k$ of the shell"
NEEDS = ""
FIXED = True
ON_RING = LINEAR = WHOLE = False


def modes(question: "Question", k_cut: int) -> list[int]:
    above = [top for below, top in pairwise(shell_energy.tops(question)) if below >= question.resolved(k_cut)]
    return [] if question.sees_all(k_cut) else above


def columns(question: "Question", k: int, k_cut: int) -> slice:
    shell = -(-k // question.shell_width)
    return slice(shell, shell + 1)


def values(question: "Question", coefficients: np.ndarray, _: None) -> np.ndarray:
    return shell_energy.values(question, coefficients)


def refusal(question: "Question") -> str:
    return ""
