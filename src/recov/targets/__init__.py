"""What a predictor is asked for. Each target is a module with the members of `Target`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np

from recov.targets import fourier_mode, given, rest, shell_energy, subgrid_tendency

if TYPE_CHECKING:
    from recov.question import Question


class Target(Protocol):
    WORDS: str
    """What is predicted, in terms of k."""
    AXIS: str
    """What k is, for a figure."""
    ON_RING: bool
    """Whether it is a field, held as Fourier columns, that shifts when the snapshot does."""
    LINEAR: bool
    """Whether it is a linear function of the snapshot."""
    WHOLE: bool
    """Whether a cutoff has one cell, k = 0, for a whole field. Its columns are then orthonormal."""
    FIXED: bool
    """Whether a cell's target is the same at every cutoff."""
    NEEDS: str
    """What `values` takes as its last argument: `given` (rows, sites) values, the system's `tendency`, or nothing."""
    values: Callable[["Question", np.ndarray, Any], np.ndarray] | None
    """(rows, sites) Fourier columns -> every cell's target, side by side. None for those columns themselves."""

    def modes(self, question: "Question", k_cut: int) -> Sequence[int]:
        """The increasing values of k at a cutoff."""

    def columns(self, question: "Question", k: int, k_cut: int) -> slice:
        """A cell's place among the values. A cutoff's cells lie in a row, and the last cutoff's reach the end."""

    def refusal(self, question: "Question") -> str:
        """Why the target makes no sense with the question's observation, or nothing."""


TARGETS = {
    module.__name__.rpartition(".")[2]: cast(Target, module)
    for module in (fourier_mode, rest, subgrid_tendency, shell_energy, given)
}
