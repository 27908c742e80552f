"""Stop where an array's values contradict how its axes were read. Values never choose another reading."""

from collections.abc import Sequence

import numpy as np

from recov.errors import InputError
from recov.options import option_set
from recov.reading.axes import ASSUMED, FILES, Axis
from recov.reading.edges import RELATED_ABOVE
from recov.reading.names import RUN, SITE, TIME
from recov.reading.stored import FEWEST_SITES, MOST_SITES, Stored
from recov.reading.values import missing

STANDS_OUT_BY = 4.5
"""Times the correlation that entries far apart have by chance."""
FEW_SNAPSHOTS = 60
UNLIKE_ABOVE = 1.5
SAMPLED = 256


def require_no_contradiction(field: Stored, axes: Sequence[Axis]) -> None:
    """`field` is (run, time, *space)."""
    named = {role: [axis.name for axis in axes if axis.role == role] for role in (RUN, TIME, SITE)}
    assumed = {axis.role for axis in axes if axis.why == ASSUMED}
    if TIME in assumed and (seen := _not_time(field)):
        [time] = named[TIME]
        swapped = [option_set("time_axis", named[SITE][0]), option_set("site_axis", time)]
        swapped += [option_set("run_axis", run) for run in named[RUN]]
        plane = [option_set("time_axis", *named[RUN] or [FILES]), option_set("site_axis", time, *named[SITE])]
        raise InputError(
            f"by convention its axis {time} is time, but {seen}. Add {' and '.join(swapped)} if it holds the sites, "
            f"or {' and '.join(plane)} if the field has one more dimension. "
            f"If it is time, add {option_set('time_axis', time)}."
        )
    if RUN in assumed and (seen := _not_runs(field)):
        [run], [time] = named[RUN], named[TIME]
        raise InputError(
            f"by convention its axis {run} holds runs, but {seen}. If it does, add {option_set('run_axis', run)}; "
            f"if it holds variables, {option_set('variable_axis', run)}; if positions, {option_set('by', run)}. "
            f"If it is time, add {option_set('time_axis', run)}, and for the next axis {option_set('run_axis', time)}, "
            f"{option_set('variable_axis', time)}, {option_set('by', time)} or "
            f"{option_set('site_axis', time, *named[SITE])}."
        )


def _not_time(field: Stored) -> str:
    runs, length, *shape = field.shape
    if runs == 1 and ((length < FEW_SNAPSHOTS and 10 * length <= shape[0]) or length <= MOST_SITES < shape[0]):
        return f"that makes {length:,} snapshots of {shape[0]:,} sites"
    if not 2 * FEWEST_SITES <= length <= MOST_SITES or min(shape) < FEWEST_SITES:
        return ""
    values = _values(field.sampled(16, length, *[SAMPLED // min(runs, 4) // len(shape) ** 3] * len(shape)))
    for order in (0, 2):  # differences between sites weigh the fine scales more, and so give more evidence
        rows = _unit_rows(np.diff(values, order).swapaxes(0, 1))
        from_ends = rows[[0, -1]] @ rows.T
        far = np.r_[from_ends[0, length // 4 : -length // 4], from_ends[1, length // 4 : -length // 4]]
        chance = max(far.std(), rows.shape[1] ** -0.5)
        for lag in (1, 2):
            products = np.sum(rows * np.roll(rows, lag, axis=0), axis=1) + 1 / (length - 1)
            within, across = products[lag:].mean(), products[:lag].mean()
            if abs(within) > RELATED_ABOVE and across * np.sign(within) > max(abs(within) / 2, STANDS_OUT_BY * chance):
                return "its two ends join up, as those of a ring do"
    return ""


def _not_runs(field: Stored) -> str:
    runs, length, *shape = field.shape
    values = _values(field.along(0, np.s_[:64]).sampled(64, SAMPLED, *[SAMPLED // len(shape) ** 3] * len(shape)))
    if runs >= FEWEST_SITES and _successive(values) > RELATED_ABOVE + 3 / np.sqrt(values[0].size):
        return "neighbours along it are more alike than the others, as times or latitudes are"
    in_time = _values(field.sampled(64).along(1, np.s_[:FEW_SNAPSHOTS])) if length < min(runs, FEW_SNAPSHOTS) else None
    if in_time is not None and (length < FEWEST_SITES or _successive(in_time.swapaxes(0, 1)) < RELATED_ABOVE):
        sizes = in_time.std(axis=(0, *range(2, in_time.ndim)))
        if length < 2 * FEWEST_SITES or sizes.max() > UNLIKE_ABOVE * sizes.min():
            return f"that makes {runs:,} runs of only {length} unrelated snapshots"
    for order in (0, 1) if length >= FEW_SNAPSHOTS else ():  # the field, and its finer scales
        halves = np.array_split(np.diff(values - values.mean(axis=1, keepdims=True), order), 2, axis=1)
        sizes = np.log([half.reshape(len(half), -1).std(axis=1) + 1e-300 for half in halves])
        ratio, steps = np.exp(np.ptp(sizes.mean(axis=0))), np.diff(halves[0], axis=1)
        independent = halves[0].shape[1] * min(1, steps.var() / (halves[0].var() or 1) / 4)
        if independent > FEWEST_SITES and ratio > UNLIKE_ABOVE * np.exp(3 * np.ptp(sizes[0] - sizes[1])):
            return f"one varies {ratio:.2g} times as much as another"
    return ""


def _successive(values: np.ndarray) -> float:
    """The correlation of neighbours along the first axis, beyond what all entries share."""
    rows = _unit_rows(values - values.mean(axis=1, keepdims=True) if values.shape[1] > 16 else values)
    products = float(np.vdot(rows[1:], rows[:-1]))
    return (products + 1) / (len(rows) - 1)


def _unit_rows(values: np.ndarray) -> np.ndarray:
    rows = (values - values.mean(axis=0)).reshape(len(values), -1)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)


def _values(view: Stored) -> np.ndarray:
    """In units of the largest, with the mean in place of any that are missing."""
    values = view.read().real.astype(float)
    absent = missing(values, view.source)
    values[absent] = 0 if absent.all() else values[~absent].mean()
    return values / (np.abs(values).max() or 1)
