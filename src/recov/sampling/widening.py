"""How much wider an interval must be than resampling the test block's stretches makes it.

The stretches are sized by the field's memory. Squared errors can have a longer one, and a long tail. Sums are
(2, cells, stretches): the squared error and the spread. Widths are those of the logarithm of their ratio.
"""

from collections.abc import Callable, Sequence

import numpy as np
import scipy.fft
from scipy.special import fdtrc, stdtrit

CONFIDENCE = 0.95
BLOCK_COUNTS = np.array([3, 6, 12, 24, 48])
SLOW_BELOW, STILL_RISING_BELOW = 1e-3, 0.1
"""Chances, were there no memory."""
SKEW_WEIGHT = 1.5
WIDEST, TINY = 30, 1e-300


def widening(coarse: np.ndarray, fine: np.ndarray, earlier: Callable[[], Sequence[np.ndarray]]) -> np.ndarray:
    """For each cell, from sums over the `coarse` stretches that are resampled, and over `fine` ones.

    Where errors change slowly, the whole test block may lie in a calm spell. So if errors are larger in the sums
    over an `earlier` sample, the interval reaches that much further.
    """
    given = _half_width(_influence(coarse).var(axis=1, ddof=1) * coarse.shape[2], coarse.shape[2] - 1).clip(TINY)
    influence = _influence(fine)
    wanted = np.maximum(given, _with_memory(influence))
    is_slow = (wanted > given) | (coarse.shape[2] < BLOCK_COUNTS[-1])
    skew = np.sum(influence**3, axis=1) / (np.sum(influence**2, axis=1) ** 1.5).clip(TINY)
    wanted *= 1 + SKEW_WEIGHT * skew.clip(0)
    if is_slow.any():
        [sums] = earlier()
        excess = _log_ratio(sums) - _log_ratio(fine) - np.linalg.norm(_influence(sums), axis=1) / 2
        wanted += np.where(is_slow & sums[1].any(axis=1), excess.clip(0), 0)
    return np.clip(wanted / given, 1, WIDEST)


def _with_memory(influence: np.ndarray) -> np.ndarray:
    """The half-width from blocks as long as the errors' memory, or 0 if they show none.

    The j-th cosine of the test block measures its variance over blocks of a j-th of its length. With memory, that
    variance rises as the blocks grow. They grow until it stops, and Student's t allows for their small number.
    """
    power = scipy.fft.dct(influence, norm="ortho")[:, 1:] ** 2 + TINY
    if not len(counts := BLOCK_COUNTS[power.shape[1] >= 4 * BLOCK_COUNTS]):
        return np.zeros(len(power))
    totals, others = np.cumsum(power, axis=1), power.shape[1] - counts
    slow = totals[:, counts - 1] / counts
    quicker = (totals[:, 4 * counts - 1] - totals[:, counts - 1]) / (3 * counts)
    rest = ((totals[:, -1:] - totals[:, counts - 1]) / others).clip(TINY)
    has_memory = fdtrc(counts, others, slow / rest).min(axis=1) < SLOW_BELOW
    rising = (fdtrc(counts, 3 * counts, slow / quicker.clip(TINY)) < STILL_RISING_BELOW) | (counts == counts[-1])
    chosen = rising.argmax(axis=1)
    return np.where(has_memory, _half_width(influence.shape[1] * slow[range(len(slow)), chosen], counts[chosen]), 0)


def _influence(sums: np.ndarray) -> np.ndarray:
    """Of each stretch on the logarithm of the ratio."""
    shares = sums / sums.sum(axis=2, keepdims=True).clip(TINY)
    return shares[0] - shares[1]


def _log_ratio(sums: np.ndarray) -> np.ndarray:
    error, spread = np.log(sums.sum(axis=2).clip(TINY))
    return error - spread


def _half_width(variance: np.ndarray, freedom: int | np.ndarray) -> np.ndarray:
    return stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
