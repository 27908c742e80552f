"""One small circular network for every cell of a dataset.

If the field's law is the same at every site, the conditional mean commutes with the shifts that the
observation does, so it can be built from convolutions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators import training
from recov.estimators.base import Cost, Estimator, Model, Units
from recov.estimators.completion import CircularNetwork, ObservedField, initial_network
from recov.estimators.convolutional import ConvolutionalModel, Training, fit_convolutional
from recov.estimators.training import Batches, ample_share, fewer_steps, spread_levels, train
from recov.grid import Array
from recov.options import setting
from recov.runtime.compiled import map_rows, on_cpu
from recov.runtime.progress import Monitor
from recov.sampling.blocks import Block, Scaling, TrainingData
from recov.sampling.split import Sizes
from recov.sampling.summary import DataSummary
from recov.tasks import Question, Task
from recov.tasks.cells import Cell
from recov.tasks.filters import Filter

HARMONICS = 2
"""Of the spacing of a local observation, whose waves tell the network where it is."""
SMALLEST_SINGULAR_VALUE = 1e-5
CHECKED_VALUES = 2**18
"""How much of the validation block picks the checkpoint."""
TUNED_SITES = 40
POINTS_FOR_SNAPSHOT, RATE_ON_ANY_GRID = 200, 1.25
"""Beyond a ring: a batch has this many points for each of `batch_size`, and `learning_rate` is multiplied by this."""
AMPLE_POINTS, FEWEST_STEPS = 4_000_000, 0.02
QUICK_STEPS, QUICK_BATCH, QUICK_WIDTH = 0.55, 1.6, 0.75
"""Factors for long data: nearly the configured size's score, in half the time."""


class LocalView(eqx.Module):
    """A linear observation other than a truncation, as matrices between standardised columns and `Units`."""

    observe: Array
    lift: Array
    """At each level, the pseudo-inverse of `observe`."""
    places: Array
    """(channels, sites, levels)."""

    @classmethod
    def of(cls, task: Task, scaling: Scaling) -> Self:
        sites, unit_fields, parts = task.grid.size, np.diag(scaling.field.scale), []
        for level, k_cut in enumerate(task.cutoffs):
            values = task.observation(unit_fields, k_cut) * scaling.observed.at(np.int64(level)).inverse_scale
            parts.append(values[:, : task.observation.counts[k_cut]].T)
        lift = np.hstack([np.linalg.pinv(part, SMALLEST_SINGULAR_VALUE) for part in parts])
        angle = np.multiply.outer(np.outer(range(1, HARMONICS + 1), range(sites)), task.cutoffs) * 2 * np.pi / sites
        return cls(*map(np.float32, (np.vstack(parts), lift, np.r_[np.cos(angle), np.sin(angle)])))


class LinearAnswer(eqx.Module):
    """The scales between a standardised field and a target that is linear in it, in units that float32 holds."""

    field_scale: Array
    inverse_scale: Array
    """(levels, columns)."""

    @classmethod
    def of(cls, task: Task, scaling: Scaling) -> Self:
        unit = scaling.field.scale.max()
        inverse = np.broadcast_to(scaling.target.inverse_scale, (len(task.cutoffs), task.grid.size))
        return cls(np.float32(scaling.field.scale / unit), np.float32(inverse * unit))


class View(eqx.Module):
    local: LocalView | None
    linear: LinearAnswer | None

    @classmethod
    def of(cls, task: Task, scaling: Scaling) -> Self:
        local = None if task.observation.IS_FIELD else LocalView.of(task, scaling)
        return cls(local, LinearAnswer.of(task, scaling) if task.target.LINEAR and not task.target.IS_FIELD else None)

    def observed_field(self, task: Task, observed: jax.Array, levels: jax.Array) -> ObservedField:
        """From a padded (batch, values) observation."""
        if (local := self.local) is None:
            hidden = task.grid.shells[:, None] > levels
            return ObservedField(observed.T, lambda field: jnp.where(hidden, field, 0), [])
        units = Units.separate([np.arange(task.observation.counts[k_cut]) for k_cut in task.cutoffs])
        active = units.active(levels).T

        def hide(field: jax.Array) -> jax.Array:
            return field - local.lift @ jnp.where(active, local.observe @ field, 0)

        places = jnp.take(local.places, levels, axis=-1)
        return ObservedField(local.lift @ units.values(observed, levels).T, hide, [places])

    def answer(self, task: Task, field: jax.Array, levels: jax.Array) -> jax.Array:
        """(sites, batch) columns of the completed field, or of the target itself -> the (batch, values) target."""
        if self.linear is None:
            return field.T
        values = task.target(field.T * self.linear.field_scale, jnp.array(task.cutoffs)[levels])
        return values * jnp.take(self.linear.inverse_scale, levels, axis=0)


class EquivariantModel(Model):
    ESTIMATOR = "equivariant"

    network: CircularNetwork
    view: View

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        xp, task = observed.__array_namespace__(), self.task
        padded = xp.pad(observed, ((0, 0), (0, task.observation.width - observed.shape[1])))
        return self.answers(padded, xp.full(len(padded), task.level(k_cut)))[:, task.target_columns(k_cut, modes)]

    def answers(self, observed: Array, levels: Array) -> Array:
        """All of the target's values, from a padded observation and each row's level."""
        rows = observed.__array_namespace__().hstack([observed, levels[:, None].astype(np.float32)])
        size = 2 ** max(0, round(math.log2((2**12 if on_cpu() else 2**18) / self.task.grid.size)))
        return map_rows(_answers, self, rows, size, slices=2)

    def outputs(self, observed: jax.Array, levels: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The (batch, sites) columns of the completed field, and the answer."""
        task = self.task
        position = levels / max(1, len(task.cutoffs) - 1)
        fields = self.network(task.grid, self.view.observed_field(task, observed, levels), position)
        return fields[0].T, self.view.answer(task, fields[-1], levels)


def _answers(model: EquivariantModel, rows: jax.Array) -> jax.Array:
    return model.outputs(rows[:, :-1], rows[:, -1].astype(int))[1]


@dataclass(frozen=True)
class Equivariant(Estimator):
    """One shift-equivariant network for all cells of a dataset."""

    MODEL = EquivariantModel
    IS_NETWORK = True

    width: int = setting(16, "Channels at each site.", le=512)
    layers: int = setting(9, "Refinements of the running guess.", le=64)
    steps: int = setting(8000, "AdamW steps. More steps give tighter maps.")
    batch_size: int = setting(40, "Snapshots in a step, each seen at one cutoff.", le=2**16)
    learning_rate: float = setting(8e-3, "The peak rate.")
    least_decay: float = 0
    by_site: bool = False
    """Gives each site biases of its own, for a field whose law is not the same at every site."""

    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> Model:
        """Train on every cutoff, whichever `cells` are wanted, so that no score depends on the others."""
        if self.model_type(data.task) is ConvolutionalModel:
            return fit_convolutional(data, self._on_any_grid(data.task), seed=seed, monitor=monitor)
        task, cutoffs, view = data.task, np.array(data.task.cutoffs), View.of(data.task, data.fitting.scaling)
        weights, size = _error_weights(data.fitting), self.batch_size
        # The lowest cutoffs determine few modes, and get less of the effort.
        effort = ((np.arange(len(cutoffs)) + 0.3) / (0.4 * len(cutoffs))) ** 2
        effort = effort.clip(0.05 if task.question.is_the_papers else 0.5, 1)

        def examples(block: Block, levels: np.ndarray) -> tuple[np.ndarray, ...]:
            k_cut = cutoffs[levels]
            return block.observed(k_cut), levels.astype(np.int32), block.target(k_cut), weights[levels], block.columns

        def loss(network: CircularNetwork, batch: tuple[jax.Array, ...]) -> jax.Array:
            observed, levels, target, weight, columns = batch
            field, answer = EquivariantModel(task, network, view).outputs(observed, levels)
            # A network that also completes the field is quicker to learn a nonlinear function of it.
            completing = 0 if task.target.LINEAR else jnp.mean((field - columns) ** 2)
            return jnp.sum(weight * (answer - target) ** 2) / len(target) + completing

        held_out = data.validation[:: math.ceil(data.validation.columns.size / CHECKED_VALUES)]
        shuffled = np.random.default_rng(seed).permutation(spread_levels(effort, len(held_out), np.array([0.5])))
        observed, levels, target, weight, _ = examples(held_out, shuffled)

        def validation_loss(network: CircularNetwork) -> float:
            answer = EquivariantModel(task, network, view).answers(observed, levels)
            return np.sum(weight * (answer - target).astype(float) ** 2) / len(target)

        def batches(rows: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
            return examples(data.fitting[rows], spread_levels(effort, size, offsets))

        places = 0 if view.local is None else len(view.local.places)
        network = train(
            initial_network(task, places=places, width=self.width, layers=self.layers, by_site=self.by_site, seed=seed),
            jax.grad(loss),
            validation_loss,
            training.optimizer(self.learning_rate, self.steps, self.least_decay),
            Batches(len(data.fitting), size, task.grid.size * self.layers, batches),
            steps=self.steps,
            seed=seed,
            monitor=monitor,
        )
        return EquivariantModel(task, network, view)

    @classmethod
    def model_type(cls, task: Task) -> type[Model]:
        """A ring has a network of its own, which is quicker there."""
        is_for_ring = task.grid.is_ring and not isinstance(task.observation, Filter)
        return EquivariantModel if is_for_ring else ConvolutionalModel

    def _on_any_grid(self, task: Task) -> Training:
        width = round(self.width * task.grid.variables**0.25)
        points, decay = self.batch_size * POINTS_FOR_SNAPSHOT, max(0.02, self.least_decay)
        return Training(width, self.layers, self.steps, points, RATE_ON_ANY_GRID * self.learning_rate, decay)

    def cost(self, task: Task, sizes: Sizes) -> Cost:
        if self.model_type(task) is ConvolutionalModel:
            width, layers, steps, points, *_ = self._on_any_grid(task)
            scored = len(task.cutoffs) * (sizes.validation + sizes.test) * task.grid.points
            batch = max(points, 2 * task.grid.points)
            return Cost(40 * layers * width**2 * (3 * steps * batch + scored), 200 * batch * width, steps)
        sites = task.grid.size
        a_row = self.layers * sites * (4 * self.width * (3 * self.width + 16) + 6 * sites)
        rows = 3 * self.steps * self.batch_size + len(task.cutoffs) * (sizes.validation + sizes.test)
        return Cost(a_row * rows, 100 * self.batch_size * sites * self.width * self.layers, self.steps)

    @classmethod
    def objection(cls, question: Question) -> str:
        if question.shifts_with_field:
            return ""
        return "shell energies carry no phase, so they do not shift with the field. Use dense"

    def sized(self, summary: DataSummary, task: Task) -> Self:
        share = ample_share(summary, task.grid.size)
        if self.model_type(task) is ConvolutionalModel:
            return self._sized_for_any_grid(summary, task)
        steps, batch, width = fewer_steps(self.steps, share), self.batch_size, self.width
        if steps > QUICK_STEPS * self.steps:
            quick = QUICK_STEPS * self.steps, QUICK_BATCH * batch, QUICK_WIDTH * width
            steps, batch, width = (max(1, round(size)) for size in quick)
        return replace(
            self,
            steps=steps,
            width=width,
            layers=max(1, round(self.layers * max(share**0.1, 0.5))),
            batch_size=min(batch, max(4, batch * TUNED_SITES // task.grid.size)),  # every site is a sample
            least_decay=training.least_decay(share),
            by_site=bool(summary.coupled_targets),
        )

    def _sized_for_any_grid(self, summary: DataSummary, task: Task) -> Self:
        """A large grid gets fewer steps, since a batch cannot be less than two snapshots."""
        share = min(1, summary.effective_snapshots * task.grid.points / AMPLE_POINTS)
        larger = max(1, 2 * task.grid.points / (self.batch_size * POINTS_FOR_SNAPSHOT))
        steps = self.steps * max(max(share**0.85, 0.1) / larger, FEWEST_STEPS)
        return replace(
            self,
            steps=max(1, round(steps)),
            batch_size=self.batch_size if share > 0.5 else math.ceil(self.batch_size / 2),
            layers=max(1, round(self.layers * max(share**0.15 / larger**0.15, 0.45))),
            least_decay=0.1 * (min(share**-0.5, 12) - 1),
        )


def _error_weights(fitting: Block) -> np.ndarray:
    """(levels, the target's values): each level's sum of 1 − R, tempered so that those with few cells count."""
    task = fitting.task
    variance = np.ones(task.grid.size)  # where each cell has a scale of its own
    if task.target.WHOLE and not task.target.follows_cutoff:
        variance = fitting[:: math.ceil(fitting.columns.size / 2**22)].target(task.cutoffs[0]).var(axis=0, dtype=float)
    weights = np.zeros((len(task.cutoffs), task.grid.size), np.float32)
    for level, k_cut in enumerate(task.cutoffs):
        wanted = task.target_columns(k_cut)
        cell = np.unique(task.target.cells(k_cut)[wanted], return_inverse=True)[1]
        total = np.bincount(cell, variance[wanted])
        weights[level, wanted] = 1 / np.where(total > 0, total, np.inf)[cell] / np.sqrt(len(total))
    return weights
