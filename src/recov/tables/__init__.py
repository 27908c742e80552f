"""Scores and diagnostics as data frames. Every table starts with the columns `dataset` and `F`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd


class Dataset(NamedTuple):
    label: str
    forcing: float | None


def table(columns: str, rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """Rows that start with the two fields of a `Dataset`, under space-separated further `columns`."""
    return pd.DataFrame(list(rows), columns=["dataset", "F", *columns.split()]).astype({"F": float})
