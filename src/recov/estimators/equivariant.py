"""One small circular network for every cell of a dataset.

If the field's law is the same at every site, the conditional mean commutes with shifts, so it can be
built from convolutions. The network fills in the unobserved modes, and each layer sees the field as
completed so far.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier
from recov.cells import Cell
from recov.estimators import Model, gated, ring
from recov.estimators.training import Weights, map_slices, on_cpu, train
from recov.progress import UNWATCHED, Monitor

FIRST_STENCIL, FIELD_STENCIL, ECHO_STENCIL = 15, 9, 7
DILATIONS = (1, 2, 3)
MOST_KNOTS = 20
"""Weights that depend on the cutoff are interpolated between this many, however large the field."""
CHECKED_VALUES = 2**18
"""How much of the validation block picks the checkpoint."""


def fit(
    fitting: np.ndarray,
    validation: np.ndarray,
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
    sites = fitting.shape[1]

    def gradient(weights: Weights, batch: jax.Array, key: jax.Array) -> Weights:
        cutoffs = _spread_cutoffs(sites, len(batch), jax.random.uniform(key))
        return jax.grad(lambda w: _loss(_complete(w, batch, cutoffs), batch, cutoffs))(weights)

    checked = validation[:: -(-validation.size // CHECKED_VALUES)]
    checked_cutoffs = np.random.default_rng(seed).permutation(_spread_cutoffs(sites, len(checked), 0.5))

    def validation_loss(weights: Weights) -> jax.Array:
        return _loss(_completed(weights, checked, checked_cutoffs), checked, checked_cutoffs)

    first = _initial_weights(sites, width, layers, by_site, seed)
    weights = train(
        first,
        gradient,
        validation_loss,
        gated.optimizer(first, learning_rate, steps, least_decay),
        jnp.asarray(fitting),
        steps=steps,
        batch_size=batch_size,
        seed=seed,
        monitor=monitor,
    )
    return {**jax.device_get(weights), "sites": sites}


def predict(model: Model, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    columns = np.pad(observed, ((0, 0), (0, int(model["sites"]) - observed.shape[1])))
    weights = {name: array for name, array in model.items() if name != "sites"}
    guess = _completed(weights, columns, np.full(len(columns), fourier.cutoff_of(observed)))
    return [guess[:, fourier.target_columns(k)] for k in modes]


def _complete(weights: Weights, columns: jax.Array, cutoffs: jax.Array) -> jax.Array:
    """(batch, sites) columns -> a guess of those above each row's cutoff, from those up to it alone."""
    sites = columns.shape[1]
    k = fourier.wavenumbers(sites)
    hidden = k[:, None] > cutoffs
    knots = len(weights["bias.0"])
    position = cutoffs * ((knots - 1) / max(1, sites // 2 - 1))
    blend = jnp.maximum(0, 1 - jnp.abs(position - np.arange(knots)[:, None]))

    def by_mode(name: str) -> jax.Array:
        return weights[name][k] @ blend

    def read(name: str) -> jax.Array:
        return ring.as_columns(ring.mixed(weights[name][:, None], h)[0])

    def gate(mixed: jax.Array, layer: int) -> jax.Array:
        offset = weights[f"offset.{layer}"].reshape(-1, len(mixed)).T[:, :, None]
        return gated.gate(mixed + (offset + (weights[f"bias.{layer}"].T @ blend)[:, None]), axis=0)

    observed = jnp.where(hidden, 0, columns.T)
    guess = jnp.zeros_like(observed)
    h = gate(ring.mixed(weights["mix.0"], ring.neighbours(ring.on_grid(observed), FIRST_STENCIL)), 0)
    for layer in range(1, sum(name.startswith("mix") for name in weights)):
        update = read(f"read.{layer}") * by_mode(f"gain.{layer}")
        guess += hidden * update
        field = ring.neighbours(ring.on_grid(observed + guess), FIELD_STENCIL)
        echo = ring.neighbours(ring.on_grid(jnp.where(hidden, 0, update)), ECHO_STENCIL)
        spacing = DILATIONS[(layer - 1) % len(DILATIONS)]
        mixed = ring.convolve(h, [field, echo], weights[f"mix.{layer}"], spacing)
        h += (weights[f"scale.{layer}"].T @ blend / 2)[:, None] * gate(mixed, layer)
    guess += hidden * read("read")
    return (guess * by_mode("gain")).T


def _completed(weights: Weights, columns: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    rows = max(1, (2**11 if on_cpu() else 2**18) // columns.shape[1])
    return map_slices(_complete_rows, weights, np.c_[columns, cutoffs].astype(np.float32), rows)


def _complete_rows(weights: Weights, rows: jax.Array) -> jax.Array:
    return _complete(weights, rows[:, :-1], rows[:, -1])


@jax.jit
def _loss(guess: jax.Array, columns: jax.Array, cutoffs: jax.Array) -> jax.Array:
    """The sum of 1 − R over a cutoff's cells, tempered so that cutoffs with few cells still count."""
    k = fourier.wavenumbers(columns.shape[1])
    weight = (k > cutoffs[:, None]) / np.bincount(k)[k] / jnp.sqrt(k[-1] - cutoffs[:, None])
    return jnp.sum(weight * (guess - columns) ** 2) / len(columns)


def _spread_cutoffs(sites: int, count: int, offset: jax.Array | float) -> jax.Array:
    """A stratified sample of cutoffs. The lowest determine little, and get less of the effort."""
    top = sites // 2
    effort = np.clip(((np.arange(top) + 0.3) / (0.4 * top)) ** 2, 0.05, 1)
    bounds = np.cumsum(effort)[:-1] / effort.sum()
    return jnp.sum((np.arange(count)[:, None] + offset) / count > bounds, axis=1)


def _initial_weights(sites: int, width: int, layers: int, by_site: bool, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    knots = min(sites // 2, MOST_KNOTS)

    def dense(*shape: int, gain: float) -> np.ndarray:
        return rng.normal(size=shape) * gain / np.sqrt(shape[0])

    weights = {"mix.0": dense(FIRST_STENCIL, 2 * width, gain=1)}
    for suffix in ["", *(f".{layer}" for layer in range(1, layers + 1))]:
        weights[f"read{suffix}"] = dense(width, gain=0.1)
        weights[f"gain{suffix}"] = np.ones((sites // 2 + 1, knots))
    for layer in range(layers + 1):
        weights[f"offset.{layer}"] = np.zeros((sites, 1, 2 * width) if by_site else 2 * width)
        weights[f"bias.{layer}"] = np.zeros((knots, 2 * width))
    for layer in range(1, layers + 1):
        weights[f"mix.{layer}"] = dense(3 * width + FIELD_STENCIL + ECHO_STENCIL, 2 * width, gain=0.8)
        weights[f"scale.{layer}"] = np.ones((knots, width))
    return {name: array.astype(np.float32) for name, array in weights.items()}
