"""Open one source: find its variables and any target, and turn each into a (run, time, *space) view."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import xarray

from recov.errors import InputError, naming
from recov.options import option, option_set
from recov.reading import choosing, edges, values
from recov.reading.axes import ASKED, BY, ROLE_OF_OPTION, Axis, axes_of, oriented
from recov.reading.beside import alongside, chosen_target, without_target
from recov.reading.columns import STEM
from recov.reading.formats import arrays_in, is_path
from recov.reading.joining import Part
from recov.reading.names import RUN, SITE, TIME, VARIABLE
from recov.reading.stored import Stored
from recov.snapshots import GIVEN, MOST_VARIABLES, Position


class Opened(NamedTuple):
    part: Part
    axes: list[Axis]
    variables: list[str]
    targets: list[str]
    """The names of the part's views."""
    positions: list[Position]
    """All of them, if a map is wanted at each."""


def opened(
    name: str, source: Any, target: Any, options: Mapping[str, Any], open_files: ExitStack, *, one_of_several: bool
) -> Opened | None:
    """At the `position` among the options, or else the first. None if nothing of the source is selected."""
    arrays, given, home = _with_targets(name, source, target, listed(options, "given_variable"), open_files)
    whole, *others = (choosing.chosen(arrays, variable) for variable in listed(options, "variable") or [None])
    if any(sorted(other.shape) != sorted(whole.shape) or other.name == whole.name for other in others):
        shapes = ", ".join(f"{one.name!r} is {one.shape}" for one in (whole, *others))
        raise InputError(f"{option('variable')} must name different variables on one grid, but {shapes}.")
    array = choosing.sliced(whole, options.get("slice"))
    for selection in listed(options, "select"):
        array = choosing.selected(array, selection)
    if 0 in array.shape:
        return None
    array = edges.of_table(array.noting(f"The variable is {whole.name!r}.") if whole.name and not others else array)
    axes = axes_of(array, {key: listed(options, key) for key in ROLE_OF_OPTION}, one_of_several=one_of_several)

    positions, along, optional = [], {axis.role: axis for axis in axes}, None
    if by := along.get(BY):
        complete = _complete(array, axes, by) if options.get("position") is None else repeat(True)
        labels, optional = _labels(array, by), array.axes[by.number]
        positions = [Position(by.name, i, *own) for i, own in enumerate(zip(labels, complete, strict=False))]
        if (at := options.get("position") or 0) >= len(positions):
            raise InputError(f"its axis {by.name} is shorter than that of the first source.")
        array = array.along(by.number, np.s_[at : at + 1])
    layers = {"": oriented(array, axes)}
    if axis := along.get(VARIABLE):
        optional, labels = array.axes[axis.number], _labels(array, axis)
        _require_few(len(labels) * (1 + len(others)))
        labels = labels if len(set(labels)) == len(labels) else list(array.indices(axis.number))
        layers = {
            f"[{own}]": oriented(array.along(axis.number, np.s_[i : i + 1]), axes) for i, own in enumerate(labels)
        }
    elif len((field := layers[""]).shape) == 3 and field.shape[0] > 1:
        layers[""] = edges.without_counters(field, 2, 1)

    first = whole.name or whole.source.attrs.get(STEM) or (isinstance(source, xarray.DataArray) and source.name)
    variables = {f"{first or 'field'}{label}": layer for label, layer in layers.items()}
    for other in others:
        variables |= _beside(other, other.name, whole, layers, optional)
    targets: dict[str, Stored] = {}
    for one in given:
        targets |= _beside(one, one.name or GIVEN, whole, layers, optional)
    sites = [axis for axis in axes if axis.role == SITE]
    variables, targets = _in_parts(variables, sites), _in_parts(targets, [])
    _require_few(max(len(variables), len(targets)))

    field, *rest = variables.values()
    for one in given:
        field = field.noting(f"The target is {one.name!r} in {home}." if one.name else f"The target is {home}.")
    return Opened(Part(name, field, tuple(rest), tuple(targets.values())), axes, [*variables], [*targets], positions)


def listed(options: Mapping[str, Any], key: str) -> list[Any]:
    value = options.get(key)
    return [] if value is None else [value] if isinstance(value, str) else list(value)


def _with_targets(
    name: str, source: Any, target: Any, variables: list[str], open_files: ExitStack
) -> tuple[Sequence[Stored], list[Stored], str]:
    """The arrays that may hold the snapshots, the user's own targets, and where those are."""
    arrays = arrays_in(source, open_files)
    if variables and (target is None or (is_path(target) and str(target) == name)):
        given = [chosen_target(arrays, variable) for variable in variables]
        for one in given:
            arrays = without_target(arrays, one)
        return arrays, given, "the same source"
    if target is None:
        return arrays, [], ""
    with naming(str(target) if is_path(target) else "The target"):
        beside = arrays_in(target, open_files)
        given = [chosen_target(beside, variable) for variable in variables or [None]]  # type: ignore[list-item]
    return arrays, given, str(target) if is_path(target) else "a second array"


def _beside(
    array: Stored, name: str, whole: Stored, layers: Mapping[str, Stored], optional: int | None
) -> dict[str, Stored]:
    """The views of an array that match the field's layers, or just one if it lacks their `optional` axis."""
    views = {name + label: alongside(array, whole, layer, optional) for label, layer in layers.items()}
    first, *rest = views.values()
    if rest and all(np.array_equal(*pair) for pair in zip(first.picks, rest[0].picks, strict=True)):
        return {name: first}
    return views


def _complete(array: Stored, axes: Sequence[Axis], by: Axis) -> list[bool]:
    """For each position, whether one snapshot from the middle has all of its values."""
    for axis in (axis for axis in axes if axis.role in (RUN, TIME)):
        middle = array.shape[axis.number] // 2
        array = array.along(axis.number, np.s_[middle : middle + 1])
    absent = values.missing(values.read(array), array.source)
    return (~np.moveaxis(absent, by.number, 0).reshape(array.shape[by.number], -1).any(axis=1)).tolist()


def _labels(array: Stored, axis: Axis) -> list[Any]:
    """Numbers, without the digits that float32 adds, or text."""
    labels = array.coordinate(axis.number).values
    if labels is None:
        return list(map(int, array.indices(axis.number)))
    if labels.dtype.kind == "f":
        return [int(label) if label.is_integer() else float(str(label)) for label in labels]
    return labels.tolist() if labels.dtype.kind in "iu" else list(map(str, labels))


def _in_parts(views: Mapping[str, Stored], sites: Sequence[Axis]) -> dict[str, Stored]:
    """A complex variable becomes two, unless its imaginary part is round-off."""
    parted: dict[str, Stored] = {}
    for name, view in views.items():
        if view.source.dtype.kind == "c":
            sample = np.nan_to_num(values.read(view.sampled(4, 16)))
            if np.abs(sample.imag).max() > values.REAL_WITHIN * np.abs(sample.real).max():
                _require_no_real_mean(sample, sites)
                parted |= {f"{name}.{part}": replace(view, part=part) for part in ("real", "imag")}
                continue
        parted[name] = view
    return parted


def _require_no_real_mean(sample: np.ndarray, sites: Sequence[Axis]) -> None:
    """The first Fourier coefficient of a real field is real, as is the middle one once they are shifted."""
    flat = sample.reshape(*sample.shape[:2], -1)
    middle = np.ravel_multi_index([size // 2 for size in sample.shape[2:]], sample.shape[2:])
    is_real = np.abs(flat.imag).max(axis=(0, 1)) <= 1e-9 * np.abs(flat).max()
    if any(axis.why != ASKED for axis in sites) and is_real[[0, middle]].any():
        raise InputError(
            "it is complex, but one of its columns is real, as among Fourier coefficients. Transform them to values "
            f"on a grid. If it is a complex field, add {option_set('site_axis', *(axis.name for axis in sites))}."
        )


def _require_few(count: int) -> None:
    if count > MOST_VARIABLES:
        raise InputError(
            f"{count} variables are past the limit of {MOST_VARIABLES}. Take some with {option('select')}, or map "
            f"each by itself with {option('by')}."
        )
