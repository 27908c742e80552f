"""A Fourier mode that is not observed (Eqs. 20–21)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recov.question import Question

WORDS = "Fourier mode k"
AXIS = "Target mode $k$"
NEEDS = ""
ON_RING = LINEAR = FIXED = True
WHOLE = False
values = None


def modes(question: "Question", k_cut: int) -> range:
    return range(0) if question.sees_all(k_cut) else range(question.resolved(k_cut) + 1, question.sites // 2 + 1)


def columns(question: "Question", k: int, k_cut: int) -> slice:
    return slice(2 * k - 1, min(2 * k + 1, question.sites))


def refusal(question: "Question") -> str:
    return "" if question.observer.LINEAR else "energies carry no phase, so they cannot place anything on the ring"
