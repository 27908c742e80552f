"""Refuse a plane or a volume that has a mask, such as land, and name a large box that has none."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from recov.errors import InputError
from recov.options import option, option_set
from recov.reading import edges, values
from recov.reading.axes import Axis
from recov.reading.joining import Part
from recov.reading.stored import FEWEST_SITES

SAMPLED_SNAPSHOTS, SEEDS = 4, 16


def require_no_mask(part: Part, samples: Sequence[np.ndarray], sites: Sequence[Axis]) -> None:
    """Masked sites lack values, or never change. `samples` has some complete snapshots of each variable."""
    if len(sites) == 1 and not sites[0].bounded:
        return
    mask, sign = np.zeros(part.field.shape[2:], bool), "has missing values"
    for view in part.variables + part.targets:
        absent = values.missing(values.read(view.sampled(1, SAMPLED_SNAPSHOTS))[0], view.source)
        mask |= absent.all(axis=0) & ~absent.all()
    if not mask.any():
        mask, sign = np.any([_never_changes(sample.real, sites) for sample in samples], axis=0), "never changes"
    if not mask.any():
        return
    advice = f"Map each line by itself with {option('by')}." if len(sites) > 1 else ""
    if box := _large_box(~mask):
        cut = [number for number, side in enumerate(box) if side.stop - side.start < mask.shape[number]]
        bounded = [axis.name for number, axis in enumerate(sites) if number in cut or axis.bounded]
        size = " × ".join(str(side.stop - side.start) for side in box)
        advice = f"For a complete box of {size}, add {_taking(part, sites, box, cut)} {option_set('bounded', *bounded)}"
    raise InputError(
        f"it {sign} at {np.count_nonzero(mask):,} of its {mask.size:,} sites, as under a land mask or in padding, and "
        f"modes need a whole box. {advice}"
    )


def _never_changes(sample: np.ndarray, sites: Sequence[Axis]) -> np.ndarray:
    """But for the walls at a bounded axis's ends."""
    flat, still = sample.reshape(len(sample), -1), np.zeros(sample.shape[1:], bool)
    if len(flat) >= edges.FEWEST_ROWS and (spread := np.ptp(flat, axis=0)).any():
        inner = tuple(np.s_[1:-1] if axis.bounded else np.s_[:] for axis in sites)
        still[inner] = edges.still(flat, spread).reshape(still.shape)[inner]
        for number in (number for number, axis in enumerate(sites) if axis.bounded):  # so padding is masked whole
            along = np.moveaxis(still, number, 0)
            along[[0, -1]] = along[[1, -2]]
    return still


def _taking(part: Part, sites: Sequence[Axis], box: list[slice], cut: list[int]) -> str:
    """The option that takes a box: by coordinates, unless they wrap around."""
    field, ranges, entries = part.field, [], [":"] * len(part.field.picks)
    for number in cut:
        indices, labels = np.asarray(field.indices(number + 2)), field.coordinate(number + 2).values
        labels, side = indices if labels is None else labels, box[number]
        entries[field.axes[number + 2]] = f"{indices[side].min()}:{indices[side].max() + 1}"
        low, high = labels[side].min(), labels[side].max()
        if np.count_nonzero((labels >= low) & (labels <= high)) == len(labels[side]):
            ranges.append(f"{sites[number].name}={low!s}:{high!s}")
    return option_set("select", *ranges) if len(ranges) == len(cut) else option_set("slice", ",".join(entries))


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
