"""Fitted models, ready to be applied to new states."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import equinox as eqx
import numpy as np
from numpy.typing import ArrayLike

from recov import calendars
from recov.errors import InputError
from recov.estimators.base import Model
from recov.grid import Array
from recov.sampling.blocks import Scaling
from recov.tasks import Task


class Predictor(eqx.Module):
    """A pytree, which can be called inside a compiled function."""

    task: Task = eqx.field(static=True)
    scaling: Scaling
    models: list[Model]
    choice: tuple[tuple[int, int, int], ...] = eqx.field(static=True)
    """k, k_cut and the index of the model that predicts that cell."""
    axes: tuple[str, ...] = eqx.field(static=True, default=())
    variables: tuple[str, ...] = eqx.field(static=True, default=())
    """Their names, by which labelled states are put in order."""

    @property
    def sites(self) -> int:
        return self.task.grid.points

    @property
    def cutoffs(self) -> list[int]:
        return sorted({k_cut for _, k_cut, _ in self.choice})

    def __call__(self, states: Array, k_cut: int) -> Array:
        """`estimate` for rows of states on the fitted grid, with no checks."""
        return self._on_grid(self._predicted(self.task.grid.columns(states) / self._units, k_cut), k_cut)

    def estimate(
        self, states: ArrayLike, k_cut: int, *, time: Any = None, run: Any = None, anomalies: bool = False
    ) -> np.ndarray:
        """The target as predicted from the observed part of some states, in the data's units.

        States are (..., *space), or with several variables (..., variables, *space). A filter's samples may be
        passed alone. The result is such a field, or for shell energies (..., shells), those above the cutoff.

        If the map was of anomalies, give each state's `time`, or its `run`, or say that the states are `anomalies`.
        """
        columns, leading = self._columns(states, k_cut)
        target, (field, given) = self.task.target, self._expected(leading, time, run, anomalies=anomalies)
        values = self._predicted(columns - field, int(k_cut))
        if target.LINEAR or target.NEEDS == "given":
            values += (target.cells(k_cut) >= 0) * target(field, k_cut, given)
        result = self._on_grid(values, k_cut)
        return result.reshape(*leading, *result.shape[1:])

    def complete(
        self, coarse: ArrayLike, k_cut: int, *, time: Any = None, run: Any = None, anomalies: bool = False
    ) -> np.ndarray:
        """Fields with modes 0..k_cut of `coarse` and predictions of the rest, in the data's units.

        `coarse` is on the fitted grid, or on any even grid that holds those modes and starts at the
        same place. Its modes above `k_cut` are ignored. A mode that had no score gets its time mean.
        The keywords are those of `estimate`.
        """
        if not self.task.question.is_the_papers:
            raise InputError(f"This predictor gives {self.task.target.WORDS}, not a whole field. Use estimate.")
        columns, leading = self._columns(coarse, k_cut)
        expected = self._expected(leading, time, run, anomalies=anomalies)[0]
        departure = self.task.observation.projected(columns - expected, k_cut)
        completed = (expected + departure + self._predicted(departure, int(k_cut))) * self._units
        return self.task.grid.field(completed.reshape(*leading, -1))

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
        size, given = self.task.grid.size, self.task.grid.points * self.task.given_variables
        if (baseline := self.scaling.baseline) is None or anomalies:
            return np.zeros((1, size)), np.zeros((1, given))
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
            shape = (*leading, *self.task.grid.field_shape)
            raise InputError(f"time or run does not suit states of shape {shape}: {error}.") from None
        return expected[:, :size], expected[:, -given:]

    @property
    def _units(self) -> Array:
        """Of each column."""
        return _by_value(self.scaling.units, self.task.grid.size)

    def _on_grid(self, values: Array, k_cut: int) -> Array:
        task, grid = self.task, self.task.target.own_grid
        values = values * _by_value(task.target.units(self.scaling.units, self.scaling.given_units), values.shape[1])
        if task.target.ON_GRID:
            return grid.field(values / grid.norms if task.target.WHOLE else values)
        energies = values[:, task.target_columns(k_cut)]
        return energies if grid.variables == 1 else energies.reshape(len(values), -1, grid.variables).mT

    def _columns(self, states: ArrayLike, k_cut: int) -> tuple[np.ndarray, tuple[int, ...]]:
        """The (rows, size) columns of some states, as on the fitted grid, and the shape of those rows."""
        grid, observation = self.task.grid, self.task.observation
        field: np.ndarray = np.atleast_1d(np.ma.filled(np.ma.asarray(self._in_order(states), dtype=float), np.nan))
        if k_cut not in self.cutoffs:
            raise InputError(f"Nothing was fitted at k_cut = {k_cut}. The fitted cutoffs are {self.cutoffs}.")
        leading, shape = field.shape[: -len(grid.field_shape)], field.shape[-len(grid.shape) :]
        if observation.NESTED:
            fewest = tuple(grid.waves[:, grid.shells <= k_cut].max(axis=1) + 1)
            fits = all(low <= size <= high for low, size, high in zip(fewest, shape, grid.shape, strict=False))
        else:
            fewest = tuple(size * k_cut // max(grid.shape) for size in grid.shape)
            fits = shape in (fewest, grid.shape)
        own = replace(grid, shape=shape)
        if not fits or len(shape) < len(grid.shape) or field.shape != (*leading, *own.field_shape) or not field.size:
            raise InputError(f"{self._wanted(fewest)}, and their shape is {field.shape}.")
        if not np.isfinite(field).all():
            raise InputError("The states hold NaN, masked or infinite values.")

        field = field.reshape(-1, *own.field_shape)
        if shape == grid.shape:
            return grid.columns(field) / self._units, leading
        if observation.NESTED:
            return grid.columns_of_coarser(own, field) / self._units, leading
        return grid.columns(observation.from_samples(field, k_cut)) / self._units, leading

    def _in_order(self, states: Any) -> Any:
        """Real values, with the variables and the axes of space last."""
        grid = self.task.grid
        if hasattr(states, "columns"):
            from recov.reading.columns import sites_of

            return sites_of(states)
        if hasattr(states, "data_vars"):
            names = list(dict.fromkeys(re.sub(r"\[.*|\.(real|imag)$", "", name) for name in self.variables))
            if absent := set(names) - set(states.data_vars):
                raise InputError(f"The states lack the variable {min(absent)!r}.")
            states = states[names[0]] if len(names) == 1 else states[names].to_dataarray().transpose(..., "variable")
        if self.axes and set(self.axes) <= set(getattr(states, "dims", ())):
            states = states.transpose(..., *self.axes)
        if not np.iscomplexobj(states):
            return states
        if grid.variables != 2:
            raise InputError("The states are complex, and this predictor was not fitted on a complex field.")
        return np.stack([np.real(states), np.imag(states)], axis=-1 - len(grid.shape))

    def _wanted(self, fewest: tuple[int, ...]) -> str:
        grid = self.task.grid
        sizes = dict.fromkeys(" × ".join(map(str, shape)) for shape in (fewest, grid.shape))
        sites = (" to " if self.task.observation.NESTED else " or ").join(sizes)
        variables = f"{grid.variables} variables and then " if grid.variables > 1 else ""
        axes = "axis" if len(grid.field_shape) == 1 else "axes"
        return f"The last {axes} of the states must have {variables}{sites} sites"

    def __repr__(self) -> str:
        names = sorted({model.ESTIMATOR for model in self.models})
        return f"Predictor({len(self.choice)} cells on {self.sites} sites, by {names})"


def _by_value(by_variable: Array, count: int) -> Array:
    """For values whose variables lie side by side."""
    return by_variable.__array_namespace__().tile(by_variable, count // len(by_variable))
