"""One fully connected network for dependence that breaks shift symmetry.

It reads only the `inputs` modes and predicts only the `targets`, which `recov.symmetry` has found to be
coupled: among all modes, a network this free would mostly learn noise.
"""

from collections.abc import Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier
from recov.cells import Cell
from recov.estimators import Model, gated
from recov.estimators.training import Weights, map_slices, mean_over_slices, slice_rows, train
from recov.progress import UNWATCHED, Monitor

LAYERS = 3


def fit(
    fitting: np.ndarray,
    validation: np.ndarray,
    cells: Sequence[Cell],
    *,
    inputs: Sequence[int],
    targets: Sequence[int],
    width: int,
    steps: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    least_decay: float = 0,
    monitor: Monitor = UNWATCHED,
) -> Model:
    """Each row is seen at one level: the number of input modes that are observed, less one."""
    k = fourier.wavenumbers(fitting.shape[1])
    read, predicted = np.flatnonzero(np.isin(k, inputs)), np.flatnonzero(np.isin(k, targets))
    layout = {"read": read, "predicted": predicted, "levels": np.unique(k[read])}

    def loss(weights: Weights, rows: jax.Array, offset: jax.Array | float = 0.5) -> jax.Array:
        level = ((np.arange(len(rows)) + offset) * len(inputs) / len(rows)).astype(int).clip(0, len(inputs) - 1)
        hidden = k[predicted] > jnp.asarray(layout["levels"])[level, None]
        guess = _forward(weights | layout, jnp.c_[rows[:, : len(read)], level])
        return jnp.mean(hidden * (guess - rows[:, len(read) :]) ** 2)

    def gradient(weights: Weights, batch: jax.Array, key: jax.Array) -> Weights:
        return jax.grad(loss)(weights, batch, jax.random.uniform(key))

    @jax.jit
    def mean_loss(weights: Weights, rows: jax.Array) -> jax.Array:
        return mean_over_slices(partial(loss, weights), rows, slice_rows())

    used = np.r_[read, predicted]
    first = _initial_weights(len(read), len(predicted), len(inputs), width, seed)
    weights = train(
        first,
        gradient,
        partial(mean_loss, rows=jnp.asarray(validation[:, used])),
        gated.optimizer(first, learning_rate, steps, least_decay),
        jnp.asarray(fitting[:, used]),
        steps=steps,
        batch_size=batch_size,
        seed=seed,
        monitor=monitor,
    )
    return jax.device_get(weights) | layout


def covers(model: Model, k: int, k_cut: int) -> bool:
    return 2 * k - 1 in model["predicted"] and k_cut >= model["levels"][0]


def predict(model: Model, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    read, predicted = model["read"], model["predicted"]
    rows = np.zeros((len(observed), len(read) + 1), np.float32)
    seen = read[read < observed.shape[1]]
    rows[:, : len(seen)] = observed[:, seen]
    rows[:, -1] = np.sum(model["levels"] <= fourier.cutoff_of(observed)) - 1
    guess = map_slices(_forward, model, rows, slice_rows())
    return [guess[:, (predicted + 1) // 2 == k] for k in modes]


def _forward(model: Model, rows: jax.Array) -> jax.Array:
    """`rows` holds the input columns, then the level. Columns above the level are not read."""
    level = rows[:, -1].astype(int)
    observed = jnp.where((model["read"] + 1) // 2 <= jnp.asarray(model["levels"])[level, None], rows[:, :-1], 0)
    at_level = jax.nn.one_hot(level, len(model["levels"]))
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
