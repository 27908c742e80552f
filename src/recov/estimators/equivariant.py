"""One small circular network for every cell of a dataset.

If the field's law is the same at every site, the conditional mean commutes with the shifts that the
observation does, so it can be built from convolutions.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import jax
import jax.numpy as jnp
import numpy as np

from recov.blocks import Known
from recov.cells import Cell
from recov.estimators import Model, completion, gated, views
from recov.estimators.slices import map_slices, on_cpu
from recov.estimators.training import Weights, train
from recov.progress import UNWATCHED, Monitor
from recov.question import Question

CHECKED_VALUES = 2**18
"""How much of the validation block picks the checkpoint."""


def fit(
    known: Known,
    cells: Sequence[Cell],
    *,
    width: int,
    layers: int,
    steps: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    least_decay: float = 0,
    by_site: bool = False,
    monitor: Monitor = UNWATCHED,
) -> Model:
    """Train on every cutoff, whichever `cells` are wanted, so that no score depends on the others.

    `by_site` gives each site biases of its own, for a field whose law is not the same at every site.
    """
    question = known.question
    fixed = views.matrices(question, known.scaling)
    error_weights = jnp.asarray(views.error_weights(question, known.fitting))

    @jax.jit
    def loss(answer: jax.Array, rows: jax.Array, levels: jax.Array) -> jax.Array:
        return jnp.sum(error_weights[levels] * (answer - rows[:, question.target_part]) ** 2) / len(rows)

    def training_loss(weights: Weights, rows: jax.Array, levels: jax.Array) -> jax.Array:
        field, answer = _outputs(question, weights | fixed, rows[:, question.observation_part], levels)
        # A network that also completes the field is quicker to learn a nonlinear function of it.
        completing = 0 if question.aim.LINEAR else jnp.mean((field.T - rows[:, : question.sites]) ** 2)
        return loss(answer, rows, levels) + completing

    def gradient(weights: Weights, batch: jax.Array, key: jax.Array) -> Weights:
        return jax.grad(training_loss)(weights, batch, _spread_levels(question, len(batch), jax.random.uniform(key)))

    checked = known.validation[:: -(-len(known.validation) * question.sites // CHECKED_VALUES)]
    checked_levels = np.random.default_rng(seed).permutation(_spread_levels(question, len(checked), 0.5))

    def validation_loss(weights: Weights) -> jax.Array:
        answer = _answers(question, weights | fixed, checked[:, question.observation_part], checked_levels)
        return loss(answer, checked, checked_levels)

    first = completion.initial_weights(question, width=width, layers=layers, by_site=by_site, seed=seed)
    weights = train(
        first,
        gradient,
        validation_loss,
        gated.optimizer(first, learning_rate, steps, least_decay),
        jnp.asarray(known.fitting),
        steps=steps,
        batch_size=batch_size,
        seed=seed,
        monitor=monitor,
    )
    return {**jax.device_get(weights), **fixed, "sites": question.sites}


def predict(model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    k_cut = question.cutoff_of(observed)
    question = replace(question, sites=int(model["sites"]))  # a field's empty high modes are not fitted
    own, part = question.observed_columns(k_cut), question.observation_part
    padded = np.pad(observed, ((0, 0), (own.start - part.start, part.stop - own.stop)))
    arrays = {name: array for name, array in model.items() if name != "sites"}
    answer = _answers(question, arrays, padded, np.full(len(padded), question.cutoffs.index(k_cut)))
    return question.by_cell(answer, modes, k_cut, question.target_part.start)


def _outputs(question: Question, arrays: Weights, observed: jax.Array, levels: jax.Array) -> tuple[jax.Array, ...]:
    """The (sites, batch) completed field, and the (batch, columns) answer."""
    sight = views.sight(question, arrays, observed, levels)
    fields = completion.complete(arrays, sight, levels / max(1, len(question.cutoffs) - 1))
    return fields[0], views.answer(question, arrays, fields[-1])


def _answers(question: Question, arrays: Weights, observed: np.ndarray, levels: np.ndarray) -> np.ndarray:
    rows = max(1, (2**11 if on_cpu() else 2**18) // question.sites)
    return map_slices(_answering(question), arrays, np.c_[observed, levels].astype(np.float32), rows)


@cache
def _answering(question: Question) -> Callable[[Weights, jax.Array], jax.Array]:
    """One function for each question, so that it is compiled once."""
    return lambda arrays, rows: _outputs(question, arrays, rows[:, :-1], rows[:, -1])[1]


def _spread_levels(question: Question, count: int, offset: jax.Array | float) -> jax.Array:
    """A stratified sample of levels. The lowest cutoffs determine few modes, and get less of the effort."""
    top = len(question.cutoffs)
    effort = np.clip(((np.arange(top) + 0.3) / (0.4 * top)) ** 2, 0.05 if question.is_the_papers else 0.5, 1)
    bounds = np.cumsum(effort)[:-1] / effort.sum()
    return jnp.sum((np.arange(count)[:, None] + offset) / count > bounds, axis=1)
