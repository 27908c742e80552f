"""Find what would put one state on both sides of the split: repeats, copied stretches and a shuffled order."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.special import digamma

from recov.sampling import autocorrelation
from recov.snapshots import Rows, Snapshots, is_discrete

REPEATED_ABOVE = 0.05
COMPARED_VALUES, MOST_MODES = 2**20, 16
STANDS_OUT_BY = 7
"""A lag's correlation, in units of that at the lags around it."""
SHORTEST_LAG, FEWEST_TIMES = 16, 3
"""A return sooner than this, in rows or in autocorrelation times, belongs to the dynamics."""
MOST_LAGS = 200
COPY_ABOVE = 0.15
"""The correlation from which a stretch counts as a copy."""
PROBES, MOST_ROWS, MOST_COLUMNS, MOST_RANK, FEWEST_STRETCHES = 400, 2**17, 64, 4096, 64
CLOSER_BY, MOST_CLOSE = 1.8, 64
"""Chaotic attractors reach 1.3. A cluster of more neighbours than this is a regime of the flow."""


class Copies(NamedTuple):
    rows: np.ndarray
    """Whether each lies in one."""
    nearest: int
    furthest: int
    """Of the lags at which they follow."""
    redundancy: float
    """How many rows, with the copies left in, are worth one without them."""


def without_repeats(snapshots: Snapshots) -> Rows:
    """The rows that are not exact copies of earlier ones. A few repeats are chance, as are those of a flat field."""
    rows = range(len(snapshots))
    marks, flat = (np.concatenate(own) for own in zip(*map(_marks, snapshots.pieces(rows)), strict=True))
    repeats = np.count_nonzero(np.diff(np.sort(marks[~flat])) == 0)
    if not REPEATED_ABOVE * len(rows) < repeats < len(rows) - 1 or is_discrete(snapshots.take(snapshots.runs[0])):
        return rows
    return np.union1d(np.unique(marks, return_index=True)[1], np.flatnonzero(flat))


def copied_stretches(snapshots: Snapshots, rows: Rows, *, but_at_equal_times: bool) -> Copies:
    """Those that follow an earlier stretch.

    Chance and close returns spread likeness over many lags. A copy piles it up at one.
    """
    copied, lags, time = np.zeros(len(rows), bool), [], snapshots.locate(rows)[:, 1] / snapshots.stride
    likenesses: dict[int, float] = {}
    for series in _series(snapshots, rows):
        unit = series / np.linalg.norm(series, axis=1, keepdims=True).clip(1e-30)
        peaks, noise = _outstanding_lags(unit)
        memory = autocorrelation.times(series[None, : 2**14]).max() if len(peaks) else 0
        if peaks.min(initial=len(rows)) < max(SHORTEST_LAG, FEWEST_TIMES * memory):
            continue
        for lag in peaks[:MOST_LAGS]:
            likeness = np.einsum("ij,ij->i", unit[lag:], unit[:-lag].conj()).real.astype(float)
            if but_at_equal_times:
                likeness[np.abs(time[lag:] - time[:-lag]) < max(SHORTEST_LAG, FEWEST_TIMES * memory)] = 0
            if (alike := _alike(likeness, noise)).any():
                copied[lag:] |= alike
                lags += [int(lag), int(peaks.max())]
                likenesses[lag] = max(likenesses.get(lag, 0), float(likeness.mean()))
    return Copies(copied, min(lags, default=0), max(lags, default=0), 1 + 2 * sum(likenesses.values()))


def has_close_neighbours(fitting: np.ndarray, held_out: np.ndarray, variance: np.ndarray, time: float) -> bool:
    """Whether held-out rows lie closer to the fitting block than independent stretches would bring them.

    In a set of dimension d, the j-th nearest of independent stretches is j^(1/d) times as far as the nearest.
    A leak makes the first few far closer than the rest imply. `variance` is that of the standardised columns.
    """
    strongest = np.argsort(-variance)[:MOST_COLUMNS]
    weights = (variance[strongest] / variance.max()) ** 0.25  # weak modes count, but do not fold a small attractor
    size = math.ceil(time)
    rows = fitting[: min(len(fitting), MOST_ROWS) // size * size, strongest] * weights
    if len(rows) < FEWEST_STRETCHES * size:
        return False
    ranks = 2 ** np.arange(int(math.log2(min(len(rows) // size // 4, MOST_RANK))) + 1)
    rows = np.c_[-2 * rows, np.sum(rows**2, axis=1)].reshape(-1, size, len(strongest) + 1)
    rows = np.ascontiguousarray(rows.swapaxes(0, 1).reshape(-1, len(strongest) + 1).T, np.float32)
    probes, nearest = held_out[:: math.ceil(len(held_out) / PROBES), strongest] * weights, []
    for few in np.array_split(probes, min(10, len(probes))):
        distances = (np.c_[few, np.ones(len(few))].astype(np.float32) @ rows).reshape(len(few), size, -1).min(axis=1)
        closest = np.sort(np.partition(distances, ranks[-1] - 1)[:, : ranks[-1]])
        nearest.append(closest[:, ranks - 1] + np.sum(few**2, axis=1, keepdims=True))
    squared = np.vstack(nearest).clip(0)
    levels = np.log(np.maximum(squared, 1e-5 * squared[:, -1:]) + 1e-30).mean(axis=0) / 2
    inverse_dimension = np.diff(levels) / np.diff(digamma(ranks))
    further_out = np.minimum.accumulate(inverse_dimension[::-1])[::-1].clip(1 / len(strongest) / 2)
    return bool(np.any((inverse_dimension > CLOSER_BY * further_out)[ranks[1:] <= MOST_CLOSE]))


def _marks(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A 64-bit hash of each snapshot, and whether it is the same at every site."""
    bits = np.ascontiguousarray(values).reshape(len(values), -1).view(np.uint64)
    weights = np.random.default_rng(0).integers(0, 2**64, bits.shape[1], np.uint64) | np.uint64(1)
    flat = bits[:, 0] == bits[:, -1]
    flat[flat] = (bits[flat] == bits[flat, :1]).all(axis=1)
    return (bits ^ (bits >> np.uint64(29))) @ weights, flat


def _series(snapshots: Snapshots, rows: Rows) -> Iterator[np.ndarray]:
    """The strongest modes; their steps, for a slow field; and their amplitudes, which no shift or mirror changes."""
    grid = snapshots.grid
    if len(rows) < 4 * SHORTEST_LAG:
        return
    count = max(SHORTEST_LAG, COMPARED_VALUES / 4 / grid.size)
    sample = grid.complex_modes(snapshots.columns(rows[:: math.ceil(len(rows) / count)]))
    variance = sample.var(axis=0)
    strongest = np.argsort(-variance)[: np.clip(COMPARED_VALUES // len(rows), 2, MOST_MODES)]
    if not len(strongest := strongest[variance[strongest] > snapshots.round_off]):
        return
    modes = _standardised(snapshots.modes(rows, strongest))
    yield modes
    yield _standardised(np.diff(modes, axis=0, prepend=modes[:1]))
    if len(strongest) >= 4:
        amplitudes = np.abs(modes)
        yield _standardised(amplitudes - amplitudes.mean(axis=1, keepdims=True))


def _standardised(series: np.ndarray) -> np.ndarray:
    return ((series - series.mean(axis=0)) / series.std(axis=0).clip(np.finfo(series.dtype).tiny)).astype(np.complex64)


def _outstanding_lags(unit: np.ndarray) -> tuple[np.ndarray, float]:
    """Strongest first, and the noise in a sum of n rows' likeness, over √n."""
    count = len(unit)
    spectrum = scipy.fft.fft(unit.T, scipy.fft.next_fast_len(2 * count))
    sums = scipy.fft.ifft(np.sum(np.abs(spectrum) ** 2, axis=0))[:count].real
    scaled = (sums / np.sqrt(count - np.arange(count)))[:-SHORTEST_LAG]
    noise = np.quantile(np.abs(scaled), 0.75)
    octaves = np.split(np.abs(scaled), 2 ** np.arange(int(math.log2(len(scaled)))))
    around = np.concatenate([np.full(len(octave), max(noise, np.quantile(octave, 0.75))) for octave in octaves])
    is_peak = (scaled > STANDS_OUT_BY * around) & (scaled > np.roll(scaled, 1)) & (scaled >= np.roll(scaled, -1))
    peaks = np.flatnonzero(is_peak)
    return peaks[np.argsort(-scaled[peaks])], float(noise)


def _alike(likeness: np.ndarray, noise: float) -> np.ndarray:
    """The stretches in which each row's likeness to the one at some lag is high. No single row decides."""
    gains = np.r_[0, np.cumsum(likeness - COPY_ABOVE * 2 / 3)]
    stop = int(np.argmax(gains - np.minimum.accumulate(gains)))
    start, alike = int(np.argmin(gains[: stop + 1])), np.zeros(len(likeness), bool)
    span = likeness[start:stop]
    if span.sum() > max(COPY_ABOVE * len(span), STANDS_OUT_BY * noise * np.sqrt(len(span))):
        window = int(np.clip((6 * noise / span.mean()) ** 2, SHORTEST_LAG, len(span)))
        sums = np.cumsum(np.pad(span, (window // 2 + 1, (window - 1) // 2), "reflect"))
        smooth = sums[window:] - sums[:-window]
        alike[start:stop] = smooth > np.quantile(smooth, 0.9) / 3
    return alike
