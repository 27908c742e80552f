"""The autocorrelation of a series, and the autocorrelation time that sizes gaps and bootstrap blocks."""

import math

import numpy as np
import scipy.fft

TIMES_APART = 10
"""Gaps and bootstrap blocks span this many autocorrelation times of the slowest series."""
BRIEF = 0.5
"""The lag-1 correlation up to which a correlation can be missed."""


def autocorrelation(series: np.ndarray, lags: int) -> np.ndarray:
    """(runs, time, c) real or complex series -> (lags, c) complex ρ (Eq. 17), pooled over runs.

    A constant series has ρ = 0 at every lag.
    """
    length = series.shape[1]
    anomaly = series - series.mean(axis=(0, 1))
    spectrum = scipy.fft.fft(anomaly, scipy.fft.next_fast_len(length + lags), axis=1)
    sums = scipy.fft.ifft(np.sum(np.abs(spectrum) ** 2, axis=0), axis=0)[:lags].conj()
    covariance = sums / (length - np.arange(lags))[:, None]
    return covariance / np.where(covariance[0].real > 0, covariance[0].real, np.inf)


def times(series: np.ndarray) -> np.ndarray:
    """The integrated autocorrelation time of each of (runs, time, c) series, in rows.

    It is 1 for independent rows. It sums |ρ| until that sinks into sampling noise (by Bartlett's formula):
    a travelling wave's Re ρ crosses zero long before the wave is forgotten.
    """
    runs, length, _ = series.shape
    rho = np.abs(autocorrelation(series, max(1, length // 4)))[1:]
    noise = np.sqrt((1 + 2 * (np.cumsum(rho**2, axis=0) - rho**2)) / (runs * length))
    above_noise = np.logical_and.accumulate(rho > np.maximum(2 * noise, 4 * noise[:1]), axis=0)
    summed = 1 + 2 * np.sum(rho * above_noise, axis=0)
    # In short data a brief correlation hides in the noise of each series, but not in that of all together.
    excess = np.median(rho[0] ** 2) - 3 / (runs * length) if rho.size else 0
    shared = np.sqrt(np.clip(excess, 0, BRIEF**2))
    return np.maximum(summed, (1 + shared) / (1 - shared))


def rows_apart(time: float) -> int:
    """How many rows make a gap or a bootstrap block. Independent rows need no more than one."""
    return 1 if time == 1 else math.ceil(TIMES_APART * time)
