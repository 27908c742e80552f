"""Block-bootstrap intervals for a share of squared error removed."""

from dataclasses import dataclass

import numpy as np

from recov.errors import InputError

LEVELS = (0.025, 0.975)
FEWEST_BLOCKS = 8


@dataclass(frozen=True)
class Bootstrap:
    """The draws depend only on the seed and the number of blocks, so a dataset's cells share them."""

    draws: int
    seed: int

    def replicates(self, error: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """(cells, blocks) sums -> (cells, draws) values of 1 − Σ error / Σ reference."""
        blocks = error.shape[1]
        if blocks < FEWEST_BLOCKS:
            raise InputError(
                f"Too little data for an interval: the test block holds {blocks} independent stretches "
                f"and {FEWEST_BLOCKS} are needed. Raise blocks.test or simulation.stride."
            )
        counts = np.random.default_rng(self.seed).multinomial(blocks, [1 / blocks] * blocks, self.draws).T
        return 1 - (error @ counts) / (reference @ counts)

    def interval(self, error: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """(2, cells): the ends of the 95% percentile interval."""
        return np.quantile(self.replicates(error, reference), LEVELS, axis=1)
