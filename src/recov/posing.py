"""Add a question's observation and target to blocks that hold the field alone."""

from collections.abc import Callable, Sequence

import numpy as np

from recov.blocks import VALUES_AT_ONCE, Blocks, Scaling
from recov.fourier import ROUND_OFF
from recov.question import Question

SCALING_VALUES = 2**23
"""How much of the fitting block sets the means and scales of the new columns."""

Tendency = Callable[[np.ndarray], np.ndarray]
"""(rows, sites) states -> their rates of change."""


def pose(
    blocks: Blocks, question: Question, *, given: Sequence[np.ndarray] = (), tendency: Tendency | None = None
) -> Blocks:
    """`given` has a (rows, sites) array for each block, if the target needs one."""
    if question.is_the_papers:
        return blocks
    plain, sites = blocks[:3], question.sites

    def added(block: int, rows: slice) -> np.ndarray:
        coefficients = blocks.scaling.mean + blocks.scaling.scale * plain[block][rows]
        return _added(question, coefficients, given[block][rows] if question.aim.NEEDS == "given" else tendency)

    sample = added(0, slice(None, None, -(-len(blocks.fitting) * question.width // SCALING_VALUES)))
    scaling = _widened(blocks.scaling, question, sample)
    own = Scaling(scaling.mean[sites:], scaling.scale[sites:])
    wide = [np.empty((len(block), question.width), np.float32) for block in plain]
    step = max(1, VALUES_AT_ONCE // question.width)
    for index, block in enumerate(wide):
        block[:, :sites] = plain[index]
        for start in range(0, len(block), step):
            block[start : start + step, sites:] = own.apply(added(index, slice(start, start + step)))
    return Blocks(wide[0], wide[1], wide[2], scaling, blocks.memory, question)


def _added(question: Question, coefficients: np.ndarray, needed: object) -> np.ndarray:
    observe, aim = question.observer.values, question.aim.values
    parts = [observe(question, coefficients)] if observe else []
    return np.hstack(parts + ([aim(question, coefficients, needed)] if aim else []))


def _widened(scaling: Scaling, question: Question, sample: np.ndarray) -> Scaling:
    """A cell's columns share one scale, so that R is that of the original units."""
    mean = np.r_[scaling.mean, sample.mean(axis=0)]
    variance = np.r_[scaling.scale**2, (sample - sample[0]).var(axis=0)]
    # Linear functions of the field stay linear, with no offset, once standardised.
    if question.observer.LINEAR and question.observer.values:
        mean[question.observation_part] = question.observer.values(question, scaling.mean[None])[0]
    if question.aim.LINEAR and question.aim.values:
        mean[question.target_part] = question.aim.values(question, scaling.mean[None], None)[0]

    varies = variance > (ROUND_OFF * mean) ** 2
    scale = np.sqrt(variance)
    for k, k_cut in reversed(question.cells()) if question.aim.values else ():  # where cells overlap, the widest last
        columns = question.target_columns(k, k_cut)
        scale[columns] = np.sqrt(variance[columns].mean())
    return Scaling(mean, np.r_[scaling.scale, (scale * varies)[question.sites :]])
