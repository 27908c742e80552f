"""One fully connected network for every cell, where there is no shift symmetry to build on.

For a field that breaks the symmetry it reads only the `inputs` modes and predicts only the `targets`, which
`sampling.symmetry` has found to be coupled: among all modes, a network this free would mostly learn noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from recov.estimators import training
from recov.estimators.base import Cost, Estimator, Model, Units
from recov.estimators.training import Batches, ample_share, fewer_steps, spread_levels, train
from recov.grid import Array
from recov.options import setting
from recov.runtime.compiled import map_rows, mean_over_rows, slice_rows
from recov.runtime.progress import Monitor
from recov.sampling.blocks import Block, TrainingData
from recov.sampling.split import Sizes
from recov.sampling.summary import DataSummary
from recov.tasks import Task
from recov.tasks.cells import Cell
from recov.tasks.observations import ShellEnergies

LAYERS = 3
MOST_SEPARATE_OUTPUTS = 2048
LOWEST_INPUTS, LOWEST_OUTPUTS = 256, 1024
"""Beyond a ring, it reads and predicts only this many of the lowest columns. It also reads every shell's energy."""
BATCH_VALUES = 2**16
CHECKED_VALUES = 2**24
"""How much of the validation block picks the checkpoint."""


class Layer(eqx.Module):
    mix: Array
    bias: Array
    """One for each of the network's cutoffs."""

    def __call__(self, x: jax.Array, at_cutoff: jax.Array) -> jax.Array:
        return x @ self.mix + at_cutoff @ self.bias


class DenseNetwork(eqx.Module):
    layers: list[Layer]
    out: Layer
    gain: Array

    def __call__(self, rows: jax.Array) -> jax.Array:
        """A row holds the input units, with zeros for those that are not observed, and then its cutoff's rank."""
        observed, at_cutoff = rows[:, :-1], jax.nn.one_hot(rows[:, -1].astype(int), len(self.gain))
        h = training.gate(self.layers[0](observed, at_cutoff))
        for layer in self.layers[1:]:
            h += training.gate(layer(jnp.c_[h, observed], at_cutoff)) / 2
        return self.out(jnp.c_[h, observed], at_cutoff) * (at_cutoff @ self.gain)


class DenseModel(Model):
    ESTIMATOR = "dense"

    network: DenseNetwork
    inputs: Units = eqx.field(static=True)
    outputs: Units = eqx.field(static=True)
    cutoffs: tuple[int, ...] = eqx.field(static=True)
    """Those at which the inputs grow. Each serves the cutoffs up to the next."""

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        xp, level = observed.__array_namespace__(), np.array([self.task.level(k_cut)])
        padded = xp.pad(observed, ((0, 0), (0, self.task.observation.width - observed.shape[1])))
        padded = _features(self.task, padded, k_cut)
        rank = xp.full((len(observed), 1), np.searchsorted(self.cutoffs, k_cut, side="right") - 1, np.float32)
        guess = map_rows(
            DenseNetwork.__call__, self.network, xp.hstack([self.inputs.values(padded, level), rank]), slice_rows()
        )
        columns = self.task.target_columns(k_cut, modes)
        guess = guess[:, np.flatnonzero(np.isin(self.outputs.columns, columns) & self.outputs.active(level)[0])]
        return xp.pad(guess, ((0, 0), (0, len(columns) - guess.shape[1])))

    def covers(self, cell: Cell) -> bool:
        k, k_cut = cell
        return k_cut >= self.cutoffs[0] and int(self.task.target_columns(k_cut, [k])[0]) in self.outputs.columns


@dataclass(frozen=True)
class Dense(Estimator):
    """One fully connected network, for shell energies and for dependence that breaks shift symmetry."""

    MODEL = DenseModel
    IS_NETWORK = True

    width: int = setting(64, "Units in each of its three layers.", le=4096)
    steps: int = setting(8000, "AdamW steps.")
    batch_size: int = setting(256, "Snapshots in a step.", le=2**16)
    learning_rate: float = setting(3e-3, "The peak rate.")
    least_decay: float = 0
    inputs: Sequence[int] = ()
    targets: Sequence[int] = ()

    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> DenseModel:
        task = data.task
        inputs, outputs, cutoffs = self._units(task)
        levels = task.level(cutoffs)
        wanted = np.array([np.isin(outputs.columns, task.target_columns(k_cut)) for k_cut in cutoffs])
        wanted &= outputs.active(levels)

        def examples(block: Block, size: int, offsets: np.ndarray) -> np.ndarray:
            rank = spread_levels(np.ones(len(cutoffs)), size, offsets)
            observed = inputs.values(_features(task, block.observed(cutoffs[rank]), cutoffs[rank]), levels[rank])
            target = block.target(cutoffs[rank])[:, outputs.columns]
            return np.hstack([observed, rank[:, None], target], dtype=np.float32)

        def loss(network: DenseNetwork, rows: jax.Array) -> jax.Array:
            seen, target = jnp.split(rows, [len(inputs) + 1], axis=1)
            return jnp.mean(jnp.asarray(wanted)[seen[:, -1].astype(int)] * (network(seen) - target) ** 2)

        values, size = len(inputs) + len(outputs), self.batch_size
        if not task.grid.is_ring:  # drawing a batch then takes longer than learning from it
            values, size = task.grid.size, int(np.clip(BATCH_VALUES // task.grid.size, min(2, size), size))
        held_out = data.validation[:: 1 + len(data.validation) * values // CHECKED_VALUES]
        checked = examples(held_out, len(held_out), np.array([0.5]))
        first = self._initial_network(len(inputs), len(outputs), len(cutoffs), seed)
        network = train(
            first,
            jax.grad(loss),
            lambda network: mean_over_rows(loss, network, checked),
            training.optimizer(self.learning_rate, self.steps, self.least_decay),
            Batches(len(data.fitting), size, values, lambda rows, at: examples(data.fitting[rows], size, at)),
            steps=self.steps,
            seed=seed,
            monitor=monitor,
        )
        return DenseModel(task, network, inputs, outputs, tuple(cutoffs.tolist()))

    def cost(self, task: Task, sizes: Sizes) -> Cost:
        rows = 3 * self.steps * self.batch_size + len(task.cutoffs) * (sizes.validation + sizes.test)
        return Cost(12 * rows * (self.width + 4 * min(task.grid.size, LOWEST_OUTPUTS)) ** 2, steps=self.steps)

    @classmethod
    def suits_system(cls, task: Task, *, symmetric: bool) -> bool:
        return not (symmetric and task.question.shifts_with_field)

    @classmethod
    def suits_data(cls, summary: DataSummary) -> bool:
        """A given target need not shift with the field."""
        task = summary.task
        is_given = task.target.NEEDS == "given" and (task.grid.is_ring or task.grid.size <= LOWEST_INPUTS)
        return bool(summary.coupled_targets) or is_given or not task.question.shifts_with_field

    def sized(self, summary: DataSummary, task: Task) -> Self:
        share = ample_share(summary, task.grid.size)
        sized = replace(self, steps=fewer_steps(self.steps, share), least_decay=training.least_decay(share))
        if not task.question.is_the_papers or not task.grid.is_ring:
            return sized
        top = max(summary.cells)[0]
        inputs, targets = summary.coupled_inputs or range(top), summary.coupled_targets or range(1, top + 1)
        return replace(sized, inputs=inputs, targets=targets)

    def _units(self, task: Task) -> tuple[Units, Units, np.ndarray]:
        """The inputs, the outputs, and the cutoffs at which the inputs grow."""
        if self.inputs:
            read, predicted = (np.flatnonzero(np.isin(task.grid.shells, k)) for k in (self.inputs, self.targets))
            return Units.shared(read), Units.shared(predicted), np.array(self.inputs)
        wanted = [task.target_columns(k_cut) for k_cut in task.cutoffs]
        if task.grid.is_ring:
            inputs = Units.of_observation(task)
        else:
            wanted = [own[own < LOWEST_OUTPUTS] for own in wanted] if task.target.ON_GRID else wanted
            count = _features(task, np.zeros((1, task.observation.width)), task.cutoffs[0]).shape[1]
            inputs = Units.shared(np.arange(count))
        if task.target.follows_cutoff and sum(map(len, wanted)) <= MOST_SEPARATE_OUTPUTS:
            outputs = Units.separate(wanted)
        else:
            outputs = Units.shared(np.unique(np.concatenate(wanted)))
        return inputs, outputs, np.array(task.cutoffs)

    def _initial_network(self, inputs: int, outputs: int, cutoffs: int, seed: int) -> DenseNetwork:
        rng, width = np.random.default_rng(seed), self.width

        def layer(fan_in: int) -> Layer:
            mix = rng.normal(size=(fan_in, 2 * width)) / np.sqrt(fan_in)
            return Layer(mix, np.tile(rng.normal(size=2 * width) / 2, (cutoffs, 1)))

        layers = [layer(inputs), *(layer(inputs + width) for _ in range(1, LAYERS))]
        out = Layer(np.zeros((width + inputs, outputs)), np.zeros((cutoffs, outputs)))
        return jax.tree.map(np.float32, DenseNetwork(layers, out, np.ones((cutoffs, outputs))))


def _features(task: Task, padded: Array, k_cut: Array) -> Array:
    """What the network reads of a padded observation."""
    grid, xp = task.grid, padded.__array_namespace__()
    if grid.is_ring or not task.observation.LINEAR:
        return padded
    columns, energies = task.observation.as_columns(padded, k_cut), ShellEnergies(grid)
    usual, found = energies(np.ones((1, grid.size)), k_cut), energies(columns, k_cut)
    departures = xp.where(found > 0, (found - usual) / usual.clip(0.5) ** 0.75, 0)
    return xp.hstack([columns[:, :LOWEST_INPUTS], departures]).astype(np.float32)
