"""Decide which axis of an array is time, which the sites, and which the runs."""

from collections.abc import Sequence

import numpy as np

from recov.errors import InputError
from recov.reading.coordinates import FEWEST_SITES, MEMBER, MOST_SITES, SITE, TIME, is_coordinate, role_of
from recov.reading.stored import Stored

SAMPLED_LINES, EDGE = 256, 8
JUMPS_ABOVE, CLEARER_BY = 2.0, 1.5
FEW_SNAPSHOTS = 64


def oriented(array: Stored, others: Sequence[Stored], time_axis: str | None, site_axis: str | None) -> Stored:
    """A (time, site) or (member, time, site) view. `others` are the file's arrays, which may be coordinates."""
    asked = {role: _axis(array, axis) for role, axis in {TIME: time_axis, SITE: site_axis}.items() if axis is not None}
    if len(set(asked.values())) < len(asked):
        raise InputError("--time-axis and --site-axis name the same axis.")
    kept = [axis for axis, size in enumerate(array.shape) if size != 1 or axis in asked.values()]
    if not 2 <= len(kept) <= 3 or 0 in array.shape:
        advice = " Pick one ring with --slice, such as --slice ':,0,0,:'." * (len(kept) > 3)
        raise InputError(f"its shape is {array.shape}, not (time, sites) or (member, time, sites).{advice}")
    view = array.ordered(kept)
    if len(kept) == 2:
        view = _without_coordinates(view)

    found = {role: (kept.index(axis), "as asked") for role, axis in asked.items()}
    for role, axis, why in _labelled(view, others):
        if role not in found and all(axis != taken for taken, _ in found.values()):
            found[role] = axis, why
    free = [axis for axis in range(len(kept)) if all(axis != taken for taken, _ in found.values())]
    if TIME not in found:
        found[TIME] = (free[0], "the one left") if len(free) == 1 else _time_from_values(view, free, others)
        free.remove(found[TIME][0])
    if SITE not in found:
        found[SITE] = _sites_from_values(view, free, found[TIME][0]), ""
    (time, why), (site, _) = found[TIME], found[SITE]
    members = [axis for axis in range(len(kept)) if axis not in (time, site)]
    runs = "".join(f"; axis {kept[axis]} holds separate runs" for axis in members)
    note = f"Of shape {array.shape}, axis {kept[time]} is time ({why}) and axis {kept[site]} the sites{runs}."
    return view.ordered([*members, time, site]).noting(note)


def _axis(array: Stored, wanted: str) -> int:
    count = len(array.shape)
    known = {str(axis): axis % count for axis in range(-count, count)}
    known |= {name: axis for axis, name in enumerate(array.names) if name}
    if str(wanted) not in known:
        named = "".join(f", {name!r}" for name in array.names if name)
        raise InputError(f"it has no axis {wanted!r}. Its axes are 0 to {count - 1}{named}.")
    return known[str(wanted)]


def _without_coordinates(view: Stored) -> Stored:
    """Drop an index, a time or a grid that was saved as an outer row or column of the field."""
    for axis, word in ((1, "column"), (0, "row")):
        size = view.shape[axis]
        if size <= FEWEST_SITES or min(view.shape) < FEWEST_SITES:
            continue
        first = [is_coordinate(view.along(axis, i).along(0, slice(2**16)).read()) for i in (0, 1, 2, 3, -2, -1)]
        lead = first.index(False) if False in first[:4] else 0
        trail = int(first[-1] and not first[-2])
        if lead or trail:
            which = ", ".join(map(str, [*range(lead), *range(size - trail, size)]))
            view = view.along(axis, slice(lead, size - trail))
            view = view.noting(f"Left out {word} {which}: its values count up steadily, like a time or an index.")
    return view


def _labelled(view: Stored, others: Sequence[Stored]) -> list[tuple[str, int, str]]:
    """Roles that dimension names give, then those that the lengths of coordinate vectors give."""
    roles = [(role_of(name), axis, f"named {name!r}") for axis, name in enumerate(view.names)]
    for role, name, length in _vectors(others):
        if view.shape.count(length) == 1:
            roles.append((role, view.shape.index(length), f"as long as {name!r}"))
    return [entry for entry in roles if entry[0] and (entry[0] != MEMBER or len(view.shape) == 3)]


def _vectors(arrays: Sequence[Stored]) -> list[tuple[str, str, int]]:
    vectors = [array for array in arrays if sum(size > 1 for size in array.shape) == 1]
    return [(role_of(array.name), array.name, max(array.shape)) for array in vectors if role_of(array.name)]


def _time_from_values(view: Stored, free: list[int], others: Sequence[Stored]) -> tuple[int, str]:
    """Around a ring, the last value is as near the first as any two neighbours are. In time it is not."""
    gaps = {axis: _end_gap(view, axis) for axis in free}
    rows, columns = free[-2:]
    time = max(free, key=lambda axis: gaps[axis] if view.shape[axis] > 2 else 0)
    rest = [axis for axis in free if axis != time]
    joins_below = min(JUMPS_ABOVE, gaps[time] / CLEARER_BY)
    if gaps[time] > JUMPS_ABOVE and any(gaps[a] < joins_below and view.shape[a] <= MOST_SITES for a in rest):
        return time, "its ends do not join up as a ring's do"
    length, width = view.shape[rows], view.shape[columns]
    if length <= MOST_SITES < width or (length < FEW_SNAPSHOTS and width >= max(10 * length, FEW_SNAPSHOTS)):
        return columns, "it is too long to be the sites"
    undecided_vectors = length == width and any(size == length for *_, size in _vectors(others))
    if undecided_vectors or length < FEW_SNAPSHOTS <= width:
        raise InputError(
            f"neither names nor values tell which axis of its shape {view.shape} is time. Say so with --time-axis."
        )
    return rows, "rows are snapshots unless the data says otherwise"


def _sites_from_values(view: Stored, free: list[int], time: int) -> int:
    """The last axis, unless it is too short or only the other's neighbours are related."""
    if len(free) == 1:
        return free[0]
    sample = _sample(view, time, slice(None, None, -(-view.shape[time] // SAMPLED_LINES)))
    sample = np.moveaxis(sample, 0, time)
    related = [_neighbour_correlation(sample, axis) for axis in free]
    short = view.shape[free[1]] < FEWEST_SITES <= view.shape[free[0]]
    return free[0] if short or related[0] > max(0.2, 3 * related[1]) else free[1]


def _neighbour_correlation(sample: np.ndarray, axis: int) -> float:
    """Beyond what all entries along the axis share, as the members of an ensemble may."""
    anomaly = sample - sample.mean(axis=axis, keepdims=True)
    sums = np.array([np.sum(anomaly * np.roll(anomaly, lag, axis)) for lag in (1, 2)])
    size = sample.shape[axis]
    return float(np.abs(sums / (np.sum(anomaly**2) or 1) + 1 / (size - 1)).max()) if size >= FEWEST_SITES else 0


def _end_gap(view: Stored, axis: int) -> float:
    """The distance from the last slice to the first, in units of that between neighbouring slices."""
    start, end = _sample(view, axis, slice(EDGE)), _sample(view, axis, slice(-EDGE, None))
    steps = [np.diff(part, axis=0) ** 2 for part in (start, end[::-1])]
    step = max(max(squares.mean(), squares[0].mean()) for squares in steps) if len(start) > 1 else 0
    return float(np.sqrt(np.mean((start[0] - end[-1]) ** 2) / step)) if step > 0 else 1.0


def _sample(view: Stored, axis: int, part: slice) -> np.ndarray:
    """`part` of one axis, which is moved to the front, at up to a few hundred entries of each other."""
    for other, size in enumerate(view.shape):
        spread = slice(None, None, -(-size // SAMPLED_LINES)) if len(view.shape) == 2 else slice(SAMPLED_LINES)
        view = view.along(other, part if other == axis else spread)
    values = np.nan_to_num(np.moveaxis(view.read().real, axis, 0).astype(float), posinf=0, neginf=0)
    return values / (np.abs(values).max() or 1)
