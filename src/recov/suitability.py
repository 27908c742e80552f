"""Which estimator suits which question."""

from recov.question import Question

MOST_SITES_FOR_TRIADS = 128
"""The products grow in number with the ring, and their cost as its cube."""


def objection(estimator: str, question: Question) -> str:
    """Why the estimator makes no sense for the question, or nothing."""
    if estimator in ("triad", "rewind") and not question.is_the_papers:
        reason = "it needs the observation fourier_truncation and the target fourier_mode"
    elif estimator == "equivariant" and not (question.observer.LINEAR and question.aim.ON_RING):
        reason = "shell energies carry no phase, so they do not shift with the field. Use dense"
    else:
        return ""
    return f"{estimator} does not go with {question.observation} and {question.target}: {reason}"


def network_for(question: Question) -> str:
    """The network that serves the whole map."""
    return "dense" if objection("equivariant", question) else "equivariant"


def for_a_system(question: Question, *, symmetric: bool) -> list[str]:
    """The default estimators of a simulated study. `symmetric` says that the law is the same at every site."""
    triad = ["triad"] * (question.is_the_papers and question.sites <= MOST_SITES_FOR_TRIADS)
    return sorted({network_for(question), "linear", "mlp", *triad, *["dense"] * (not symmetric)})
