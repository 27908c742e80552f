"""What is saved at the edges of a field but is no part of it: coordinates, parameters and repeated sites."""

import numpy as np

from recov.errors import InputError
from recov.options import option
from recov.reading import values
from recov.reading.coordinates import FEWEST_SITES, is_coordinate
from recov.reading.stored import Stored

WIDEST_HALO = 8
SAMPLED_VALUES = 2**14
SAME_WITHIN = 5e-6
"""As a share of the field's range: what float32 arithmetic leaves between values that should be equal."""


def without_coordinates(view: Stored, axis: int) -> Stored:
    """Drop an index, a time or a grid from the ends of one of the last two axes."""
    table = view.along(0, 0) if len(view.shape) == 3 else view
    size, word = view.shape[axis], "column" if axis == len(view.shape) - 1 else "row"
    if size <= FEWEST_SITES or min(table.shape) < FEWEST_SITES:
        return view
    lines = (table.along(axis - len(view.shape), i).along(0, slice(2**16)).read() for i in (0, 1, 2, 3, -2, -1))
    counting = list(map(is_coordinate, lines))
    lead = counting.index(False) if False in counting[:4] else 0
    trail = int(counting[-1] and not counting[-2])
    if not lead and not trail:
        return view
    which = ", ".join(map(str, [*range(lead), *range(size - trail, size)]))
    view = view.along(axis, slice(lead, size - trail))
    return view.noting(f"Left out {word} {which}: its values count up steadily, like a time or an index.")


def without_repeats(field: Stored) -> Stored:
    """A grid that includes both 0 and L, or ghost cells, repeats sites. Repeats would show up as high modes."""
    stored = sample(field).real
    x = stored.astype(float)
    rounding = 2 * np.finfo(stored.dtype if stored.dtype == np.float32 else float).eps * np.abs(x).max()
    tolerance = SAME_WITHIN * np.ptp(x) / 2 + rounding
    for count in range(1, min(WIDEST_HALO, x.shape[1] - FEWEST_SITES, x.shape[1] // 3) + 1):
        ends, neighbours = (
            np.abs(x[:, :count] - x[:, other][:, :count]).max() for other in (np.s_[-count:], np.s_[1:])
        )
        if ends <= tolerance and 100 * max(0, ends - rounding) < neighbours and 4 * ends < neighbours:
            what = (
                "site repeats the first, as a periodic endpoint does, and was"
                if count == 1
                else f"{count} sites repeat the first, as ghost cells do, and were"
            )
            return field.along(-1, slice(-count)).noting(f"The last {what} left out.")
    return field


def require_no_parameter(field: Stored) -> None:
    """One outer column that never changes may be a run's parameter, or a site that is held fixed."""
    stored = sample(field)
    constant = np.flatnonzero((stored == stored[0]).all(axis=0))
    if len(stored) >= 16 and constant.tolist() in ([0], [stored.shape[1] - 1]) and stored.shape[1] > FEWEST_SITES:
        raise InputError(
            f"its {'last' if constant[0] else 'first'} site is always {stored[0, constant[0]]:g}. If that is "
            f"a parameter or a label, leave it out with {option('slice')}. "
            f"If it is a site, confirm that with {option('site_axis')}."
        )


def sample(field: Stored) -> np.ndarray:
    """A few complete snapshots from the end of the last run, where a start-up no longer shows."""
    run = field.along(0, -1) if len(field.shape) == 3 else field
    stored = run.along(0, slice(-max(16, SAMPLED_VALUES // run.shape[1]), None)).read()
    complete = ~values.missing(stored, field.attrs).any(axis=1)
    return stored[complete] if complete.any() else np.ones_like(stored)
