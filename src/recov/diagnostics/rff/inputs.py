"""Check and standardise what a user hands to the residual check."""

import numpy as np
from numpy.typing import ArrayLike

from recov.errors import InputError, TooFewRowsError
from recov.sampling import autocorrelation

FEWEST_ROWS = 50
FEWEST_BLOCKS = 20
MOST_BLOCKS = 1000
"""Longer blocks are as valid as shorter ones, and the bootstrap's cost grows with their number."""


def as_columns(name: str, values: ArrayLike, rows: int | None = None) -> np.ndarray:
    """(n,) or (n, c) values -> finite (n, c) float64. A complex column becomes two."""
    try:
        masked: np.ma.MaskedArray = np.ma.asarray(values)
        array = np.ma.filled(masked.astype(complex if np.iscomplexobj(masked) else float, order="C"), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"{name} must have shape (rows,) or (rows, columns), not {array.shape}.")
    if rows is not None and len(array) != rows:
        raise InputError(f"observed has {rows:,} rows and {name} has {len(array):,}; the lengths must match.")
    if len(array) < FEWEST_ROWS:
        raise TooFewRowsError(f"Too few rows: {name} has {len(array)} and the check needs {FEWEST_ROWS}.")
    columns = array.reshape(len(array), -1)
    if len(bad := np.argwhere(~np.isfinite(columns))):
        raise InputError(
            f"{name} has {len(bad):,} NaN, masked or infinite values, the first in row {bad[0, 0]}, column {bad[0, 1]}."
        )
    return columns.view(float)


def standardised(observed: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance. Constant columns say nothing and are dropped."""
    extent = np.ptp(observed, axis=0)
    if not extent.any():
        raise InputError("Every column of observed is constant, so there is nothing to depend on.")
    varying = (observed - observed[0])[:, extent > 0] / extent[extent > 0]
    return (varying - varying.mean(axis=0)) / varying.std(axis=0)


def unit_columns(residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns scaled to ±1, so that no choice of units overflows float32, and the weights that turn
    a sum of squares in each of them into a share of the whole residual's.
    """
    size = np.abs(residual).max(axis=0)
    scaled = residual / np.where(size > 0, size, 1)
    units = (size / (size.max() or 1)) ** 2
    return scaled, units / (np.sum(scaled**2, axis=0) @ units or 1)


def rows_in_block(residual: np.ndarray, asked: int | str) -> int:
    """How many consecutive rows share a bootstrap multiplier."""
    count = len(residual)
    if isinstance(asked, str):
        rows = max(autocorrelation.rows_apart(autocorrelation.times(residual[None]).max()), count // MOST_BLOCKS)
    else:
        rows = asked
    if count // rows < FEWEST_BLOCKS:
        raise TooFewRowsError(
            f"Too few independent rows: {count:,} rows make {count // rows} stretches of {rows:,}, and the "
            f"check needs {FEWEST_BLOCKS}. If the rows are independent draws that were sorted, pass block_rows=1."
        )
    return rows
