"""A question as `equivariant` meets it: what each row of a batch observes, and how the answer is read off.

Everything here is in standardised columns, and a *level* is the rank of a cutoff.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from recov import fourier
from recov.blocks import Scaling
from recov.question import Question

HARMONICS = 2
"""Of the spacing of a local observation, whose waves tell the network where it is."""
SMALLEST_SINGULAR_VALUE = 1e-5


class Sight(NamedTuple):
    seen: jax.Array
    """(sites, batch): the least field that agrees with the observation."""
    hide: Callable[[jax.Array], jax.Array]
    """Keeps the part of a (sites, batch) field that the observation says nothing about."""
    places: list[jax.Array]
    """(channels, sites, batch) marks of where the observed sites or boxes are, if there are any."""


def matrices(question: Question, scaling: Scaling) -> dict[str, np.ndarray]:
    """The fixed arrays that `sight` and `answer` need. The paper's question needs none."""
    sites = question.sites
    found: dict[str, np.ndarray] = {}
    unit_fields = np.diag(scaling.scale[:sites])
    inverse = 1 / np.where(scaling.scale > 0, scaling.scale, np.inf)
    if question.observer.values:
        part = question.observation_part
        observe = (question.observer.values(question, unit_fields) * inverse[part]).T
        lift, active = np.zeros_like(observe.T), np.zeros((len(observe), len(question.cutoffs)))
        for level, k_cut in enumerate(question.cutoffs):
            own = np.r_[question.observed_columns(k_cut)] - part.start
            lift[:, own], active[own, level] = np.linalg.pinv(observe[own], SMALLEST_SINGULAR_VALUE), 1
        angle = np.multiply.outer(np.outer(range(1, HARMONICS + 1), range(sites)), question.cutoffs) * 2 * np.pi / sites
        found |= {"observe": observe, "lift": lift, "active": active, "places": np.r_[np.cos(angle), np.sin(angle)]}
    if question.aim.values and question.aim.LINEAR:
        found["answer"] = (question.aim.values(question, unit_fields, None) * inverse[question.target_part]).T
    return {name: array.astype(np.float32) for name, array in found.items()}


def sight(question: Question, fixed: Mapping[str, Any], observed: jax.Array, levels: jax.Array) -> Sight:
    """`observed` is the (batch, columns) observation part of a block. Only each row's own level is read."""
    if not question.observer.values:
        hidden = fourier.wavenumbers(question.sites)[:, None] > levels
        return Sight(jnp.where(hidden, 0, observed.T), lambda field: jnp.where(hidden, field, 0), [])
    at_level = levels == np.arange(len(question.cutoffs))[:, None]
    active = fixed["active"] @ at_level > 0

    def lifted(values: jax.Array) -> jax.Array:
        return fixed["lift"] @ jnp.where(active, values, 0)

    return Sight(
        lifted(observed.T), lambda field: field - lifted(fixed["observe"] @ field), [fixed["places"] @ at_level]
    )


def answer(question: Question, fixed: Mapping[str, Any], field: jax.Array) -> jax.Array:
    """(sites, batch) columns of the completed field, or of the target itself -> the (batch, columns) target part."""
    if question.aim.LINEAR:
        return (fixed["answer"] @ field if question.aim.values else field).T
    source = np.zeros(question.width, int)
    for k_cut in question.cutoffs:
        source[question.wanted_columns(k_cut)] = question.ring_columns(k_cut)
    return field[source[question.target_part]].T


def error_weights(question: Question, fitting: np.ndarray) -> np.ndarray:
    """(levels, columns of the target part): each level's sum of 1 − R, tempered so that those with few cells count."""
    if question.is_the_papers:
        k, levels = fourier.wavenumbers(question.sites), np.array(question.cutoffs)[:, None]
        return ((k > levels) / np.bincount(k)[k] / np.sqrt(k[-1] - levels)).astype(np.float32)
    variance = fitting[:: -(-fitting.size // 2**22)].var(axis=0, dtype=float)
    weights = np.zeros((len(question.cutoffs), question.width), np.float32)
    for level, k_cut in enumerate(question.cutoffs):
        modes = question.modes(k_cut)
        for columns in (question.target_columns(k, k_cut) for k in modes):
            weights[level, columns] = 1 / (variance[columns].sum() or np.inf) / np.sqrt(len(modes))
    return weights[:, question.target_part]
