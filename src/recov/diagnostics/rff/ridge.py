"""Cross-validated ridge regression of a residual on the probes (Eq. 35), from Gram matrices.

A fold's training matrix is the total less its own, and the Cholesky factor for all the probes holds
that of every smaller count as its leading block. So one factorisation serves each fold and penalty.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from recov.diagnostics.rff.probes import ROWS_AT_ONCE, Backend, Probes

CACHE_BYTES = 5 * 2**30
"""Folds whose Gram matrices do not fit in this are formed twice."""

type Tiles = dict[tuple[int, int], Any]
"""The tiles on and below the diagonal of a symmetric or lower-triangular matrix."""


class Moments(NamedTuple):
    gram: Tiles
    cross: list[Any]
    """For each tile: (probes, components) sums of probe × residual."""


def out_of_fold_gain(
    probes: Probes,
    tiles: list[slice],
    norms: np.ndarray,
    residual: np.ndarray,
    *,
    counts: Sequence[int],
    penalties: Sequence[float],
    folds: int,
) -> np.ndarray:
    """(penalties, counts, components): the sum of squares that out-of-fold predictions remove."""
    xp = probes.backend.xp
    stretches = [range(a, b) for a, b in pairwise(len(residual) * i // folds for i in range(folds + 1))]
    total, kept = None, []
    for fold, rows in enumerate(stretches):
        own = _moments(probes, tiles, norms, residual, rows)
        total = _added(total, own)
        if (folds - fold) * sum(tile.nbytes for tile in own.gram.values()) <= CACHE_BYTES:
            kept.append(own)
    assert total is not None

    within = [xp.asarray([float(tile.stop <= count) for count in counts]) for tile in tiles]
    least = 1e-14 * len(residual) * len(norms)  # a smaller penalty is lost in round-off
    gain = np.zeros((len(penalties), len(counts) * residual.shape[1]))
    for rows in reversed(stretches):
        del own
        own = kept.pop() if kept else _moments(probes, tiles, norms, residual, rows)
        fits = [_fit(probes.backend, total, own, max(penalty, least), within) for penalty in penalties]
        weights = [xp.hstack(parts) for parts in zip(*fits, strict=True)]
        gain += np.asarray(_gain(xp, own, weights)).reshape(gain.shape)
    return gain.reshape(len(penalties), len(counts), -1)


def _moments(probes: Probes, tiles: list[slice], norms: np.ndarray, residual: np.ndarray, stretch: range) -> Moments:
    xp = probes.backend.xp
    sums = None
    for start in stretch[::ROWS_AT_ONCE]:
        rows = slice(start, min(start + ROWS_AT_ONCE, stretch.stop))
        psi = [probes.values(rows, tile) * xp.asarray(1 / norms[tile]) for tile in tiles]
        cross = [tile.T @ xp.asarray(residual[rows]) for tile in psi]
        if sums is None:
            sums = Moments({(i, j): 0 for i in range(len(psi)) for j in range(i + 1)}, [0] * len(psi))
        for i, j in sums.gram:
            sums.gram[i, j] += psi[i].T @ psi[j]
        sums.cross[:] = [a + b for a, b in zip(sums.cross, cross, strict=True)]
    assert sums is not None
    return sums


def _added(total: Moments | None, own: Moments) -> Moments:
    if total is None:
        return Moments({at: tile.copy() for at, tile in own.gram.items()}, own.cross)
    for at, tile in own.gram.items():
        total.gram[at] += tile
    return Moments(total.gram, [a + b for a, b in zip(total.cross, own.cross, strict=True)])


def _fit(backend: Backend, total: Moments, own: Moments, penalty: float, within: list[Any]) -> list[Any]:
    """For each tile, the (probes, counts·components) weights fitted on the other folds."""
    xp, solve = backend
    size = len(within)
    lower: Tiles = {}
    half: list[Any] = []
    for i in range(size):
        for j in range(i + 1):
            rest = total.gram[i, j] - own.gram[i, j]
            for m in range(j):
                rest -= lower[i, m] @ lower[j, m].T
            if j < i:
                lower[i, j] = solve(lower[j, j], rest.T, lower=True).T
            else:
                lower[i, i] = xp.linalg.cholesky(rest + penalty * xp.eye(len(rest)))
        right = total.cross[i] - own.cross[i] - sum(lower[i, m] @ half[m] for m in range(i))
        half.append(solve(lower[i, i], right, lower=True))

    weights: dict[int, Any] = {}
    for i in reversed(range(size)):
        right = (within[i][:, None] * half[i][:, None]).reshape(len(half[i]), -1)
        weights[i] = solve(lower[i, i].T, right - sum(lower[m, i].T @ weights[m] for m in weights), lower=False)
    return [weights[i] for i in range(size)]


def _gain(xp: Any, own: Moments, weights: list[Any]) -> Any:
    """|e|² − |e − Ψw|² on the held-out fold, for each column w."""
    repeats = weights[0].shape[1] // own.cross[0].shape[1]
    linear = sum((w * xp.tile(b, repeats)).sum(axis=0) for w, b in zip(weights, own.cross, strict=True))
    quadratic = sum(
        (1 if i == j else 2) * (weights[i] * (tile @ weights[j])).sum(axis=0) for (i, j), tile in own.gram.items()
    )
    return 2 * linear - quadratic
