"""Read files or arrays into `Snapshots`."""

import math
import re
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from recov.errors import InputError, naming
from recov.options import option
from recov.reading import edges, loading, opening, values
from recov.reading.axes import ASKED, FILES, Axis, grid_of, require_size
from recov.reading.formats import is_path
from recov.reading.joining import Part, Run, after, runs_of
from recov.reading.masks import require_no_mask
from recov.reading.names import SITE
from recov.reading.opening import Opened, listed
from recov.reading.stored import PLACE
from recov.reading.vetoes import require_no_contradiction
from recov.runtime.progress import UNWATCHED, Monitor
from recov.snapshots import FIELD, GIVEN, Clock, Measures, Position, Provenance, Snapshots

SAMPLED_LINES, SAMPLED_VALUES = 2**11, 2**16


def read_snapshots(
    files: Any, *, given: Any = None, label: str = "", monitor: Monitor = UNWATCHED, **options: Any
) -> Snapshots:
    """`files` is a path, an array, a table or a labelled array, or a list of them. `given` takes the same.

    The `options` are those of `settings.data.Reading`, and with `by`, the number of a `position`.
    """
    label = label or label_for(by_source(files, given)[0][0])
    with _opening(files, given, options) as sources:
        opened = list(sources)
        largest = max(opened, key=lambda found: math.prod(found.part.field.shape))
        sites, variables = [axis for axis in largest.axes if axis.role == SITE], largest.variables
        with naming(largest.part.name):
            require_no_contradiction(largest.part.field, largest.axes)
            if len(sites) > 1:
                require_size(largest.part.field.shape[2:], len(variables))
        parts = [found.part for found in opened]
        _require_one_quantity(opened)
        runs, year, notes = runs_of(parts, by_files=FILES in listed(options, "time_axis"))
        burn_in, position = options.get("burn_in", 0), None
        if burn_in >= (shortest := min(sum(part.length for part in run) for run in runs)):
            raise InputError(f"{option('burn_in')} {burn_in} leaves none of the {shortest:,} snapshots of a run.")
        _require_one_grid([part for run in runs if len(run) > 1 for part in run])
        if opened[0].positions:
            position = opened[0].positions[options.get("position") or 0]
            notes.append(f"This is for {position.axis} = {position.value}, of {len(opened[0].positions)} positions.")

        names, fault = [part.name for part in parts], ""
        measures = Measures([1.0] * len(variables), [1.0] * len(largest.targets) or [1.0], largest.targets or [GIVEN])
        try:
            runs, levels = zip(*(_trimmed(after(run, burn_in), sites) for run in runs), strict=True)
            _require_one_grid([run[0] for run in runs])
            loaded = loading.load(runs, monitor)
            measures = _in_own_units(loaded.variables, measures, np.array(levels).max(axis=0))
        except InputError as error:
            if position is None:
                raise
            loaded, fault = loading.Loaded({}, np.empty(0), [], 1, 0, (0, 0), []), f"not read: {error}"
        with naming(largest.part.name):
            grid = grid_of(runs[0][0].field, sites, len(variables))

    notes = [*(note for run in runs for part in run for note in part.field.notes), *notes, *loaded.notes]
    if grid.lengths and len(set(grid.lengths)) > 1:
        ratios = " : ".join(f"{side / min(grid.lengths):.4g}" for side in grid.lengths)
        notes.append(f"By their coordinates, the sides' lengths are as {ratios}.")
    return Snapshots(
        label,
        grid,
        loaded.variables,
        loaded.lengths,
        loaded.stride,
        max(measures.round_offs, default=0),
        Provenance(names, loaded.snapshots, *loaded.moments, list(dict.fromkeys(notes)), variables),
        clock=Clock(loaded.times, year, options.get("cycle", "auto"), options.get("trend", "auto")),
        independent=options.get("independent", False),
        measures=measures,
        axes=tuple(axis.name for axis in sites),
        position=position,
        fault=fault,
    )


def positions_in(files: Any, *, given: Any = None, **options: Any) -> list[Position]:
    """Those along the axis `by`. No snapshot is read."""
    with _opening(files, given, options) as sources:
        return next(sources).positions


@contextmanager
def _opening(files: Any, given: Any, options: Mapping[str, Any]) -> Iterator[Iterator[Opened]]:
    sources, targets = by_source(files, given)
    if targets and len(targets) != len(sources):
        raise InputError(
            f"{option('given')} needs one entry for each source of snapshots: {len(sources)}, not {len(targets)}."
        )

    def each() -> Iterator[Opened]:
        several, count = len(sources) > 1, 0
        for number, source in enumerate(sources):
            name = str(source) if is_path(source) else f"array {number}" if several else "the array"
            with naming(name):
                target = targets[number] if targets else None
                found = opening.opened(name, source, target, options, open_files, one_of_several=several)
            if found:
                count += 1
                yield found
        if not count:
            raise InputError(f"{option('slice')} or {option('select')} leaves nothing, or the data is empty.")

    with ExitStack() as open_files, warnings.catch_warnings(action="ignore", category=xarray.SerializationWarning):
        yield each()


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


def _trimmed(run: Run, sites: Sequence[Axis]) -> tuple[Run, list[float]]:
    """Without repeated sites, and with each variable's level of round-off."""
    samples = [loading.sample(run, number) for number in range(len(run[0].variables))]
    with naming(run[0].name):
        require_no_mask(run[0], samples, sites)
        for number, axis in enumerate(sites, 1):
            lines = [np.moveaxis(own.real, number, -1).reshape(-1, own.shape[number]) for own in samples]
            lines = [own[:: len(own) // SAMPLED_LINES | 1] if len(sites) > 1 else own for own in lines]
            if axis.bounded:
                for own in lines:
                    edges.require_no_ghost_cells(own, axis.name)
                continue
            if count := max(map(edges.repeated_sites, lines)):
                kept = np.s_[count // 2 : count // 2 - count]
                what = "The last site repeats the first, as a periodic endpoint does, and was left out."
                what = (
                    what if count == 1 else f"{count} outer sites repeat others, as ghost cells do, and were left out."
                )
                run = [part._replace(field=part.field.noting(what)).along(number + 1, kept) for part in run]
                lines = [own[:, kept] for own in lines]
            for own in lines:
                edges.require_only_sites(own, run[0].field, number + 1, axis.name, confirmed=axis.why == ASKED)
        require_size(run[0].field.shape[2:])
    parts, few = run[:: math.ceil(len(run) / 8)], [own.ravel()[:: own.size // SAMPLED_VALUES | 1] for own in samples]
    return run, [max(values.round_off(own, part.variables[i].source) for part in parts) for i, own in enumerate(few)]


def _in_own_units(variables: Mapping[str, np.ndarray], measures: Measures, round_offs: np.ndarray) -> Measures:
    """Divide each of several variables by its spread in the first snapshots, or if it has none, its size."""
    units = {FIELD: measures.units, GIVEN: measures.given_units}
    for name, own in variables.items():
        if len(units[name]) > 1:
            early = own[: math.ceil(len(own) / 2) : math.ceil(own.size / SAMPLED_VALUES / 32)]
            spreads, sizes = (
                by.reshape(own.shape[1], -1).mean(axis=1) for by in ((early - early[0]).std(axis=0), np.abs(early[0]))
            )
            units[name] = np.select([spreads > 1e-13 * sizes, sizes > 0], [spreads, sizes], 1).tolist()
            own /= np.reshape(units[name], (-1, *[1] * (own.ndim - 2)))
    return Measures(units[FIELD], units[GIVEN], measures.given_names, (round_offs / np.square(units[FIELD])).tolist())


def _require_one_quantity(sources: Sequence[Opened]) -> None:
    """Sources are pooled or joined only if what they say of themselves agrees."""
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for part, _, variables, targets, positions in sources:
        name, field = part.name, part.field
        units = [str(view.source.attrs.get("units", "")) for view in part.variables]
        named = field.coordinate(-1).name in field.source.dims
        facts = {
            "units": ", ".join(units) if any(units) else None,
            "place": field.source.attrs.get(PLACE),
            "variable": re.sub(r"[\d_]", "", field.name.lower()) if named else None,
            "number of variables": f"{len(variables)}, with {len(targets)} targets",
            "layers": "".join(re.findall(r"\[.*?\]", " ".join(variables))) if len(variables) > 1 else None,
            "positions": ", ".join(str(one.value) for one in positions),
        }
        for number, sites in enumerate(map(field.coordinate, range(2, len(field.shape)))):
            if sites.role and sites.values is not None and sites.values.dtype.kind in "fiu":
                step, along = np.median(np.diff(sites.values.astype(float))), f" along axis {number} of space"
                facts[f"order of sites{along}"] = f"{sites.name} {'rising' if step > 0 else 'falling'}"
                facts[f"spacing{along}"] = f"{abs(step):.3g}" if len(field.shape) > 3 else None
        for fact, value in facts.items():
            if value:
                said[fact].setdefault(str(value), name)
    for fact, own in said.items():
        if len(own) > 1:
            shown = ", and ".join(f"{name} has {textwrap.shorten(value, 80)}" for value, name in list(own.items())[:2])
            raise InputError(f"The sources differ in their {fact}: {shown}. Make them agree, or map them apart.")


def _require_one_grid(parts: Sequence[Part]) -> None:
    if len(names := {part.field.shape[2:]: part.name for part in parts}) > 1:
        sizes = ", ".join(f"{name} has {' × '.join(map(str, shape))}" for shape, name in names.items())
        raise InputError(f"The sources differ in their number of sites: {sizes}.")


def _is_list_of_sources(sources: Any) -> bool:
    """A list of bare vectors is the rows of one array."""
    if not isinstance(sources, Sequence) or isinstance(sources, str) or not sources:
        return False
    return is_path(sources[0]) or isinstance(sources[0], Mapping | xarray.DataArray) or np.ndim(sources[0]) >= 2
