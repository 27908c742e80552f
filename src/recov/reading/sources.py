"""Read files or arrays into `Snapshots`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from recov.errors import InputError, naming
from recov.options import option
from recov.reading import variables
from recov.reading.axes import oriented
from recov.reading.beside import alongside, chosen_target, with_times
from recov.reading.coordinates import role_of
from recov.reading.formats import arrays_in
from recov.reading.loading import Part, load
from recov.reading.stored import IS_SITE, Stored
from recov.reading.values import PACKING_STEP
from recov.runtime.progress import UNWATCHED, Monitor
from recov.snapshots import Snapshots


def read_snapshots(
    files: Any,
    *,
    variable: str | None = None,
    time_axis: str | None = None,
    site_axis: str | None = None,
    slice: str | None = None,
    burn_in: int = 0,
    given: Any = None,
    given_variable: str | None = None,
    label: str = "",
    monitor: Monitor = UNWATCHED,
) -> Snapshots:
    """`files` is a path, an array, a DataFrame, an xarray object, or a list of them as separate runs.

    The user's own target is in `given`, which takes the same, or else beside the snapshots as `given_variable`.
    """
    listed, targets = by_source(files, given)
    if targets and len(targets) != len(listed):
        raise InputError(
            f"{option('given')} needs one entry for each source of snapshots: {len(listed)}, not {len(targets)}."
        )
    with ExitStack() as open_files:
        parts = []
        for number, source in enumerate(listed):
            name = str(source) if _is_path(source) else f"array {number}" if len(listed) > 1 else "the array"
            target = targets[number] if targets else None
            if _is_path(target) and str(target) == name and given_variable:
                target = None
            with naming(name):
                arrays = _arrays(source, open_files)
                beside = chosen_target(arrays, given_variable) if given_variable and target is None else None
                field = variables.chosen(_without(beside, arrays) if beside else arrays, variable)
                field = oriented(variables.sliced(field, slice), arrays, time_axis, site_axis)
                if burn_in >= field.shape[-2]:
                    raise InputError(f"{option('burn_in')} {burn_in} leaves none of its {field.shape[-2]:,} snapshots.")
                part = Part(name, field.along(len(field.shape) - 2, np.s_[burn_in:]))
                if beside:
                    part = _with_target(part, arrays, with_times(beside, arrays), "the same source")
            if target is not None:
                home = str(target) if _is_path(target) else "a second array"
                with naming(home if _is_path(target) else "The target"):
                    own = _arrays(target, open_files)
                    part = _with_target(part, arrays, with_times(chosen_target(own, given_variable), own), home)
            parts.append(part)
        return load(label or label_for(listed[0]), parts, monitor)


def by_source(sources: Any, given: Any) -> tuple[list[Any], list[Any]]:
    """The snapshots and any target, each as a list with an entry for each source."""
    several = _is_list_of_runs(sources)
    if given is None or (isinstance(given, list) and not given):
        given = []
    elif not (_is_list_of_runs(given) or (isinstance(given, list | tuple) and several)):
        given = [given]
    return list(sources) if several else [sources], list(given)


def label_for(source: Any) -> str:
    """A name that is safe as a folder, as a plot title and in a spreadsheet."""
    name = Path(source).resolve().stem if _is_path(source) else getattr(source, "name", None)
    return re.sub(r"[^\w.-]+", "_", str(name or "")).lstrip("_.-").rstrip("_")[:80] or "snapshots"


def _with_target(part: Part, arrays: list[Stored], target: Stored, home: str) -> Part:
    note = f"The target is {target.name!r} in {home}." if target.name else f"The target is {home}."
    return Part(part.name, part.field.noting(note), alongside(target, with_times(part.field, arrays)))


def _without(target: Stored, arrays: list[Stored]) -> list[Stored]:
    """The arrays that may hold the snapshots."""
    if target.attrs.get(IS_SITE):
        raise InputError(f"its column {target.name!r} would be a site too. Number the sites' columns, as x1, x2, ….")
    if not (others := [array for array in arrays if array.source is not target.source]):
        raise InputError("it holds nothing but the target.")
    return others


def _arrays(source: Any, open_files: ExitStack) -> list[Stored]:
    return arrays_in(Path(source), open_files) if _is_path(source) else list(_in_memory(source))


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_list_of_runs(sources: Any) -> bool:
    if not isinstance(sources, Sequence) or isinstance(sources, str) or not sources:
        return False
    return _is_path(sources[0]) or isinstance(sources[0], Mapping) or np.ndim(sources[0]) >= 2


def _in_memory(source: Any) -> Iterator[Stored]:
    if hasattr(source, "dims"):  # xarray, whose values may still be on disk
        orders = {}
        for name, index in source.indexes.items():
            if role_of(str(name)) and index.is_unique and not index.is_monotonic_increasing:
                orders[name] = np.argsort(index.to_numpy(), kind="stable")
        source = source.isel(orders)
        fields = source.data_vars if hasattr(source, "data_vars") else {"": source}
        for name, array in {**fields, **{name: c for name, c in source.coords.items() if c.ndim == 1}}.items():
            step = {PACKING_STEP: array.encoding["scale_factor"]} if "scale_factor" in array.encoding else {}
            supplied = {axis: orders[dim] for axis, dim in enumerate(array.dims) if dim in orders}
            yield Stored(str(name), array.variable, array.dims, array.attrs | step, supplied=supplied)
    elif hasattr(source, "to_frame"):  # a pandas Series
        yield from _in_memory(source.to_frame("values"))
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
            array = source if isinstance(source, np.memmap) else np.asarray(source)
            yield Stored("", array.view(np.uint8) if array.dtype == bool else array)
        except ValueError:
            raise InputError("its rows differ in length. Pass runs as a list of (time, sites) arrays.") from None
