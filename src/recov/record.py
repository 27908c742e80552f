"""A user's snapshots, in memory."""

from typing import NamedTuple

import numpy as np

MOST_LEVELS = 32


class Record(NamedTuple):
    label: str
    sources: list[str]
    runs: list[np.ndarray]
    """(time, sites) float64 arrays, which hold every `stride`-th snapshot."""
    stride: int
    snapshots: int
    """How many were read. The mean and the standard deviation are over all of their values."""
    mean: float
    std: float
    round_off: float
    """The variance up to which a Fourier mode may hold nothing else."""
    notes: list[str]
    """How the sources were read, in words."""
    given: list[np.ndarray] | None = None
    """The user's own target, laid out as `runs` is."""

    @property
    def sites(self) -> int:
        return self.runs[0].shape[1]


def is_discrete(values: np.ndarray) -> bool:
    """Whether a field takes only a few values, as counts and states do. Those are exact, and not rounded."""
    sample = values.ravel()[-(2**14) :]
    return len(np.unique(sample)) <= min(MOST_LEVELS, len(sample) // 10)
