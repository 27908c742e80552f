"""Autocorrelation of every mode at the raw time step, and its two time scales (Eqs. 17–18)."""

import numpy as np

from recov import correlation, fourier
from recov.systems.base import System
from recov.systems.integration import last_state, sample

VALUES_AT_ONCE = 2**23
LAGS_IN_SEGMENT = 6


def members_for(variables: int, lags: int) -> int:
    """How many runs to make side by side, so that one segment of them fits in memory."""
    return int(np.clip(VALUES_AT_ONCE // (variables * lags * LAGS_IN_SEGMENT), 1, 64))


def mode_autocorrelation(system: System, state: np.ndarray, *, steps: int, lags: int) -> np.ndarray:
    """(lags, modes) Re ρ_k, from about `steps` steps shared among the members of `state`."""
    length = lags * LAGS_IN_SEGMENT
    segments = []
    for _ in range(max(1, round(steps / (length * state.shape[1])))):
        snapshots = sample(system, state, count=length, stride=1)
        state = last_state(snapshots)
        segments.append(
            correlation.autocorrelation(fourier.modes_above_round_off(snapshots[..., : system.sites]), lags).real
        )
    return np.mean(segments, axis=0)


def decorrelation_times(rho: np.ndarray, time_step: float) -> tuple[np.ndarray, np.ndarray]:
    """τ_1/e and τ_int of each column of `rho`. A time that the lags do not reach is NaN; a still mode has 0."""
    before_e = np.logical_and.accumulate(rho >= 1 / np.e)
    before_zero = np.logical_and.accumulate(rho > 0)
    tau_e = time_step * before_e.sum(axis=0)
    tau_int = time_step * (2 * np.sum(rho * before_zero, axis=0) - 1).clip(0)
    return np.where(before_e[-1], np.nan, tau_e), np.where(before_zero[-1], np.nan, tau_int)
