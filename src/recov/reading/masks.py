"""Refuse a plane or a volume that has a mask, such as land, and name a large box that has none."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from recov.errors import InputError
from recov.options import option, option_set
from recov.reading import values
from recov.reading.axes import Axis
from recov.reading.joining import Part
from recov.reading.stored import FEWEST_SITES

SAMPLED_SNAPSHOTS, SEEDS = 4, 16


def require_no_mask(part: Part, sites: Sequence[Axis]) -> None:
    if len(sites) == 1:
        return
    mask = np.zeros(part.field.shape[2:], bool)
    for view in part.variables + part.targets:
        absent = values.missing(values.read(view.sampled(1, SAMPLED_SNAPSHOTS))[0], view.source)
        mask |= absent.all(axis=0) & ~absent.all()
    if not mask.any():
        return
    advice = f"Map each line by itself with {option('by')}."
    if box := _large_box(~mask):
        cut = [number for number, side in enumerate(box) if side.stop - side.start < mask.shape[number]]
        ranges = [f"{sites[number].name}={_range(part, number, box[number])}" for number in cut]
        bounded = [axis.name for number, axis in enumerate(sites) if number in cut or axis.bounded]
        size = " × ".join(str(side.stop - side.start) for side in box)
        advice = f"For a complete box of {size}, add {option_set('select', *ranges)} {option_set('bounded', *bounded)}"
    raise InputError(
        f"it has missing values at {mask.mean():.0%} of its sites, as under a land mask, and modes need a whole box. "
        + advice
    )


def _range(part: Part, number: int, side: slice) -> str:
    labels = part.field.coordinate(number + 2).values
    labels = np.asarray(part.field.indices(number + 2) if labels is None else labels)[side]
    return f"{labels.min()}:{labels.max()}"


def _large_box(present: np.ndarray) -> list[slice]:
    """The largest of those grown from a few points that lie far from the mask, or nothing if all are too small."""
    depth = ndimage.distance_transform_cdt(np.pad(present, 1))[(slice(1, -1),) * present.ndim]
    boxes: list[list[slice]] = []
    while depth.any() and len(boxes) < SEEDS:
        boxes.append(_grown(present, [slice(at, at + 1) for at in np.unravel_index(depth.argmax(), depth.shape)]))
        depth[tuple(boxes[-1])] = 0
    boxes = [box for box in boxes if min(present[tuple(box)].shape) >= FEWEST_SITES]
    return max(boxes, key=lambda box: present[tuple(box)].size, default=[])


def _grown(present: np.ndarray, box: list[slice]) -> list[slice]:
    faces = [(axis, step) for axis in range(present.ndim) for step in (-1, 1)]
    while faces:
        axis, step = faces.pop(0)
        side = box[axis]
        at = side.start - 1 if step < 0 else side.stop
        if 0 <= at < present.shape[axis] and present[(*box[:axis], at, *box[axis + 1 :])].all():
            box[axis] = slice(min(side.start, at), max(side.stop, at + 1))
            faces.append((axis, step))
    return box
