"""Fitted estimators, ready to be applied to new states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from recov import estimators, fourier
from recov.blocks import Blocks, Scaling
from recov.cells import Cell
from recov.errors import InputError
from recov.question import Question


@dataclass(frozen=True, repr=False)
class Fitted:
    question: Question
    scaling: Scaling
    models: Sequence[tuple[str, estimators.Model]]
    """Each with its estimator's name."""
    choice: Mapping[Cell, int]
    """Which of the models predicts each cell."""

    @classmethod
    def of(cls, blocks: Blocks, models: Sequence[tuple[str, estimators.Model]], choice: Mapping[Cell, int]) -> Self:
        """Blocks for the paper's question may lack a field's empty high modes. Its scaling has them all."""
        question = Question(len(blocks.scaling.mean)) if blocks.question.is_the_papers else blocks.question
        return cls(question, blocks.scaling, models, choice)

    @property
    def sites(self) -> int:
        return self.question.sites

    @property
    def cutoffs(self) -> list[int]:
        return sorted({k_cut for _, k_cut in self.choice})

    def complete(self, coarse: ArrayLike, k_cut: int) -> np.ndarray:
        """(..., sites) fields with modes 0..k_cut of `coarse` and predictions of the rest, in the data's units.

        `coarse` is on the fitted grid, or on any even grid of at least 2·k_cut + 1 points that starts at the
        same place. Its modes above `k_cut` are ignored. A mode that had no score gets its time mean.
        """
        if not self.question.is_the_papers:
            raise InputError(f"This predictor gives {self.question.aim.WORDS}, not a whole field. Use estimate.")
        columns = self._coefficients(coarse, k_cut)
        columns[..., self.question.wanted_columns(k_cut)] = self._wanted(columns, k_cut)
        return fourier.field(columns)

    def estimate(self, states: ArrayLike, k_cut: int) -> np.ndarray:
        """The target as predicted from the observed part of (..., sites) states, in the data's units.

        A local observation may be passed alone, as (..., k_cut) values. The result is a (..., sites) field,
        or for shell energies (..., shells), those above the cutoff.
        """
        question, columns = self.question, self._coefficients(states, k_cut)
        wanted = self._wanted(columns, k_cut)
        if not question.aim.ON_RING:
            return wanted
        columns[:] = 0
        columns[..., question.ring_columns(k_cut)] = wanted
        return fourier.field(columns / fourier.lengths(self.sites) if question.aim.WHOLE else columns)

    def predict(self, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
        """A `scores.Predictor`, on standardised columns."""
        k_cut = self.question.cutoff_of(observed)
        guesses: dict[int, np.ndarray] = {}
        for index, (name, model) in enumerate(self.models):
            if own := [k for k in modes if self.choice[k, k_cut] == index]:
                guesses |= dict(zip(own, estimators.predictor(name, model, self.question)(observed, own), strict=True))
        return [guesses[k] for k in modes]

    def _coefficients(self, states: ArrayLike, k_cut: int) -> np.ndarray:
        """The Fourier columns of states, as on the fitted grid."""
        if hasattr(states, "columns"):
            from recov.reading.columns import sites_of

            states = sites_of(states)
        field: np.ndarray = np.atleast_1d(np.ma.filled(np.ma.asarray(states, dtype=float), np.nan))
        if k_cut not in self.cutoffs:
            raise InputError(f"Nothing was fitted at k_cut = {k_cut}. The fitted cutoffs are {self.cutoffs}.")
        if not self.question.observer.BY_WAVENUMBER and field.shape[-1] == k_cut:  # the sites or boxes alone
            field = np.repeat(field, self.sites // k_cut, axis=-1)
        count = field.shape[-1]
        fewest = min(2 * k_cut + 1, self.sites) if self.question.observer.BY_WAVENUMBER else self.sites
        if not fewest <= count <= self.sites or not field.size:
            allowed = (
                f"{fewest} to " * (fewest < self.sites)
                + f"{k_cut} or " * (not self.question.observer.BY_WAVENUMBER)
                + str(self.sites)
            )
            raise InputError(
                f"The last axis of the states must have {allowed} sites, and their shape is {field.shape}."
            )
        if not np.isfinite(field).all():
            raise InputError("The states hold NaN, masked or infinite values.")
        columns = np.zeros((*field.shape[:-1], self.sites))
        columns[..., :count] = fourier.coefficients(field) * np.sqrt(self.sites / count)
        return columns

    def _wanted(self, coefficients: np.ndarray, k_cut: int) -> np.ndarray:
        """Predictions of a cutoff's target columns, from (..., sites) columns of which only the observed are read."""
        question, scaling, k_cut = self.question, self.scaling, int(k_cut)
        values = coefficients.reshape(-1, self.sites)
        if question.observer.values:
            values = question.observer.values(question, values)
        first = question.observed_columns(k_cut).start
        observed = scaling.apply(values[:, question.observer.columns(question)[k_cut]], first)
        wanted, modes = question.wanted_columns(k_cut), [k for k, at in self.choice if at == k_cut]
        guess = np.zeros((len(observed), wanted.stop - wanted.start))
        places = question.by_cell(guess, modes, k_cut, wanted.start)
        for place, predicted in zip(places, self.predict(observed, modes), strict=True):
            place[:] = predicted
        return (scaling.mean[wanted] + guess * scaling.scale[wanted]).reshape(*coefficients.shape[:-1], -1)

    def __repr__(self) -> str:
        return f"Fitted({len(self.choice)} cells on {self.sites} sites, by {sorted({n for n, _ in self.models})})"
