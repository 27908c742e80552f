"""The spectrum and the one-point density in each third of the runs (Figure 1)."""

import numpy as np

from recov import fourier
from recov.blocks import Runs, read_rows

BINS = 120
DEVIATIONS = 6


def by_thirds(runs: Runs) -> dict[str, np.ndarray]:
    """`power` (3, modes) is the mean of |x̂_k|² (NaN for round-off), and `density` (3, bins) lies between `edges`."""
    members, length, sites = runs.shape
    sample = next(read_rows(runs, range(members * length)))
    edges = sample.mean() + DEVIATIONS * sample.std() * np.linspace(-1, 1, BINS + 1)
    squares, counts, rows = np.zeros((3, sites)), np.zeros((3, BINS)), np.zeros((3, 1))
    for piece in read_rows(runs, range(members * length)):
        thirds = (int(rows.sum()) + np.arange(len(piece))) % length * 3 // length
        for third in range(3):
            part = piece[thirds == third]
            squares[third] += np.sum(fourier.coefficients(part) ** 2, axis=0)
            counts[third] += np.histogram(part, BINS, (edges[0], edges[-1]))[0]
            rows[third] += len(part)
    density = counts / (rows * sites * np.diff(edges))
    power = fourier.sum_by_mode(squares / rows)
    return {
        "power": np.where(power > fourier.ROUND_OFF**2 * power.max(), power, np.nan),
        "density": density,
        "edges": edges,
    }
