"""Decide which axis of an array is time, which the sites, and which the runs."""

from collections.abc import Sequence

import numpy as np

from recov.errors import InputError
from recov.options import option
from recov.reading import edges, evidence
from recov.reading.coordinates import FEWEST_SITES, MEMBER, MOST_SITES, SITE, TIME, evenly_spaced, role_of
from recov.reading.stored import Stored

JUMPS_ABOVE, CLEARER_BY = 2.0, 1.5
FEW_SNAPSHOTS = 64


def oriented(array: Stored, others: Sequence[Stored], time_axis: str | None, site_axis: str | None) -> Stored:
    """A (time, site) or (member, time, site) view. `others` are the file's arrays, which may be coordinates."""
    asked = {
        role: _axis(array, axis, role) for role, axis in {TIME: time_axis, SITE: site_axis}.items() if axis is not None
    }
    if len(set(asked.values())) < len(asked):
        raise InputError(f"{option('time_axis')} and {option('site_axis')} name the same axis.")
    kept = [axis for axis, size in enumerate(array.shape) if size != 1 or axis in asked.values()]
    if not 2 <= len(kept) <= 3 or 0 in array.shape:
        advice = f" Pick one ring with {option('slice')}, such as ':,0,0,:'." if len(kept) > 3 else ""
        raise InputError(f"its shape is {array.shape}, not (time, sites) or (member, time, sites).{advice}")
    view = array.ordered(kept)
    if len(kept) == 2:
        view = edges.without_coordinates(edges.without_coordinates(view, 1), 0)

    found = {role: (kept.index(axis), "as asked") for role, axis in asked.items()}
    for role, axis, why in _labelled(view, others):
        if role not in found and all(axis != taken for taken, _ in found.values()):
            found[role] = axis, why
    free = [axis for axis in range(len(kept)) if all(axis != taken for taken, _ in found.values())]
    if TIME not in found:
        found[TIME] = (free[0], "the one left") if len(free) == 1 else _time_from_values(view, free, others)
        free.remove(found[TIME][0])
    if SITE not in found:
        found[SITE] = _sites_from_values(view, free), ""
    (time, why), (site, _) = found[TIME], found[SITE]
    members = [axis for axis in range(len(kept)) if axis not in (time, site)]
    runs = "".join(f"; axis {kept[axis]} holds separate runs" for axis in members)
    note = f"Of shape {array.shape}, axis {kept[time]} is time ({why}) and axis {kept[site]} the sites{runs}."
    field = view.ordered([*members, time, site]).noting(note)
    if members:
        field = edges.without_coordinates(field, 2)
    if SITE not in asked:
        _require_even_grid(field, others)
        edges.require_no_parameter(field)
    return edges.without_repeats(field)


def _axis(array: Stored, wanted: str, role: str) -> int:
    count = len(array.shape)
    known = {str(axis): axis % count for axis in range(-count, count)}
    known |= {name: axis for axis, name in enumerate(array.names) if name}
    if str(wanted) not in known:
        named = "".join(f", {name!r}" for name in array.names if name)
        raise InputError(
            f"it has no axis {wanted!r}, for {option(f'{role}_axis')}. Its axes are 0 to {count - 1}{named}."
        )
    return known[str(wanted)]


def _labelled(view: Stored, others: Sequence[Stored]) -> list[tuple[str, int, str]]:
    """Roles that dimension names give, then those that the lengths of coordinate vectors give."""
    roles = [(role_of(name), axis, f"named {name!r}") for axis, name in enumerate(view.names)]
    for role, vector in _vectors(others):
        if view.shape.count(vector.shape[0]) == 1:
            roles.append((role, view.shape.index(vector.shape[0]), f"as long as {vector.name!r}"))
    return [entry for entry in roles if entry[0] and (entry[0] != MEMBER or len(view.shape) == 3)]


def _vectors(arrays: Sequence[Stored]) -> list[tuple[str, Stored]]:
    named = [array for array in arrays if role_of(array.name) and sum(size > 1 for size in array.shape) == 1]
    return [(role_of(array.name), array.ordered([int(np.argmax(array.shape))])) for array in named]


def _require_even_grid(field: Stored, others: Sequence[Stored]) -> None:
    for role, vector in _vectors(others):
        describes_sites = role == SITE and vector.shape == field.shape[-1:] and vector.dtype.kind in "fiu"
        if describes_sites and not evenly_spaced(vector.read(), within=0.2):
            raise InputError(
                f"its coordinate {vector.name!r} is not evenly spaced and in order, which Fourier modes need. "
                f"If the sites are, confirm that with {option('site_axis')}."
            )


def _time_from_values(view: Stored, free: list[int], others: Sequence[Stored]) -> tuple[int, str]:
    """Around a ring, the last value is as near the first as any two neighbours are. In time it is not."""
    gaps = {axis: evidence.end_gap(view, axis) for axis in free}
    rows, columns = free[-2:]
    time = max(free, key=lambda axis: gaps[axis] if view.shape[axis] > 2 else 0)
    rest = [axis for axis in free if axis != time]
    joins_below = min(JUMPS_ABOVE, gaps[time] / CLEARER_BY)
    if gaps[time] > JUMPS_ABOVE and any(gaps[a] < joins_below and view.shape[a] <= MOST_SITES for a in rest):
        return time, "its ends do not join up as a ring's do"
    rings = [axis for axis in free if evidence.is_ring(view, axis)]
    if len(free) == 3:
        first, second = (axis for axis in free if axis != (rings or free)[-1])
        if evidence.persistence(view, first) > max(evidence.persistence(view, second), 0) + 0.1:
            return first, "its successive values are related"
        if rings or view.shape[first] > 10 * view.shape[second]:
            return max(first, second, key=view.shape.__getitem__), "the longer of the two that are not the sites"
    elif rings == [rows]:
        return columns, "the other axis joins up as a ring does"
    length, width = view.shape[rows], view.shape[columns]
    if length <= MOST_SITES < width or (length < FEW_SNAPSHOTS and width >= max(10 * length, FEW_SNAPSHOTS)):
        return columns, "it is too long to be the sites"
    undecided_vectors = length == width and any(vector.shape == (length,) for _, vector in _vectors(others))
    if undecided_vectors or length < FEW_SNAPSHOTS <= width:
        raise InputError(
            f"neither names nor values tell which axis of its shape {view.shape} is time. "
            f"Say so with {option('time_axis')}."
        )
    return rows, "rows are snapshots unless the data says otherwise"


def _sites_from_values(view: Stored, free: list[int]) -> int:
    """The last axis, unless it is too short or only the other is seen to be a ring."""
    if len(free) == 1:
        return free[0]
    first, last = free
    short = view.shape[last] < FEWEST_SITES <= view.shape[first]
    return first if short or (evidence.is_ring(view, first) and not evidence.is_ring(view, last)) else last
