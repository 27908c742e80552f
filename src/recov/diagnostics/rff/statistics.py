"""Per-probe statistics and the multiplier bootstrap of their maximum (Eqs. 42–44)."""

from typing import NamedTuple

import numpy as np

from recov.diagnostics.rff.probes import Probes

ROWS_AT_ONCE = 4096


class TileStatistics(NamedTuple):
    second_moment: np.ndarray
    """(probes,): v̂."""
    covariance: np.ndarray
    """(components, probes): μ̂."""
    t: np.ndarray
    """(probes,): the largest |t| over the components."""
    null_maxima: np.ndarray
    """(draws,): the largest |t| over this tile in each bootstrap draw."""


def tile_statistics(
    probes: Probes, tile: slice, residual: np.ndarray, multipliers: np.ndarray, block_rows: int
) -> TileStatistics:
    """`multipliers` is (blocks, draws): each stretch of `block_rows` rows shares one."""
    xp = probes.backend.xp
    count, components = residual.shape
    width, draws = tile.stop - tile.start, multipliers.shape[1]
    squares = xp.zeros((1 + components, width), np.float64)
    sums = xp.zeros((components, width), np.float64)
    resampled = xp.zeros((draws, components * width), np.float32)

    step = max(1, ROWS_AT_ONCE // block_rows) * block_rows
    for start in range(0, count, step):
        rows = slice(start, start + step)
        psi, e = probes.values(rows, tile), xp.asarray(residual[rows], np.float32)
        squares += xp.hstack([xp.ones_like(e[:, :1]), e**2]).T @ psi**2
        if short := -len(e) % block_rows:
            psi, e = (xp.pad(array, ((0, short), (0, 0))) for array in (psi, e))
        by_block = e.reshape(-1, block_rows, components).mT @ psi.reshape(-1, block_rows, width)
        sums += by_block.sum(axis=0)
        xi = xp.asarray(multipliers[start // block_rows :][: len(by_block)])
        resampled += xi.T @ by_block.reshape(len(by_block), -1)

    block_sizes = np.minimum(block_rows, count - np.arange(0, count, block_rows)).astype(np.float32)
    mean = sums / count
    noise = xp.sqrt(xp.where(squares[1:] > 0, squares[1:], np.inf))
    centring = xp.asarray(block_sizes @ multipliers)[:, None, None] * mean.astype(np.float32)
    null = xp.abs(resampled.reshape(draws, components, width) - centring) / noise.astype(np.float32)
    parts = squares[0] / count, mean, (xp.abs(sums) / noise).max(axis=0), null.max(axis=(1, 2))
    return TileStatistics(*map(np.asarray, parts))
