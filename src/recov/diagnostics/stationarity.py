"""The spectrum and the one-point density in each third of the runs (Figure 1)."""

import numpy as np

from recov.snapshots import Snapshots

BINS = 120
DEVIATIONS = 6


def by_thirds(snapshots: Snapshots) -> dict[str, np.ndarray]:
    """`power` (3, modes) is the mean of |x̂_k|² (NaN for round-off), and `density` (3, bins) lies between `edges`.

    Of several variables, it takes the first.
    """
    grid, provenance, unit = snapshots.grid.with_variables(1), snapshots.provenance, snapshots.measures.units[0]
    round_off = snapshots.round_off * unit**2
    if max(snapshots.lengths, default=0) < 3 or provenance.std**2 <= round_off:
        return {}
    edges = provenance.mean + DEVIATIONS * provenance.std * np.linspace(-1, 1, BINS + 1)
    squares, counts, rows = np.zeros((3, grid.size)), np.zeros((3, BINS)), np.zeros((3, 1))
    for run in snapshots.runs:
        for third in range(3):
            for values in snapshots.pieces(run[len(run) * third // 3 : len(run) * (third + 1) // 3]):
                piece = unit * values.reshape(len(values), -1, *grid.shape)[:, 0]
                squares[third] += np.sum(grid.columns(piece) ** 2, axis=0)
                counts[third] += np.histogram(piece, BINS, (edges[0], edges[-1]))[0]
                rows[third] += len(piece)
    power = np.array([grid.sum_by_shell(mean) for mean in squares / rows])
    return {
        "power": np.where(power > 2 * round_off, power, np.nan),
        "density": counts / (rows * grid.size * np.diff(edges)),
        "edges": edges,
    }
