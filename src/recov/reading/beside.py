"""Find a user's own target, and line it up with their snapshots."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from recov import calendars
from recov.errors import InputError
from recov.reading import choosing, edges
from recov.reading.columns import IS_SITE, STEM
from recov.reading.names import TIME
from recov.reading.stored import Coordinate, Stored


def chosen_target(arrays: Sequence[Stored], variable: str | None) -> Stored:
    """Unlike the snapshots' variable, a name that is given must be found."""
    if variable is not None:
        arrays = [replace(array, name=array.name or array.source.attrs.get(STEM, "")) for array in arrays]
        if not (arrays := [array for array in arrays if array.name]):
            raise InputError(f"it has no named arrays or columns, so no {variable!r}.")
    return choosing.chosen(arrays, variable, "given_variable")


def without_target(arrays: Sequence[Stored], target: Stored) -> list[Stored]:
    """The arrays that may hold the snapshots."""
    if target.source.attrs.get(IS_SITE):
        raise InputError(f"its column {target.name!r} would be a site too. Number the sites' columns, as x1, x2, ….")
    if not (others := [array for array in arrays if target.name != (array.name or array.source.attrs.get(STEM))]):
        raise InputError("it holds nothing but the target.")
    return others


def alongside(target: Stored, whole: Stored, field: Stored, optional: int | None = None) -> Stored:
    """The view of `target` that matches `field`, which is what is left of `whole` after slicing and ordering.

    As stored, it has the field's shape, or that shape without the sites. One number a snapshot is read as a
    field that is the same at every site, which has the same R. It may also lack the source's `optional` axis.
    """
    for theirs, own in ((edges.of_table(whole), edges.of_table(target)), (whole, target)):
        if axis_of := _matching_axes(own, theirs, field, optional):
            break
    else:
        raise InputError(
            f"the target has shape {edges.of_table(target).shape} and the snapshots {edges.of_table(whole).shape}. "
            "It must have their shape, or that shape without the sites."
        )
    picks: list[Any] = [range(1)] * len(target.picks)
    for axis, matching in axis_of.items():
        by, taken = own.picks[matching].start - theirs.picks[axis].start, field.picks[axis]
        moved = range(taken.start + by, taken.stop + by, taken.step) if isinstance(taken, range) else taken + by
        order = _pairing(target.coordinates.get(matching, Coordinate()), whole.coordinates.get(axis, Coordinate()))
        picks[matching] = moved if order is None else order[taken]
    return replace(target, picks=picks, axes=[axis_of.get(axis) for axis in field.axes])


def _matching_axes(target: Stored, whole: Stored, field: Stored, optional: int | None) -> dict[int, int]:
    """The target's source axis for each of the field's, or nothing if their sizes differ."""
    wanted, own = ([axis for axis in one.axes if len(one.picks[axis]) > 1] for one in (whole, target))
    lacking: tuple[Sequence[Any], ...] = ([], [optional], field.axes[2:], [optional, *field.axes[2:]])
    choices = [[axis for axis in wanted if axis not in absent] for absent in lacking]
    sizes = sorted(len(target.picks[axis]) for axis in own)
    wanted = next((axes for axes in choices if sorted(len(whole.picks[axis]) for axis in axes) == sizes), wanted)
    ours, theirs = ([one.coordinates[axis].name for axis in axes] for one, axes in ((target, own), (whole, wanted)))
    if sorted(ours) == sorted(theirs) and len(set(ours)) == len(ours):
        own = [own[ours.index(name)] for name in theirs]
    alike = [len(target.picks[axis]) for axis in own] == [len(whole.picks[axis]) for axis in wanted]
    within = all(int(field.picks[axis][end]) in whole.picks[axis] for axis in wanted for end in (0, -1))
    return dict(zip(wanted, own, strict=True)) if alike and within else {}


def _pairing(ours: Coordinate, theirs: Coordinate) -> np.ndarray | None:
    """The target's index for each of the field's along an axis, or None if they go together as they stand."""
    if ours.values is None or theirs.values is None or not ours.role or ours.role != theirs.role:
        return None
    if any(one.dtype.kind not in "fiumM" and not calendars.year_of(one) for one in (ours.values, theirs.values)):
        return None
    one, other = calendars.as_numbers(ours.values), calendars.as_numbers(theirs.values)
    if len(one) != len(other) or np.isnan(one + other).any():  # with a gap in them, times say nothing
        return None
    runs: list[Any] = [
        [own.runs] if ours.runs is not None and theirs.runs is not None else [] for own in (ours, theirs)
    ]
    order = np.lexsort([one, *runs[0]])[np.argsort(np.lexsort([other, *runs[1]]))]
    steps = np.diff(np.unique(other))
    if np.allclose(one[order], other, rtol=0, atol=np.median(steps) / 4 if len(steps) else 0):
        return None if np.array_equal(order, range(len(order))) else order
    if ours.role == TIME:
        spans = [f"{own.values[0]} to {own.values[-1]}" for own in (ours, theirs) if own.values is not None]
        raise InputError(
            f"the target's times ({spans[0]}) are not the snapshots' ({spans[1]}). "
            "To pair the rows as they stand, leave the times out of one."
        )
    return None
