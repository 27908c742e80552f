"""Fitted estimators, ready to be applied to new coarse states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from recov import estimators, fourier
from recov.blocks import Scaling
from recov.cells import Cell
from recov.errors import InputError


@dataclass(frozen=True, repr=False)
class Fitted:
    scaling: Scaling
    models: Sequence[tuple[str, estimators.Model]]
    """Each with its estimator's name."""
    choice: Mapping[Cell, int]
    """Which of the models predicts each cell."""

    @property
    def sites(self) -> int:
        return len(self.scaling.mean)

    @property
    def cutoffs(self) -> list[int]:
        return sorted({k_cut for _, k_cut in self.choice})

    def complete(self, coarse: ArrayLike, k_cut: int) -> np.ndarray:
        """(..., sites) fields with modes 0..k_cut of `coarse` and predictions of the rest, in the data's units.

        `coarse` is on the fitted grid, or on any even grid of at least 2·k_cut + 1 points that starts at the
        same place. Its modes above `k_cut` are ignored. A mode that had no score gets its time mean.
        """
        field: np.ndarray = np.atleast_1d(np.ma.filled(np.ma.asarray(coarse, dtype=float), np.nan))
        if k_cut not in self.cutoffs:
            raise InputError(f"Nothing was fitted at k_cut = {k_cut}. The fitted cutoffs are {self.cutoffs}.")
        if not 2 * k_cut < field.shape[-1] <= self.sites or not field.size:
            raise InputError(
                f"The last axis of the coarse states must have {2 * k_cut + 1} to {self.sites} sites, "
                f"and their shape is {field.shape}."
            )
        if not np.isfinite(field).all():
            raise InputError("The coarse states hold NaN, masked or infinite values.")
        k_cut = int(k_cut)
        seen = fourier.observed_columns(k_cut)
        given = fourier.coefficients(field.reshape(-1, field.shape[-1]))[:, seen] * np.sqrt(
            self.sites / field.shape[-1]
        )
        columns = np.tile(self.scaling.mean, (len(given), 1))
        columns[:, seen] = given
        modes = [k for k, at in self.choice if at == k_cut]
        for k, guess in zip(modes, self.predict(self.scaling.apply(given), modes), strict=True):
            columns[:, fourier.target_columns(k)] += guess * self.scaling.scale[2 * k - 1]
        return np.fft.irfft(fourier.complex_modes(columns), self.sites, norm="ortho").reshape(*field.shape[:-1], -1)

    def predict(self, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
        """A `scores.Predictor`, on standardised columns."""
        k_cut = fourier.cutoff_of(observed)
        guesses: dict[int, np.ndarray] = {}
        for index, (name, model) in enumerate(self.models):
            if own := [k for k in modes if self.choice[k, k_cut] == index]:
                guesses |= dict(zip(own, estimators.predictor(name, model)(observed, own), strict=True))
        return [guesses[k] for k in modes]

    def __repr__(self) -> str:
        return f"Fitted({len(self.choice)} cells on {self.sites} sites, by {sorted({n for n, _ in self.models})})"
