"""The paper's estimator: one hidden GELU layer for one cell, by Adam and then L-BFGS (§V.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from recov.estimators.base import Cost, Estimator, Model
from recov.estimators.training import Batches, ample_share, fewer_steps, train
from recov.grid import Array
from recov.options import setting
from recov.runtime.compiled import map_rows, mean_over_rows, mean_over_slices, on_cpu, slice_rows
from recov.runtime.progress import Monitor, run_resumable
from recov.sampling.blocks import Block, TrainingData
from recov.sampling.split import Sizes
from recov.sampling.summary import DataSummary
from recov.tasks import Task
from recov.tasks.cells import Cell, CellChoice, chosen_cells

TANH_LINEAR = (2 / np.pi) ** 0.5
TANH_CUBIC = 0.044715 * TANH_LINEAR


class Perceptron(eqx.Module):
    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array
    exact_gelu: bool = eqx.field(static=True)

    def __call__(self, observed: jax.Array) -> jax.Array:
        return self._gelu(observed @ self.hidden + self.hidden_bias)[0] @ self.output + self.output_bias

    def loss(self, pairs: jax.Array) -> jax.Array:
        """Eq. 28. A row of `pairs` is an observation and then its target."""
        observed, target = jnp.split(pairs, [len(self.hidden)], axis=1)
        return jnp.mean((self(observed) - target) ** 2)

    def gradient(self, pairs: jax.Array) -> Self:
        """Of `loss`. Written out, it makes fewer passes over the hidden layer than autodiff's does."""
        keep = jax.lax.optimization_barrier  # transposing the narrow factor first makes a product much quicker
        observed, target = jnp.split(pairs, [len(self.hidden)], axis=1)
        x = jnp.c_[observed, jnp.ones(len(observed))]
        hidden, slope = self._gelu(x @ jnp.vstack([self.hidden, self.hidden_bias]))
        error = (hidden @ self.output + self.output_bias - target) * (2 / target.size)
        if target.shape[1] <= 2:  # a sum this short fuses with what follows
            back = sum(self.output[:, i] * error[:, i, None] for i in range(target.shape[1]))
        else:
            back = error @ self.output.T
        first = keep(x.T) @ (slope * back)
        return type(self)(first[:-1], first[-1], (keep(error.T) @ hidden).T, error.sum(axis=0), self.exact_gelu)

    def _gelu(self, u: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Its value and its slope."""
        if self.exact_gelu:
            share, rise = (1 + jax.lax.erf(u * 0.5**0.5)) / 2, jnp.exp(-u * u / 2) * (2 * np.pi) ** -0.5
        else:
            t = jnp.tanh(u * (TANH_LINEAR + TANH_CUBIC * u * u))
            share, rise = (1 + t) / 2, (1 - t * t) * (TANH_LINEAR + 3 * TANH_CUBIC * u * u) / 2
        return u * share, share + u * rise


class MlpModel(Model):
    ESTIMATOR = "mlp"

    network: Perceptron

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        return map_rows(Perceptron.__call__, self.network, observed, slice_rows())


@dataclass(frozen=True)
class Mlp(Estimator):
    """The paper's network, one for each cell."""

    MODEL = MlpModel
    IS_NETWORK = ONLY_IF_NAMED = True

    cells: CellChoice = setting(
        "representative", "One job each: a list of [k, k_cut], `all`, or `representative` for the four of Table 2."
    )
    width: int = setting(256, "Units in the hidden layer.", le=2**14)
    steps: int = setting(20_000, "Adam steps.")
    batch_size: int = setting(512, "Snapshots in a step.", le=2**20)
    learning_rate: float = setting(5e-3, "Where the cosine decay starts.")
    final_learning_rate: float = setting(1e-4, "Where it ends.")
    lbfgs_iterations: int = setting(0, "Full-batch iterations after Adam, kept only if validation improves.", ge=0)
    exact_gelu: bool = setting(False, "The erf form of GELU, as in PyTorch, in place of the faster tanh form.")

    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> MlpModel:
        [cell] = cells
        fitting, validation = _pairs(data.fitting, cell), _pairs(data.validation, cell)
        inputs, values = data.task.observation.counts[cell[1]], fitting.shape[1]

        def validation_loss(network: Perceptron) -> float:
            return mean_over_rows(Perceptron.loss, network, validation)

        rate = self.learning_rate
        network = train(
            self._initial_network(inputs, values - inputs, seed),
            lambda network, batch: mean_over_slices(network.gradient, batch),
            validation_loss,
            optax.adam(optax.cosine_decay_schedule(rate, self.steps, self.final_learning_rate / rate)),
            Batches(len(fitting), self.batch_size, values, lambda rows, _: fitting.take(rows, axis=0)),
            steps=self.steps,
            seed=seed,
            monitor=monitor,
        )
        if self.lbfgs_iterations:
            refined = refine(network, Perceptron.loss, fitting, iterations=self.lbfgs_iterations, monitor=monitor)
            network = min(network, refined, key=validation_loss)
        return MlpModel(data.task, network)

    def cost(self, task: Task, sizes: Sizes) -> Cost:
        rows = self.steps * self.batch_size + 3 * self.lbfgs_iterations * sizes.fitting
        return Cost(12 * task.grid.size * self.width * rows, 8 * task.grid.size * sum(sizes), self.steps)

    def sized(self, summary: DataSummary, task: Task) -> Self:
        return replace(self, steps=fewer_steps(self.steps, ample_share(summary, task.grid.size)))

    def jobs(self, cells: Callable[[], list[Cell]]) -> list[CellChoice]:
        return [[cell] for cell in (chosen_cells(self.cells, cells()) if isinstance(self.cells, str) else self.cells)]

    def _initial_network(self, inputs: int, outputs: int, seed: int) -> Perceptron:
        """Uniform within ±1/√fan_in, as PyTorch's dense layers start."""
        rng, width = np.random.default_rng(seed), self.width

        def uniform(fan_in: int, *shape: int) -> np.ndarray:
            return (rng.uniform(-1, 1, shape) / np.sqrt(fan_in)).astype(np.float32)

        hidden, hidden_bias = uniform(inputs, inputs, width), uniform(inputs, width)
        return Perceptron(hidden, hidden_bias, uniform(width, width, outputs), uniform(width, outputs), self.exact_gelu)


def _pairs(block: Block, cell: Cell) -> Array:
    """Each row's observation and then its target, where the device can draw batches from them."""
    k, k_cut = cell
    wanted, inputs = block.task.target_columns(k_cut, [k]), block.task.observation.counts[k_cut]
    pairs = np.empty((len(block), inputs + len(wanted)), np.float32)
    for rows in block.pieces():
        pairs[rows, :inputs], pairs[rows, inputs:] = block[rows].observed(k_cut), block[rows].target(k_cut)[:, wanted]
    return pairs if on_cpu() else jnp.asarray(pairs)


def refine[Network](
    network: Network, loss: Callable[[Network, jax.Array], jax.Array], rows: Array, *, iterations: int, monitor: Monitor
) -> Network:
    """The line search runs in Python, so that no compiled call passes over all the rows. See `runtime.compiled`."""
    optimizer, with_gradient = optax.lbfgs(), jax.value_and_grad(loss)

    def evaluate(network: Network) -> tuple[jax.Array, Network]:
        with jax.disable_jit(False):
            return jax.device_put(mean_over_rows(with_gradient, network, rows))

    full_loss = jax.custom_vjp(lambda network: evaluate(network)[0])
    full_loss.defvjp(evaluate, lambda gradient, scale: (optax.tree.scale(scale, gradient),))

    def iterate(carry: tuple[Network, Any], start: int, stop: int) -> tuple[Network, Any]:
        network, state = jax.device_put(carry)
        with jax.disable_jit():
            value, gradient = optax.value_and_grad_from_state(full_loss)(network, state=state)
            updates, state = optimizer.update(gradient, state, network, value=value, grad=gradient, value_fn=full_loss)
        return jax.device_get((optax.apply_updates(network, updates), state))

    first = jax.device_get((network, optimizer.init(network)))
    return run_resumable(iterate, first, total=iterations, stride=1, phase="L-BFGS", monitor=monitor)[0]
