"""Block-bootstrap intervals for a share of squared error removed."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

CONFIDENCE = 0.95


def levels(blocks: int) -> tuple[float, float]:
    """The quantiles that bound the interval. With few blocks they are wider, as Student's t is."""
    tail = float(ndtr(np.sqrt(blocks / (blocks - 1)) * stdtrit(blocks - 1, (1 - CONFIDENCE) / 2)))
    return tail, 1 - tail


@dataclass(frozen=True)
class Bootstrap:
    """The draws depend only on the seed and the number of blocks, so a dataset's cells share them."""

    draws: int
    seed: int

    def replicates(self, error: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """(cells, blocks) sums -> (cells, draws) values of 1 − Σ error / Σ reference."""
        blocks = error.shape[1]
        counts = np.random.default_rng(self.seed).multinomial(blocks, [1 / blocks] * blocks, self.draws).T
        return 1 - (error @ counts) / (reference @ counts)

    def interval(self, error: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """(2, cells): the ends of the 95% percentile interval."""
        return np.quantile(self.replicates(error, reference), levels(error.shape[1]), axis=1)
