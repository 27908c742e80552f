"""Choose the field among a file's arrays, give it its coordinates, and take the part that was asked for."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray

from recov.errors import InputError
from recov.options import option
from recov.reading import clocks
from recov.reading.lazy import UNNAMED, decoded
from recov.reading.names import LATITUDE, RUN, TIME, VARIABLE, WAVENUMBER, role_of
from recov.reading.stored import FEWEST_SITES, PLACE, Coordinate, Stored


def chosen(arrays: Sequence[Stored], variable: str | None, key: str = "variable") -> Stored:
    numeric = [array for array in arrays if array.source.dtype.kind in "fiuc"]
    if variable is not None and all(array.name for array in arrays):
        exact = [array for array in numeric if array.name == variable.strip("/")]
        fields = exact or [array for array in numeric if array.name.rpartition("/")[2] == variable]
        if not fields:
            raise InputError(f"it has no numeric variable {variable!r}, for {option(key)}. It has {_listed(arrays)}.")
    else:
        fields = [array for array in numeric if not array.name]
        for fewest_axes in (2, 1):
            long = [array for array in numeric if sum(size >= FEWEST_SITES for size in array.shape) >= fewest_axes]
            fields = fields or [array for array in long if len(long) == 1 or not _is_coordinate(array)]
        if not fields:
            raise InputError(f"it has no array of numbers with both a time and a site axis. It has {_listed(arrays)}.")
    if len(fields) > 1:
        raise InputError(
            f"it has several fields: {_listed(fields)}. Choose one with {option(key)}, or several that go together."
        )
    [field] = fields
    if lost := field.source.attrs.get("lost"):
        raise InputError(f"it has missing values: it is a virtual dataset, and its part {lost} is lost.")
    source = decoded(field.source)
    scalars = [one for one in numeric if one.source.size == 1 and role_of(one.name) in (LATITUDE, VARIABLE)]
    source.attrs[PLACE] = ", ".join(f"{one.name} = {one.read().item():g}" for one in scalars)
    return replace(field, source=source, coordinates=field.coordinates or _coordinates(field, arrays))


def sliced(array: Stored, text: str | None) -> Stored:
    """Apply an index in NumPy's notation, such as `1000:, 0, ::2`, to the axes as stored."""
    shape = array.shape
    try:
        if text and "..." in text:
            text = text.replace("...", ",".join(":" * (len(shape) - text.count(","))), 1)
        parts = [[int(n) if n.strip() else None for n in part.split(":")] for part in text.split(",")] if text else []
        for axis, part in reversed(list(enumerate(parts))):
            index = slice(*part) if len(part) > 1 else part[0]
            if index is None or (isinstance(index, slice) and (index.step or 1) < 0):
                raise ValueError("each entry is an integer or start:stop:step, with a positive step")
            if axis >= len(shape):
                raise ValueError("there are more entries than axes")
            if isinstance(index, int) and not -shape[axis] <= index < shape[axis]:
                raise ValueError(f"axis {axis} has no index {index}")
            array = array.along(axis, index)
    except (TypeError, ValueError) as error:
        raise InputError(f"{option('slice')} {text!r} does not suit its shape {shape}: {error}.") from None
    return array


def axis_named(array: Stored, wanted: str, key: str) -> int:
    """By its number, or by the name of its dimension or of its coordinate."""
    count = len(array.shape)
    names = {array.coordinate(axis).name: axis for axis in range(count)}
    names |= {str(array.source.dims[own]): axis for axis, own in enumerate(array.axes)}
    known = {str(axis): axis % count for axis in range(-count, count)} | names
    if not wanted or wanted not in known:
        named = "".join(f", {name!r}" for name in names if name and not re.fullmatch(UNNAMED, name))
        raise InputError(f"it has no axis {wanted!r}, for {option(key)}. Its axes are 0 to {count - 1}{named}.")
    return known[wanted]


def selected(array: Stored, selection: str) -> Stored:
    """`lat=30:60` keeps a range with its ends, which may leave nothing. `lat=50` keeps the nearest."""
    name, _, wanted = map(str.strip, selection.partition("="))
    axis = axis_named(array, name, "select")
    values = array.coordinate(axis).values
    labels = xarray.Variable("axis", array.indices(axis) if values is None else values).to_index()
    places = pd.Series(range(len(labels)), labels).sort_index()
    are_numbers = pd.api.types.is_numeric_dtype(labels)
    bounds = re.split(
        r"^:|:$|:(?=\d{4}-)" if re.search(r"\d[T ]\d", wanted) else ":", wanted
    )  # a time of day has colons
    try:
        ends = [labels.dtype.type(end) if end and labels.dtype.kind == "f" else end for end in bounds]
        ends = [None if end == "" else float(end) if are_numbers else end for end in ends]
        if len(ends) == 1 and are_numbers:
            nearest = int(np.abs(labels - ends[0]).argmin())
            if abs(labels[nearest] - ends[0]) > np.diff(places.index).max(initial=0):
                raise ValueError("nothing is near")
            return array.along(axis, np.array([nearest])).noting(f"It is read at {name} = {labels[nearest]:g}.")
        low, high = ends * 2 if len(ends) == 1 else ends if None in ends else sorted(ends)
        return array.along(axis, np.sort(places.loc[low:high].to_numpy()))
    except (TypeError, ValueError, KeyError) as error:
        span = f"{places.index[0]} to {places.index[-1]}"
        raise InputError(f"{option('select')} {selection!r} does not suit {name}, which is {span}: {error}.") from None


def _coordinates(field: Stored, arrays: Sequence[Stored]) -> dict[int | None, Coordinate]:
    """From the dimensions' names, from vectors along them, and from vectors that are as long as just one."""
    dims = ["" if re.fullmatch(UNNAMED, str(dim)) else str(dim) for dim in field.source.dims]
    vectors: dict[int | None, list[Coordinate]] = {axis: [] for axis in (None, *range(len(dims)))}
    for vector in (one for one in arrays if one is not field and sum(size > 1 for size in one.shape) <= 1):
        name, own, size = vector.name.rpartition("/")[2], vector.source, vector.source.size
        role = role_of(name, own.attrs) or (TIME if own.dtype.kind == "M" else "")
        along = [axis for axis, dim in enumerate(dims) if dim and dim in (name, *own.dims)]
        if not along and all(re.fullmatch(UNNAMED, str(dim)) for dim in own.dims):
            along = list(range(len(dims)))
        along = [axis for axis in along if field.source.shape[axis] == size]
        if (
            (role or name in dims)
            and size
            and own.dtype.kind not in "Vc"
            and (len(along) == 1 or (size == 1 and role == TIME))
        ):
            found = Coordinate(name, role, _values(name, own, role), str(own.attrs.get("units", "")))
            vectors[along[0] if len(along) == 1 else None].append(found)
    return {axis: _coordinate("" if axis is None else dims[axis], own) for axis, own in vectors.items()}


def _coordinate(dim: str, vectors: list[Coordinate]) -> Coordinate:
    """A vector that has not the dimension's own name counts only if it is a clock, or lies in order."""
    indexes = [(one, pd.Index(one.values)) for one in vectors]
    runs = next((one.values for one, index in indexes if one.role == RUN and not index.is_unique), None)
    clock = clocks.best_clock({one.name: one.values for one in vectors if one.role == TIME and one.values is not None})
    ordered = [
        one for one, at in indexes if at.is_unique and (at.is_monotonic_increasing or at.is_monotonic_decreasing)
    ]
    others = [one for one in vectors if one.name == clock] + [one for one in ordered if one.role != TIME]
    others.sort(key=lambda one: one.role == WAVENUMBER)  # a solver may save those beside its grid
    fitting = [one for one in vectors if one.name == dim] + [one for one in others if role_of(dim) in ("", one.role)]
    own = fitting[0] if fitting else Coordinate(dim)
    return own._replace(role=own.role or role_of(dim), runs=runs)


def _values(name: str, vector: xarray.Variable, role: str) -> np.ndarray:
    if not isinstance(vector.dtype, np.dtype):  # pandas' periods, intervals, and dates with a time zone
        return clocks.as_times(name, vector.to_index())
    values = decoded(vector).to_numpy().ravel()
    values = values.astype(values.dtype.newbyteorder("=")) if values.dtype.kind in "fiu" else values
    if isinstance(values[0], bytes):
        values = np.array([text.decode(errors="replace") for text in values])
    return clocks.as_times(name, values, vector.attrs) if role == TIME else values


def _is_coordinate(array: Stored) -> bool:
    """By its name. With two axes it must also be constant along one, as `meshgrid` makes it."""
    if not role_of(array.name, array.source.attrs) and array.name not in array.source.dims:
        return False
    corner = array.sampled(*[8] * len(array.shape)).read().squeeze()
    return corner.ndim == 1 or (
        corner.ndim == 2 and bool((corner == corner[:1]).all() or (corner.T[:1] == corner.T).all())
    )


def _listed(arrays: Sequence[Stored]) -> str:
    shown = [f"{array.name!r} {array.shape} {array.source.dtype.name}".removeprefix("'' ") for array in arrays[:12]]
    return ", ".join(shown) + (", …" if len(arrays) > 12 else "") or "no arrays (object arrays are never unpickled)"
