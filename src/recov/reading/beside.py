"""Find a user's own target, and line it up with their snapshots."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recov.errors import InputError
from recov.reading import edges, variables
from recov.reading.coordinates import TIME, role_of
from recov.reading.stored import STEM, Stored


def chosen_target(arrays: Sequence[Stored], variable: str | None) -> Stored:
    """Unlike the snapshots' variable, a name that is given must be found."""
    if variable is not None:
        arrays = [replace(array, name=array.name or array.attrs.get(STEM, "")) for array in arrays]
        if not (arrays := [array for array in arrays if array.name]):
            raise InputError(f"it has no named arrays or columns, so no {variable!r}.")
    return variables.chosen(arrays, variable, "given_variable")


def with_times(array: Stored, others: Sequence[Stored]) -> Stored:
    """Take the times from a vector beside the array, if they are not known yet and there is just one."""
    vectors = [one for one in others if role_of(one.name) == TIME and max(one.shape, default=0) == np.prod(one.shape)]
    vectors = [one for one in vectors if max(one.shape) in array.source.shape]
    return replace(array, times=vectors[0].read().ravel()) if array.times is None and len(vectors) == 1 else array


def alongside(target: Stored, field: Stored) -> Stored:
    """The view of `target` that matches `field`, after all that was sorted, sliced and dropped there.

    As stored, it has the field's shape, or that shape without the sites. One number a snapshot is read as a
    field that is the same at every site, which has the same R.
    """
    whole = replace(field, picks=())
    for theirs, own in ((_bare(whole), _bare(target)), (whole, target)):
        if axis_of := _matching_axes(own, theirs, field):
            break
    else:
        raise InputError(
            f"the target has shape {_bare(target).shape} and the snapshots {_bare(whole).shape}. It must have their "
            "shape, or that shape without the sites."
        )
    picks, moved = [range(1)] * len(target.picks), {}
    for axis, matching in axis_of.items():
        by, taken = own.picks[matching].start - theirs.picks[axis].start, field.picks[axis]
        picks[matching] = range(taken.start + by, taken.stop + by, taken.step)
        if (order := _pairing(target, matching, field, axis)) is not None:
            moved[matching] = order
    source = replace(target, picks=()).read() if moved else target.source
    for axis, order in moved.items():
        source = source.take(order, axis)
    view = replace(target, source=source, picks=picks, axes=[axis_of[axis] for axis in field.axes if axis in axis_of])
    if view.shape == field.shape:
        return view
    values = view.read().reshape(*field.shape[:-1], -1)
    return Stored(target.name, np.broadcast_to(values, field.shape), attrs=target.attrs)


def _bare(array: Stored) -> Stored:
    """Without the outer rows and columns that are coordinates."""
    return edges.without_coordinates(edges.without_coordinates(array, 1), 0) if len(array.shape) == 2 else array


def _matching_axes(target: Stored, whole: Stored, field: Stored) -> dict[int, int]:
    """The target's source axis for each of the field's, or nothing if their sizes differ."""
    wanted, own = ([axis for axis, picks in enumerate(one.picks) if len(picks) > 1] for one in (whole, target))
    if len(own) < len(wanted):
        wanted = [axis for axis in wanted if axis != field.axes[-1]]
    names = [field.dims[axis] for axis in wanted] if field.dims else [""]
    if all(names) and target.dims and sorted(names) == sorted(target.dims[axis] or "" for axis in own):
        own = [list(target.dims).index(name) for name in names]
    alike = [len(target.picks[axis]) for axis in own] == [len(whole.picks[axis]) for axis in wanted]
    within = all(field.picks[axis][end] in whole.picks[axis] for axis in wanted for end in (0, -1))
    return dict(zip(wanted, own, strict=True)) if alike and within else {}


def _pairing(target: Stored, own_axis: int, field: Stored, axis: int) -> np.ndarray | None:
    """The target's index for each of the field's along an axis, or None if they are the same.

    Rows go together as the user supplied them, unless both have times and those say otherwise.
    """
    size = field.source.shape[axis]
    if target.source.shape[own_axis] != size:
        return None
    same = np.arange(size)
    order = np.argsort(target.supplied.get(own_axis, same))[field.supplied.get(axis, same)]
    ours, theirs = target.times, field.times
    if axis == field.axes[-2] and ours is not None and theirs is not None and _complete(ours, theirs, size=size):
        by_rank = np.argsort(ours, kind="stable")[np.argsort(np.argsort(theirs, kind="stable"))]
        if not (found := [one for one in (order, same, by_rank) if _same_times(ours[one], theirs)]):
            raise InputError(
                f"the target's times ({ours[0]} to {ours[-1]}) are not the snapshots' ({theirs[0]} to {theirs[-1]}). "
                "To pair the rows as they stand, leave the times out of one."
            )
        order = found[0]
    return None if np.array_equal(order, same) else order


def _complete(*times: np.ndarray, size: int) -> bool:
    """With a gap in them, times say nothing."""
    return all(len(one) == size and np.all(one == one) for one in times)


def _same_times(one: np.ndarray, other: np.ndarray) -> bool:
    """Numbers may have been rounded differently."""
    if one.dtype.kind in "fiu" and other.dtype.kind in "fiu":
        steps = np.diff(np.unique(other.astype(float)))
        return bool(np.allclose(one, other, rtol=0, atol=np.median(steps) / 4 if len(steps) else 0))
    return one.dtype.kind == other.dtype.kind and bool(np.all(one == other))
