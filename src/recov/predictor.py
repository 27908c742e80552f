"""Fitted models, ready to be applied to new states."""

from collections.abc import Sequence
from typing import Any

import equinox as eqx
import numpy as np
from numpy.typing import ArrayLike

from recov import calendars
from recov.errors import InputError
from recov.estimators.base import Model
from recov.grid import Array, ring
from recov.sampling.blocks import Scaling
from recov.tasks import Task


class Predictor(eqx.Module):
    """A pytree, which can be called inside a compiled function."""

    task: Task = eqx.field(static=True)
    scaling: Scaling
    models: list[Model]
    choice: tuple[tuple[int, int, int], ...] = eqx.field(static=True)
    """k, k_cut and the index of the model that predicts that cell."""

    @property
    def sites(self) -> int:
        return self.task.grid.points

    @property
    def cutoffs(self) -> list[int]:
        return sorted({k_cut for _, k_cut, _ in self.choice})

    def __call__(self, states: Array, k_cut: int) -> Array:
        """`estimate` for (rows, *shape) states on the fitted grid, with no checks."""
        return self._on_grid(self._predicted(self.task.grid.columns(states), k_cut), k_cut)

    def estimate(
        self, states: ArrayLike, k_cut: int, *, time: Any = None, run: Any = None, anomalies: bool = False
    ) -> np.ndarray:
        """The target as predicted from the observed part of (..., sites) states, in the data's units.

        A local observation may be passed alone, as (..., k_cut) values. The result is a (..., sites) field,
        or for shell energies (..., shells), those above the cutoff.

        If the map was of anomalies, give each state's `time`, or its `run`, or say that the states are `anomalies`.
        """
        columns, leading = self._columns(states, k_cut)
        target, (field, given) = self.task.target, self._expected(leading, time, run, anomalies=anomalies)
        values = self._predicted(columns - field, int(k_cut))
        if target.LINEAR or target.NEEDS == "given":
            values += (target.cells(k_cut) >= 0) * target(field, k_cut, given)
        return self._on_grid(values, k_cut).reshape(*leading, -1)

    def complete(
        self, coarse: ArrayLike, k_cut: int, *, time: Any = None, run: Any = None, anomalies: bool = False
    ) -> np.ndarray:
        """(..., sites) fields with modes 0..k_cut of `coarse` and predictions of the rest, in the data's units.

        `coarse` is on the fitted grid, or on any even grid of at least 2·k_cut + 1 points that starts at the
        same place. Its modes above `k_cut` are ignored. A mode that had no score gets its time mean.
        The keywords are those of `estimate`.
        """
        if not self.task.question.is_the_papers:
            raise InputError(f"This predictor gives {self.task.target.WORDS}, not a whole field. Use estimate.")
        columns, leading = self._columns(coarse, k_cut)
        expected = self._expected(leading, time, run, anomalies=anomalies)[0]
        departure = self.task.observation.projected(columns - expected, k_cut)
        return self.task.grid.field(expected + departure + self._predicted(departure, int(k_cut))).reshape(*leading, -1)

    def standardised(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        """A `scoring.Predict`. A cell that no model predicts gets 0, which stands for its mean."""
        xp, wanted = observed.__array_namespace__(), self.task.target_columns(k_cut, modes)
        parts, place = [xp.zeros((len(observed), 1))], np.zeros(len(self.task.target.cells(k_cut)), int)
        chosen = {k: index for k, at, index in self.choice if at == k_cut}
        for index, model in enumerate(self.models):
            if own := [k for k in modes if chosen.get(k) == index]:
                columns = self.task.target_columns(k_cut, own)
                place[columns] = sum(part.shape[1] for part in parts) + np.arange(len(columns))
                parts.append(model(observed, k_cut, own))
        return xp.hstack(parts)[:, place[wanted]]

    def _predicted(self, columns: Array, k_cut: int) -> Array:
        """All of the target's values, with zeros for those that belong to no cell."""
        task, level = self.task, self.task.level(k_cut)
        values = self.scaling.observed.at(level).standardised(task.observation(columns, k_cut))
        guess = self.standardised(values[:, : task.observation.counts[k_cut]], k_cut, task.modes(k_cut))
        wanted = task.target.cells(k_cut) >= 0
        return wanted * self.scaling.target.at(level).restored(guess[:, np.cumsum(wanted) - 1])

    def _expected(self, leading: tuple[int, ...], time: Any, run: Any, *, anomalies: bool) -> tuple[Array, Array]:
        """The baseline's columns at each state, for the field and for any given target."""
        if (baseline := self.scaling.baseline) is None or anomalies:
            return np.zeros((1, self.sites)), np.zeros((1, self.sites))
        for name, value, needed in (("time", time, baseline.weights.size), ("run", run, len(baseline.means) > 1)):
            if needed and value is None:
                raise InputError(
                    f"This predictor was fitted on anomalies. Pass each state's {name}=, or pass anomalies=True if the "
                    "states are anomalies already."
                )
        try:
            times = 0 if time is None else calendars.on_clock(time, baseline.year)
            times, runs = (np.broadcast_to(one, leading).ravel() for one in (times, 0 if run is None else run))
            expected = baseline.at(times, runs)
        except (ValueError, TypeError, IndexError) as error:
            raise InputError(f"time or run does not suit states of shape {(*leading, self.sites)}: {error}.") from None
        return expected[:, : self.sites], expected[:, -self.sites :]

    def _on_grid(self, values: Array, k_cut: int) -> Array:
        task = self.task
        if not task.target.ON_GRID:
            return values[:, task.target_columns(k_cut)]
        return task.grid.field(values / task.grid.norms if task.target.WHOLE else values)

    def _columns(self, states: ArrayLike, k_cut: int) -> tuple[np.ndarray, tuple[int, ...]]:
        """The (rows, sites) columns of states on a ring, as on the fitted grid, and the shape of those rows."""
        if hasattr(states, "columns"):
            from recov.reading.columns import sites_of

            states = sites_of(states)
        field: np.ndarray = np.atleast_1d(np.ma.filled(np.ma.asarray(states, dtype=float), np.nan))
        if k_cut not in self.cutoffs:
            raise InputError(f"Nothing was fitted at k_cut = {k_cut}. The fitted cutoffs are {self.cutoffs}.")
        if self.task.observation.NESTED:
            fewest = min(2 * k_cut + 1, self.sites)
            allowed = f"{fewest} to {self.sites}" if fewest < self.sites else str(self.sites)
        else:
            fewest, allowed = self.sites, f"{k_cut} or {self.sites}"
            if field.shape[-1] == k_cut:  # the sites or boxes alone
                field = np.repeat(field, self.sites // k_cut, axis=-1)
        count = field.shape[-1]
        if not fewest <= count <= self.sites or not field.size:
            raise InputError(
                f"The last axis of the states must have {allowed} sites, and their shape is {field.shape}."
            )
        if not np.isfinite(field).all():
            raise InputError("The states hold NaN, masked or infinite values.")
        columns = ring(count).columns(field.reshape(-1, count)) * np.sqrt(self.sites / count)
        return np.pad(columns, ((0, 0), (0, self.sites - count))), field.shape[:-1]

    def __repr__(self) -> str:
        names = sorted({model.ESTIMATOR for model in self.models})
        return f"Predictor({len(self.choice)} cells on {self.sites} sites, by {names})"
