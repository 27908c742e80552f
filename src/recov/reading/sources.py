"""Read files or arrays into a record."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from recov.errors import InputError, naming
from recov.progress import UNWATCHED, Monitor
from recov.reading import variables
from recov.reading.axes import oriented
from recov.reading.formats import arrays_in
from recov.reading.loading import Part, load
from recov.reading.stored import Stored
from recov.reading.values import PACKING_STEP
from recov.record import Record


def read_record(
    sources: Any,
    *,
    variable: str | None = None,
    time_axis: str | int | None = None,
    site_axis: str | int | None = None,
    slice: str | None = None,
    burn_in: int = 0,
    monitor: Monitor = UNWATCHED,
) -> Record:
    """`sources` is a path, an array, a DataFrame, an xarray object, or a list of them as separate runs."""
    if burn_in < 0:
        raise InputError(f"--burn-in is a number of snapshots to drop, not {burn_in}.")
    listed = list(sources) if _is_list_of_runs(sources) else [sources]
    time, site = (None if axis is None else str(axis) for axis in (time_axis, site_axis))
    with ExitStack() as open_files:
        parts = []
        for number, source in enumerate(listed):
            name = str(source) if _is_path(source) else f"array {number}" if len(listed) > 1 else "The array"
            with naming(name):
                arrays = arrays_in(Path(source), open_files) if _is_path(source) else list(_in_memory(source))
                field = oriented(variables.sliced(variables.chosen(arrays, variable), slice), arrays, time, site)
                if burn_in >= field.shape[-2]:
                    raise InputError(f"--burn-in {burn_in} leaves none of its {field.shape[-2]:,} snapshots.")
                parts.append(Part(name, field.along(len(field.shape) - 2, np.s_[burn_in:])))
        first = listed[0]
        stem = Path(first).resolve().stem if _is_path(first) else getattr(first, "name", None)
        return load(label_for(str(stem or "")), parts, monitor)


def label_for(name: str) -> str:
    """A name that is safe as a folder, as a plot title and in a spreadsheet."""
    return re.sub(r"[^\w.-]+", "_", name).lstrip("_.-").rstrip("_")[:80] or "snapshots"


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_list_of_runs(sources: Any) -> bool:
    if not isinstance(sources, Sequence) or isinstance(sources, str) or not sources:
        return False
    return _is_path(sources[0]) or hasattr(sources[0], "data_vars") or np.ndim(sources[0]) >= 2


def _in_memory(source: Any) -> Iterator[Stored]:
    if hasattr(source, "dims"):  # xarray, whose values may still be on disk
        for name, array in source.data_vars.items() if hasattr(source, "data_vars") else [("", source)]:
            step = {PACKING_STEP: array.encoding["scale_factor"]} if "scale_factor" in array.encoding else {}
            yield Stored(str(name), array.variable, array.dims, array.attrs | step)
    elif hasattr(source, "columns"):
        from recov.reading.columns import fields_of

        yield from fields_of(source.reset_index(drop=True))
    elif np.ma.is_masked(source):
        yield Stored("", source.astype(np.result_type(source.dtype, np.float32)).filled(np.nan))
    else:
        try:
            yield Stored("", source if isinstance(source, np.memmap) else np.asarray(source))
        except ValueError:
            raise InputError("its rows differ in length. Pass runs as a list of (time, sites) arrays.") from None
