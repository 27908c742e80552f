"""Put a record's snapshots in an order in which rows that lie far apart are unrelated."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from recov import correlation, fourier
from recov.record import Record, is_discrete

RELATED_ABOVE = 0.3
REPEATED_ABOVE = 0.05
SAMPLED_VALUES = 2**20
FEWEST_SAMPLED_ROWS = 4096


class Rows(NamedTuple):
    columns: np.ndarray
    """(rows, sites) Fourier columns."""
    lengths: list[int]
    """Of the stretches that are independent of one another."""
    origin: np.ndarray
    """Each row's place with the runs laid end to end."""
    together: int
    """How many related runs are interleaved."""
    notes: list[str]

    def memories(self, rows: int, modes: np.ndarray) -> np.ndarray:
        """Of the chosen modes over the first `rows`. A thinned sample catches what a consecutive one cannot."""
        along_runs = np.argsort(self.origin[:rows], kind="stable")
        most = max(FEWEST_SAMPLED_ROWS, SAMPLED_VALUES // self.columns.shape[1])

        def measured(picked: np.ndarray) -> np.ndarray:
            return correlation.memories(fourier.complex_modes(self.columns[picked])[None, :, modes])

        step = -(-rows // most)
        slow = step * (measured(along_runs[::step]) - 1) if step > 1 else 1
        return self.together * np.maximum(measured(along_runs[:most]), slow)


def in_splitting_order(record: Record) -> Rows:
    """Independent runs go end to end. Related ones, such as members that follow one truth, go by time."""
    lengths = [len(run) for run in record.runs]
    columns = np.empty((sum(lengths), record.sites))
    for run, (start, stop) in zip(record.runs, pairwise(np.cumsum([0, *lengths])), strict=True):
        columns[start:stop] = fourier.coefficients(run)
    origin, together, notes = np.arange(len(columns)), 1, []

    marks = np.concatenate([_marks(run) for run in record.runs])
    firsts = np.sort(np.unique(marks, return_index=True)[1])
    if not is_discrete(record.runs[0]) and len(firsts) < (1 - REPEATED_ABOVE) * len(columns) and len(firsts) > 1:
        notes.append(f"{len(columns) - len(firsts):,} snapshots repeat earlier ones exactly, and were left out.")
        origin = firsts
    run_of = np.repeat(range(len(lengths)), lengths)[origin]
    if run_of[-1] > run_of[0] and _likeness(record.runs) > RELATED_ABOVE:
        time = np.concatenate([np.arange(length) for length in lengths])[origin]
        origin, together = origin[np.argsort(time, kind="stable")], len(set(run_of))
        notes.append("The runs resemble one another at equal times, so all are split at the same times.")
    stretches = [len(origin)] if together > 1 else [int(n) for n in np.bincount(run_of) if n]
    return Rows(columns[origin] if notes else columns, stretches, origin, together, notes)


def _marks(run: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each snapshot."""
    bits = np.ascontiguousarray(run).view(np.uint64)
    weights = np.random.default_rng(0).integers(0, 2**64, run.shape[1], np.uint64) | np.uint64(1)
    return (bits ^ (bits >> np.uint64(29))) @ weights


def _likeness(runs: list[np.ndarray]) -> float:
    """The correlation of successive runs at equal times."""
    runs = [run for run in runs[:64] if len(run)]
    length = min(map(len, runs))
    step = -(-length * len(runs) * runs[0].shape[1] // SAMPLED_VALUES)
    sample = fourier.coefficients(np.stack([run[:length:step] for run in runs]))
    sample -= sample.mean(axis=(0, 1))
    return float(np.mean(sample[1:] * sample[:-1]) / (np.mean(sample**2) or 1))
