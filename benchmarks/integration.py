"""RK4 steps a second on one core: recov's ensemble against a Numba loop over one trajectory."""

import os
import timeit

os.environ.update(PJRT_NPROC="1", JAX_PLATFORMS="cpu")

import numba
import numpy as np

from recov.systems.integration import sample
from recov.systems.lorenz96 import Lorenz96

SITES, FORCING, DT, STRIDE, MEMBERS, SNAPSHOTS = 40, 8.0, 0.01, 100, 128, 128_000


@numba.njit(fastmath=True, inline="always")
def tendency(x: np.ndarray, out: np.ndarray) -> None:
    n = len(x)
    out[0] = (x[1] - x[n - 2]) * x[n - 1] - x[0] + FORCING
    out[1] = (x[2] - x[n - 1]) * x[0] - x[1] + FORCING
    for j in range(2, n - 1):
        out[j] = (x[j + 1] - x[j - 2]) * x[j - 1] - x[j] + FORCING
    out[n - 1] = (x[0] - x[n - 3]) * x[n - 2] - x[n - 1] + FORCING


@numba.njit(fastmath=True)
def trajectory(start: np.ndarray, snapshots: int) -> np.ndarray:
    n = len(start)
    x, kept = start.copy(), np.empty((snapshots, n))
    k1, k2, k3, k4, y = np.empty(n), np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for row in range(snapshots):
        for _ in range(STRIDE):
            tendency(x, k1)
            for j in range(n):
                y[j] = x[j] + DT / 2 * k1[j]
            tendency(y, k2)
            for j in range(n):
                y[j] = x[j] + DT / 2 * k2[j]
            tendency(y, k3)
            for j in range(n):
                y[j] = x[j] + DT * k3[j]
            tendency(y, k4)
            for j in range(n):
                x[j] += DT / 6 * (k1[j] + 2 * (k2[j] + k3[j]) + k4[j])
        kept[row] = x
    return kept


system = Lorenz96(SITES, FORCING, DT)
start = system.start("random", MEMBERS, 0)
runs = {
    "recov": lambda: sample(system, start, count=SNAPSHOTS // MEMBERS, stride=STRIDE)[0],
    "Numba": lambda: trajectory(start[:, 0], SNAPSHOTS),
}
np.testing.assert_allclose(*(run()[0] for run in runs.values()), atol=1e-9)  # also compiles both
rates = {name: SNAPSHOTS * STRIDE / min(timeit.repeat(run, number=1, repeat=3)) / 1e6 for name, run in runs.items()}
print(", ".join(f"{name} {rate:.1f}" for name, rate in rates.items()), "million steps a second")
print(f"Ratio: {rates['recov'] / rates['Numba']:.2f}")
