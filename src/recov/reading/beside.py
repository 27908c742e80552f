"""Line a user's own target up with their snapshots."""

from dataclasses import replace

import numpy as np

from recov.errors import InputError
from recov.reading.stored import Stored


def alongside(target: Stored, field: Stored) -> Stored:
    """The view of `target` that matches `field`, after all that was sliced, dropped and reordered there.

    As stored, it has the field's shape, or that shape without the sites. One number a snapshot is read as a
    field that is the same at every site, which has the same R.
    """
    shape, site = tuple(field.source.shape), field.axes[-1]
    wanted = [axis for axis, size in enumerate(shape) if size > 1]
    own = [axis for axis, size in enumerate(target.source.shape) if size > 1]
    uniform = len(own) < len(wanted)
    if uniform:
        wanted.remove(site)
    names = [field.dims[axis] for axis in wanted] if field.dims else []
    if all(names) and target.dims and sorted(names) == sorted(target.dims[axis] or "" for axis in own):
        own = [list(target.dims).index(name) for name in names]
    if [target.source.shape[axis] for axis in own] != [shape[axis] for axis in wanted]:
        raise InputError(
            f"the target has shape {tuple(target.source.shape)} and the snapshots {shape}. It must have their "
            "shape, or that shape without the sites."
        )
    axis_of = dict(zip(wanted, own, strict=True))
    picks = [range(1)] * len(target.source.shape)
    for axis, matching in axis_of.items():
        picks[matching] = field.picks[axis]
    view = replace(target, picks=picks, axes=[axis_of[axis] for axis in field.axes if axis in axis_of])
    if view.shape == field.shape:
        return view
    values = view.read().reshape(*field.shape[:-1], -1)
    return Stored(target.name, np.broadcast_to(values, field.shape), attrs=target.attrs)
