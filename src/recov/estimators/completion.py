"""The circular network of `equivariant`. It fills in what is unobserved, and each layer sees the field so far."""

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier
from recov.estimators import gated, ring
from recov.estimators.training import Weights
from recov.estimators.views import HARMONICS, Sight
from recov.question import Question

FIRST_STENCIL, FIELD_STENCIL, ECHO_STENCIL = 15, 9, 7
DILATIONS = (1, 2, 3)
MOST_KNOTS = 20
"""Weights that depend on the cutoff are interpolated between this many, however large the field."""


def complete(weights: Weights, sight: Sight, position: jax.Array) -> list[jax.Array]:
    """(sites, batch) columns of the completed field and, if the network has a `head`, of a second field.

    `position` places each row's cutoff between the lowest, 0, and the highest, 1.
    """
    k = fourier.wavenumbers(len(sight.seen))
    knots = len(weights["bias.0"])
    blend = jnp.maximum(0, 1 - jnp.abs(position * (knots - 1) - np.arange(knots)[:, None]))

    def by_mode(name: str) -> jax.Array:
        return weights[name][k] @ blend

    def read(name: str) -> jax.Array:
        return ring.as_columns(ring.mixed(weights[name][:, None], h)[0])

    def around(columns: jax.Array, stencil: int) -> jax.Array:
        return ring.neighbours(ring.on_grid(columns), stencil)

    def gate(mixed: jax.Array, layer: int) -> jax.Array:
        offset = weights[f"offset.{layer}"].reshape(-1, len(mixed)).T[:, :, None]
        return gated.gate(mixed + (offset + (weights[f"bias.{layer}"].T @ blend)[:, None]), axis=0)

    guess = jnp.zeros_like(sight.seen)
    h = gate(ring.mixed(weights["mix.0"], jnp.concatenate([around(sight.seen, FIRST_STENCIL), *sight.places])), 0)
    for layer in range(1, sum(name.startswith("mix") for name in weights)):
        update = read(f"read.{layer}") * by_mode(f"gain.{layer}")
        accepted = sight.hide(update)
        guess += accepted
        local = [around(sight.seen + guess, FIELD_STENCIL), around(update - accepted, ECHO_STENCIL), *sight.places]
        mixed = ring.convolve(h, local, weights[f"mix.{layer}"], DILATIONS[(layer - 1) % len(DILATIONS)])
        h += (weights[f"scale.{layer}"].T @ blend / 2)[:, None] * gate(mixed, layer)
    field = sight.seen + sight.hide((guess + sight.hide(read("read"))) * by_mode("gain"))
    return [field, read("read.head") * by_mode("gain.head")] if "read.head" in weights else [field]


def initial_weights(question: Question, *, width: int, layers: int, by_site: bool, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    sites, knots = question.sites, min(len(question.cutoffs), MOST_KNOTS)
    places, head = 2 * HARMONICS * bool(question.observer.values), not question.aim.LINEAR

    def dense(*shape: int, gain: float) -> np.ndarray:
        return rng.normal(size=shape) * gain / np.sqrt(shape[0])

    weights = {"mix.0": dense(FIRST_STENCIL + places, 2 * width, gain=1)}
    for suffix in ["", *(f".{layer}" for layer in range(1, layers + 1)), *[".head"] * head]:
        weights[f"read{suffix}"] = dense(width, gain=0.1)
        weights[f"gain{suffix}"] = np.ones((sites // 2 + 1, knots))
    for layer in range(layers + 1):
        weights[f"offset.{layer}"] = np.zeros((sites, 1, 2 * width) if by_site else 2 * width)
        weights[f"bias.{layer}"] = np.zeros((knots, 2 * width))
    for layer in range(1, layers + 1):
        weights[f"mix.{layer}"] = dense(3 * width + FIELD_STENCIL + ECHO_STENCIL + places, 2 * width, gain=0.8)
        weights[f"scale.{layer}"] = np.ones((knots, width))
    return {name: array.astype(np.float32) for name, array in weights.items()}
