"""What a predictor is told about a snapshot. Each observation is a module with the members of `Observation`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from recov.observations import boxes, fourier_truncation, shell_energy, sites

if TYPE_CHECKING:
    from recov.question import Question


class Observation(Protocol):
    WORDS: str
    """What is observed, in terms of k_cut."""
    AXIS: str
    """What k_cut is, for a figure."""
    TOO_COARSE: str
    """Why a ring may have no cutoff with anything to predict."""
    LINEAR: bool
    """Whether it is a linear function of the field, which keeps the phases."""
    BY_WAVENUMBER: bool
    """Whether k_cut is a wavenumber. Each cutoff then observes all that the one before it does."""
    values: Callable[["Question", np.ndarray], np.ndarray] | None
    """(rows, sites) Fourier columns -> what every cutoff observes, side by side. None for those columns themselves."""

    def columns(self, question: "Question") -> dict[int, slice]:
        """Each cutoff's place among the values, in increasing order. No two are equally wide."""


OBSERVATIONS = {
    module.__name__.rpartition(".")[2]: cast(Observation, module)
    for module in (fourier_truncation, sites, boxes, shell_energy)
}
