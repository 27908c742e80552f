"""One fully connected network for every cell, where there is no shift symmetry to build on.

For a field that breaks the symmetry it reads only the `inputs` modes and predicts only the `targets`, which
`recov.symmetry` has found to be coupled: among all modes, a network this free would mostly learn noise.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier
from recov.blocks import Known
from recov.cells import Cell
from recov.estimators import Model, gated
from recov.estimators.slices import map_slices, slice_rows
from recov.estimators.training import Weights, loss_on, train
from recov.progress import UNWATCHED, Monitor
from recov.question import Question

LAYERS = 3


def fit(
    known: Known,
    cells: Sequence[Cell],
    *,
    width: int,
    steps: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    inputs: Sequence[int] = (),
    targets: Sequence[int] = (),
    least_decay: float = 0,
    monitor: Monitor = UNWATCHED,
) -> Model:
    """Each row is seen at one of the cutoffs at which the observation grows, its `levels`."""
    question = known.question
    read, predicted, levels = np.r_[question.observation_part], np.r_[question.target_part], question.cutoffs
    if inputs:
        k = fourier.wavenumbers(question.sites)
        read, predicted, levels = np.flatnonzero(np.isin(k, inputs)), np.flatnonzero(np.isin(k, targets)), list(inputs)
    seen = jnp.asarray([np.isin(read, np.r_[question.observed_columns(k_cut)]) for k_cut in levels])
    wanted = jnp.asarray([np.isin(predicted, np.r_[question.wanted_columns(k_cut)]) for k_cut in levels])

    def loss(weights: Weights, rows: jax.Array, offset: jax.Array | float = 0.5) -> jax.Array:
        level = ((jnp.arange(len(rows)) + offset) * len(levels) / len(rows)).astype(int).clip(0, len(levels) - 1)
        guess = _forward(weights, jnp.c_[jnp.where(seen[level], rows[:, : len(read)], 0), level])
        return jnp.mean(wanted[level] * (guess - rows[:, len(read) :]) ** 2)

    def gradient(weights: Weights, batch: jax.Array, key: jax.Array) -> Weights:
        return jax.grad(loss)(weights, batch, jax.random.uniform(key))

    used = np.r_[read, predicted]
    first = _initial_weights(len(read), len(predicted), len(levels), width, seed)
    weights = train(
        first,
        gradient,
        loss_on(jnp.asarray(known.validation[:, used]), loss),
        gated.optimizer(first, learning_rate, steps, least_decay),
        jnp.asarray(known.fitting[:, used]),
        steps=steps,
        batch_size=batch_size,
        seed=seed,
        monitor=monitor,
    )
    return jax.device_get(weights) | {"read": read, "predicted": predicted, "levels": np.array(levels)}


def covers(model: Model, question: Question, cell: Cell) -> bool:
    return question.target_columns(*cell).start in model["predicted"] and cell[1] >= model["levels"][0]


def predict(model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    k_cut, read = question.cutoff_of(observed), model["read"]
    own = question.observed_columns(k_cut)
    seen = np.flatnonzero((own.start <= read) & (read < own.stop))
    rows = np.zeros((len(observed), len(read) + 1), np.float32)
    rows[:, seen] = observed[:, read[seen] - own.start]
    rows[:, -1] = np.sum(model["levels"] <= k_cut) - 1
    guess = map_slices(_forward, model, rows, slice_rows())
    return [guess[:, np.isin(model["predicted"], np.r_[question.target_columns(k, k_cut)])] for k in modes]


def _forward(model: Model, rows: jax.Array) -> jax.Array:
    """`rows` holds the input columns, with zeros for those that are not observed, and then the level."""
    observed, at_level = rows[:, :-1], jax.nn.one_hot(rows[:, -1].astype(int), len(model["gain"]))
    h = gated.gate(observed @ model["mix.0"] + at_level @ model["bias.0"])
    for layer in range(1, LAYERS):
        h += gated.gate(jnp.c_[h, observed] @ model[f"mix.{layer}"] + at_level @ model[f"bias.{layer}"]) / 2
    return (jnp.c_[h, observed] @ model["mix.out"] + at_level @ model["bias.out"]) * (at_level @ model["gain"])


def _initial_weights(inputs: int, outputs: int, levels: int, width: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = {"mix.out": np.zeros((width + inputs, outputs)), "bias.out": np.zeros((levels, outputs))}
    weights["gain"] = np.ones((levels, outputs))
    for layer in range(LAYERS):
        fan_in = inputs + width * (layer > 0)
        weights[f"mix.{layer}"] = rng.normal(size=(fan_in, 2 * width)) / np.sqrt(fan_in)
        weights[f"bias.{layer}"] = np.tile(rng.normal(size=2 * width) / 2, (levels, 1))
    return {name: array.astype(np.float32) for name, array in weights.items()}
