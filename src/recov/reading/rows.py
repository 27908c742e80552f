"""The order of a table's rows."""

import warnings

import numpy as np
import pandas as pd

ROWS_COMPARED = 20_000


def better_order(table: pd.DataFrame, values: np.ndarray, run: int | None, keys: list[int]) -> np.ndarray | None:
    """An order by one of `keys`, within runs, in which successive rows are clearly more alike than as saved.

    Rows out of order would put a snapshot's neighbours on both sides of the split.
    """

    def roughness(order: np.ndarray) -> float:
        return float(np.nansum(np.diff(values[order[:ROWS_COMPARED]], axis=0) ** 2))

    within = [] if run is None else [run]
    choices = [by for by in (within, *([*within, key] for key in keys)) if by]
    orders = [pd.DataFrame({i: sortable(table[i]) for i in by}).sort_values(by, kind="stable").index for by in choices]
    best = min((order.to_numpy() for order in orders), key=roughness, default=None)
    return best if best is not None and roughness(best) < 0.9 * roughness(np.arange(len(values))) else None


def sortable(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_string_dtype(column):
        return column
    with warnings.catch_warnings(action="ignore"):  # that it is guessing the format
        dates = pd.to_datetime(column, errors="coerce", utc=True)
    return dates if dates.notna().all() else column


def as_times(labels: pd.Series | pd.Index) -> np.ndarray:
    """Numbers, dates or text, as an array that compares with a file's time vector."""
    times = sortable(pd.Series(labels))
    return times.dt.tz_convert(None).to_numpy() if isinstance(times.dtype, pd.DatetimeTZDtype) else times.to_numpy()
