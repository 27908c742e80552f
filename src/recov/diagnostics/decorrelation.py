"""The autocorrelation of every mode, and its two time scales (Eqs. 17–18)."""

from typing import Any

import numpy as np

from recov.grid import ROUND_OFF, Grid
from recov.sampling.autocorrelation import autocorrelation
from recov.snapshots import Snapshots
from recov.systems import Ensemble
from recov.systems.integration import advance, last_state, sample

VALUES_AT_ONCE = 2**23
LAGS_IN_SEGMENT = 6
MOST_LAGS, FEWEST_ROWS, MODES_IN_SHELL = 1000, 48, 8


def of_system(ensemble: Ensemble, *, duration: float, longest_lag: float) -> dict[str, Any]:
    """At the raw time step, from runs of its own that last about `duration` in all."""
    system = ensemble.system.built
    grid, dt = system.grid, system.time_step
    lags = round(longest_lag / dt) + 2
    length = lags * LAGS_IN_SEGMENT
    members = int(np.clip(VALUES_AT_ONCE // (system.variables * length), 1, 64))
    state, segments = advance(system, system.start("random", members, ensemble.seed), ensemble.burn_in), []
    for _ in range(max(1, round(duration / dt / (length * members)))):
        states = sample(system, state, count=length, stride=1)
        state, field = last_state(states), system.recorded(states)["x"]
        segments.append(_correlations(grid, field, lags, (ROUND_OFF * np.abs(field[:, 0]).max()) ** 2))
    return _measured(np.mean(segments, axis=0), dt, ensemble.stride * dt, grid)


def of_snapshots(snapshots: Snapshots) -> dict[str, Any]:
    """Without equations, from equal stretches of the runs. Times are then counted in snapshots."""
    if snapshots.fault:
        return {}
    grid = snapshots.grid
    usual = np.quantile(snapshots.lengths, 0.5, method="inverted_cdf", weights=snapshots.lengths)  # of a row's run
    length = min(int(usual), MOST_LAGS * LAGS_IN_SEGMENT, max(FEWEST_ROWS, VALUES_AT_ONCE // grid.size))
    stretches = [run[start : start + length] for run in snapshots.runs for start in range(0, len(run), length)]
    stretches = [rows for rows in stretches if len(rows) == length][: max(1, VALUES_AT_ONCE // (length * grid.size))]
    field = np.stack([snapshots.take(rows) for rows in stretches])
    rho = _correlations(grid, field, min(length, max(2, length // LAGS_IN_SEGMENT)), snapshots.round_off)
    return _measured(rho, snapshots.stride, snapshots.stride, grid)


def _correlations(grid: Grid, runs: np.ndarray, lags: int, round_off: float) -> np.ndarray:
    """(lags, shells) Re ρ: the mean over some of a shell's modes, or 0 if they hold only round-off."""
    chosen = grid.typical_modes(MODES_IN_SHELL)
    modes = grid.complex_modes(grid.columns(runs), chosen)
    live = modes[:, :: 1 + modes.shape[1] // 64].var(axis=(0, 1)) > round_off
    members = (grid.mode_shells[chosen][:, None] == np.arange(grid.top + 1)) & live[:, None]
    return autocorrelation(modes * live, lags).real @ (members / members.sum(axis=0).clip(1))


def _measured(rho: np.ndarray, time_step: float, interval: float, grid: Grid) -> dict[str, Any]:
    tau_e, tau_int = decorrelation_times(rho, time_step)
    sampling = {"time_step": time_step, "interval": interval, "sites": grid.points}
    return {"rho": rho, "tau_e": tau_e, "tau_int": tau_int, **sampling}


def decorrelation_times(rho: np.ndarray, time_step: float) -> tuple[np.ndarray, np.ndarray]:
    """τ_1/e and τ_int of each column of `rho`. A time that the lags do not reach is NaN; a still mode has 0."""
    before_e = np.logical_and.accumulate(rho >= 1 / np.e)
    before_zero = np.logical_and.accumulate(rho > 0)
    tau_e = time_step * before_e.sum(axis=0)
    tau_int = time_step * (2 * np.sum(rho * before_zero, axis=0) - 1).clip(0)
    return np.where(before_e[-1], np.nan, tau_e), np.where(before_zero[-1], np.nan, tau_int)
