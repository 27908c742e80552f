"""Read files or arrays into `Snapshots`."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from recov.errors import InputError, naming
from recov.grid import Grid
from recov.options import option, option_set
from recov.reading import choosing, edges, loading, values
from recov.reading.axes import ASKED, BY, FILES, ROLE_OF_OPTION, Axis, axes_of, oriented, require_size
from recov.reading.beside import alongside, chosen_target, without_target
from recov.reading.columns import STEM
from recov.reading.formats import arrays_in, is_path
from recov.reading.joining import Part, Run, after, runs_of
from recov.reading.names import SITE, VARIABLE
from recov.reading.stored import PLACE
from recov.reading.vetoes import require_no_contradiction
from recov.runtime.progress import UNWATCHED, Monitor
from recov.snapshots import Clock, Provenance, Snapshots


def read_snapshots(
    files: Any, *, given: Any = None, label: str = "", monitor: Monitor = UNWATCHED, to_map: bool = True, **options: Any
) -> Snapshots:
    """`files` is a path, an array, a table or a labelled array, or a list of them. `given` takes the same.

    The `options` are those of `settings.data.Reading`. Unless it is `to_map`, the field need not be one ring.
    """
    listed, targets = by_source(files, given)
    if targets and len(targets) != len(listed):
        raise InputError(
            f"{option('given')} needs one entry for each source of snapshots: {len(listed)}, not {len(targets)}."
        )
    with ExitStack() as open_files, warnings.catch_warnings(action="ignore", category=xarray.SerializationWarning):
        opened = []
        for number, source in enumerate(listed):
            name = str(source) if is_path(source) else f"array {number}" if len(listed) > 1 else "the array"
            with naming(name):
                found = _opened(
                    name, source, targets[number] if targets else None, len(listed) > 1, options, open_files
                )
            opened += [found] if found else []
        if not opened:
            raise InputError(f"{option('slice')} or {option('select')} leaves nothing, or the data is empty.")
        largest, axes, variables = max(opened, key=lambda found: math.prod(found[0].field.shape))
        with naming(largest.name):
            require_no_contradiction(largest.field, axes)
            if to_map:
                _require_one_ring(axes, variables)
        parts = [part for part, *_ in opened]
        _require_one_quantity(parts)
        runs, year, notes = runs_of(parts, by_files=FILES in _listed(options, "time_axis"))
        burn_in, sites = options.get("burn_in", 0), [axis for axis in axes if axis.role == SITE]
        if burn_in >= (shortest := min(sum(part.length for part in run) for run in runs)):
            raise InputError(f"{option('burn_in')} {burn_in} leaves none of the {shortest:,} snapshots of a run.")
        _require_one_grid([part for run in runs if len(run) > 1 for part in run])
        runs, levels = zip(*(_trimmed(after(run, burn_in), sites) for run in runs), strict=True)
        _require_one_grid([run[0] for run in runs])
        loaded = loading.load(runs, monitor)

    notes = [*(note for run in runs for part in run for note in part.field.notes), *notes, *loaded.notes]
    names, grid = [part.name for part in parts], Grid(runs[0][0].field.shape[2:])
    provenance = Provenance(names, loaded.snapshots, *loaded.moments, list(dict.fromkeys(notes)), variables)
    clock = Clock(loaded.times, year, options.get("cycle", "auto"), options.get("trend", "auto"))
    return Snapshots(
        label or label_for(listed[0]),
        grid,
        loaded.variables,
        loaded.lengths,
        loaded.stride,
        max(levels),
        provenance,
        clock=clock,
        bounded=tuple(index for index, axis in enumerate(sites) if axis.bounded),
        independent=options.get("independent", False),
    )


def by_source(sources: Any, given: Any) -> tuple[list[Any], list[Any]]:
    """The snapshots and any target, each as a list with an entry for each source."""
    several = _is_list_of_sources(sources)
    if given is None or (isinstance(given, list) and not given):
        given = []
    elif not (_is_list_of_sources(given) or (isinstance(given, list | tuple) and several)):
        given = [given]
    return list(sources) if several else [sources], list(given)


def label_for(source: Any) -> str:
    """A name that is safe as a folder, as a plot title and in a spreadsheet."""
    name = Path(source).resolve().stem if is_path(source) else getattr(source, "name", None)
    return re.sub(r"[^\w.-]+", "_", str(name or "")).lstrip("_.-").rstrip("_")[:80] or "snapshots"


def _opened(
    name: str, source: Any, target: Any, one_of_several: bool, options: Mapping[str, Any], open_files: ExitStack
) -> tuple[Part, list[Axis], list[str]] | None:
    """A source as a part, with its axes and the names of its variables. None if nothing of it is selected."""
    arrays, given, given_variable = arrays_in(source, open_files), None, options.get("given_variable")
    if given_variable and (target is None or (is_path(target) and str(target) == name)):
        given, home = chosen_target(arrays, given_variable), "the same source"
        arrays = without_target(arrays, given)
    elif target is not None:
        home = str(target) if is_path(target) else "a second array"
        with naming(home if is_path(target) else "The target"):
            given = chosen_target(arrays_in(target, open_files), given_variable)

    whole, *others = (choosing.chosen(arrays, variable) for variable in _listed(options, "variable") or [None])
    if any(sorted(other.shape) != sorted(whole.shape) or other.name == whole.name for other in others):
        shapes = ", ".join(f"{one.name!r} is {one.shape}" for one in (whole, *others))
        raise InputError(f"{option('variable')} must name different variables on one grid, but {shapes}.")
    array = choosing.sliced(whole, options.get("slice"))
    for selection in _listed(options, "select"):
        array = choosing.selected(array, selection)
    if 0 in array.shape:
        return None
    array = array.noting(f"The variable is {whole.name!r}.") if whole.name else array
    array = array.noting(f"These figures are for it alone, of {1 + len(others)} variables.") if others else array
    array = edges.of_table(array)
    axes = axes_of(array, {key: _listed(options, key) for key in ROLE_OF_OPTION}, one_of_several=one_of_several)
    field = oriented(array, axes)
    if len(field.shape) == 3 and field.shape[0] > 1:
        field = edges.without_counters(field, 2, 1)

    unnamed = whole.source.attrs.get(STEM) or (isinstance(source, xarray.DataArray) and source.name) or "field"
    variables = [str(one.name or unnamed) for one in (whole, *others)]
    for axis in (axis for axis in axes if axis.role == VARIABLE):
        labels = array.coordinate(axis.number).values
        labels = array.indices(axis.number) if labels is None else labels
        variables = [f"{variable}[{label}]" for variable in variables for label in labels]
    if given is None:
        return Part(name, field), axes, variables
    note = f"The target is {given.name!r} in {home}." if given.name else f"The target is {home}."
    return Part(name, field.noting(note), alongside(given, whole, field)), axes, variables


def _trimmed(run: Run, sites: Sequence[Axis]) -> tuple[Run, float]:
    """Without repeated sites, and with its level of round-off."""
    sample = loading.sample(run)
    with naming(run[0].name):
        for number, axis in ((number, axis) for number, axis in enumerate(sites, 1) if not axis.bounded):
            lines = np.moveaxis(sample.real, number, -1).reshape(-1, sample.shape[number])
            if count := edges.repeated_sites(lines):
                kept = np.s_[count // 2 : count // 2 - count]
                what = "The last site repeats the first, as a periodic endpoint does, and was left out."
                what = (
                    what if count == 1 else f"{count} outer sites repeat others, as ghost cells do, and were left out."
                )
                run = [part._replace(field=part.field.noting(what)).along(number + 1, kept) for part in run]
                lines = lines[:, kept]
            edges.require_only_sites(lines, run[0].field, number + 1, axis.name, confirmed=axis.why == ASKED)
        require_size(run[0].field.shape[2:])
    return run, max(values.round_off(sample, part.field.source) for part in run[:: math.ceil(len(run) / 8)])


def _require_one_quantity(parts: Sequence[Part]) -> None:
    """Sources are pooled or joined only if what they say of themselves agrees."""
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for name, field, *_ in parts:
        sites, attrs = field.coordinate(-1), field.source.attrs
        facts = {"units": attrs.get("units"), "place": attrs.get(PLACE)}
        facts["variable"] = re.sub(r"[\d_]", "", field.name.lower()) if sites.name in field.source.dims else None
        if sites.role == SITE and sites.values is not None and sites.values.dtype.kind in "fiu":
            facts["order of sites"] = (
                f"{sites.name} rising"
                if np.median(np.diff(sites.values.astype(float))) > 0
                else f"{sites.name} falling"
            )
        for fact, value in facts.items():
            if value:
                said[fact].setdefault(str(value), name)
    for fact, sources in said.items():
        if len(sources) > 1:
            shown = ", and ".join(f"{name} has {value}" for value, name in list(sources.items())[:2])
            raise InputError(f"The sources differ in their {fact}: {shown}. Make them agree, or map them apart.")


def _require_one_grid(parts: Sequence[Part]) -> None:
    if len(names := {part.field.shape[2:]: part.name for part in parts}) > 1:
        sizes = ", ".join(f"{name} has {' × '.join(map(str, shape))}" for shape, name in names.items())
        raise InputError(f"The sources differ in their number of sites: {sizes}.")


def _require_one_ring(axes: Sequence[Axis], variables: Sequence[str]) -> None:
    sites = [axis for axis in axes if axis.role == SITE]
    if bounded := [axis.name for axis in sites if axis.bounded]:
        raise InputError(
            f"its axis {bounded[0]} is bounded. recov can inspect such a field, but maps only periodic ones."
        )
    if extra := [*(axis for axis in axes if axis.role in (VARIABLE, BY)), *sites[:-1]]:
        one = option_set("select", *(f"{axis.name}=VALUE" for axis in extra))
        raise InputError(f"recov can inspect this field, but maps only one ring at a time. Take one with {one}.")
    if len(variables) > 1:
        raise InputError(
            f"recov can inspect several variables, but maps one at a time. Give {option('variable')} once."
        )


def _listed(options: Mapping[str, Any], key: str) -> list[Any]:
    value = options.get(key)
    return [] if value is None else [value] if isinstance(value, str) else list(value)


def _is_list_of_sources(sources: Any) -> bool:
    """A list of bare vectors is the rows of one array."""
    if not isinstance(sources, Sequence) or isinstance(sources, str) or not sources:
        return False
    return is_path(sources[0]) or isinstance(sources[0], Mapping | xarray.DataArray) or np.ndim(sources[0]) >= 2
