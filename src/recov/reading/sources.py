"""Read files or arrays into a record."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from recov.errors import InputError, naming
from recov.progress import UNWATCHED, Monitor
from recov.reading import variables
from recov.reading.axes import oriented
from recov.reading.coordinates import role_of
from recov.reading.formats import arrays_in
from recov.reading.loading import Part, load
from recov.reading.stored import Stored
from recov.reading.values import PACKING_STEP
from recov.record import Record


def read_record(
    sources: Any,
    *,
    variable: str | None = None,
    time_axis: str | None = None,
    site_axis: str | None = None,
    slice: str | None = None,
    burn_in: int = 0,
    monitor: Monitor = UNWATCHED,
) -> Record:
    """`sources` is a path, an array, a DataFrame, an xarray object, or a list of them as separate runs."""
    listed = list(sources) if _is_list_of_runs(sources) else [sources]
    with ExitStack() as open_files:
        parts = []
        for number, source in enumerate(listed):
            name = str(source) if _is_path(source) else f"array {number}" if len(listed) > 1 else "The array"
            with naming(name):
                arrays = arrays_in(Path(source), open_files) if _is_path(source) else list(_in_memory(source))
                field = oriented(
                    variables.sliced(variables.chosen(arrays, variable), slice), arrays, time_axis, site_axis
                )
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
    return _is_path(sources[0]) or isinstance(sources[0], Mapping) or np.ndim(sources[0]) >= 2


def _in_memory(source: Any) -> Iterator[Stored]:
    if hasattr(source, "dims"):  # xarray, whose values may still be on disk
        for name, index in source.indexes.items():
            if role_of(str(name)) and index.is_unique and not index.is_monotonic_increasing:
                source = source.sortby(name)
        fields = source.data_vars if hasattr(source, "data_vars") else {"": source}
        for name, array in {**fields, **{name: c for name, c in source.coords.items() if c.ndim == 1}}.items():
            step = {PACKING_STEP: array.encoding["scale_factor"]} if "scale_factor" in array.encoding else {}
            yield Stored(str(name), array.variable, array.dims, array.attrs | step)
    elif hasattr(source, "columns"):
        from recov.reading.columns import fields_of

        labels = [name or f"Unnamed: {level}" for level, name in enumerate(source.index.names)]
        yield from fields_of(source.reset_index(names=labels, allow_duplicates=True))
    elif isinstance(source, Mapping):  # what numpy.load and scipy.io.loadmat return
        yield from (Stored(str(name), array) for name, array in source.items() if hasattr(array, "dtype"))
    elif np.ma.is_masked(source):
        yield Stored("", source.astype(np.result_type(source.dtype, np.float32)).filled(np.nan))
    else:
        try:
            yield Stored("", source if isinstance(source, np.memmap) else np.asarray(source))
        except ValueError:
            raise InputError("its rows differ in length. Pass runs as a list of (time, sites) arrays.") from None
