"""One pass over the runs: check every value, and keep as many snapshots as a map can use."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recov.errors import InputError, naming
from recov.options import option
from recov.reading import values
from recov.reading.joining import Part, Run, after
from recov.reading.stored import Stored
from recov.reading.values import COMPLETE, EMPTY
from recov.runtime.progress import Monitor
from recov.snapshots import FIELD, GIVEN, most_values_kept, pooled_moments

VALUES_AT_ONCE = 2**22
MOST_VALUES_READ = 2**33
SAMPLED_VALUES, FEWEST_SAMPLED_ROWS = 2**14, 32
BLOWN_UP_ABOVE = 1000
TIMES = "times"


class Loaded(NamedTuple):
    variables: dict[str, np.ndarray]
    times: np.ndarray
    lengths: list[int]
    stride: int
    snapshots: int
    moments: tuple[float, float]
    notes: list[str]


def sample(run: Run, variable: int) -> np.ndarray:
    """A few complete (rows, *space) snapshots from all over a run, in the type that they were read in."""
    rows = max(FEWEST_SAMPLED_ROWS, SAMPLED_VALUES // math.prod(run[0].field.shape[2:]))
    parts, found = run[:: math.ceil(len(run) / FEWEST_SAMPLED_ROWS)], []
    for part in parts:
        with naming(part.name):
            view, runs = part.variables[variable], min(part.field.shape[0], math.ceil(rows / part.length))
            stored = values.read(view.sampled(runs, math.ceil(rows / len(parts))))
        stored = stored.reshape(-1, *stored.shape[2:])
        flat = stored.reshape(len(stored), -1)
        found.append(stored[~values.missing(flat, view.source).any(axis=1) & flat.any(axis=1)])
    return np.concatenate(found) if any(map(len, found)) else np.ones_like(stored)


def load(runs: Sequence[Run], monitor: Monitor) -> Loaded:
    shape, count = runs[0][0].field.shape[2:], len(runs[0][0].variables)
    points = math.prod(shape)
    total = sum(math.prod(part.field.shape) for run in runs for part in run)
    if total * count > MOST_VALUES_READ:
        raise InputError(
            f"{total * count:,} values are past the limit of {MOST_VALUES_READ:,}. Take fewer with {option('slice')}."
        )
    stride, done = math.ceil(total * count / most_values_kept(shape)), 0
    tallies: list[tuple[int, float, float]] = []

    def tally(piece: np.ndarray) -> None:
        nonlocal done
        flat = piece.ravel("K")
        tallies.extend(
            (one.size, one.mean(), one.var()) for one in np.array_split(flat, 1 + flat.size // 2**16) if one.size
        )
        monitor.progress("reading", done := done + piece.size, total)

    kept = [one for run in runs for one in _kept(run, stride, tally)]
    if not kept:
        where = " in some variable" if count > 1 else ""
        also = ", or its target has missing values" if runs[0][0].targets else ""
        raise InputError(f"{runs[0][0].name}: all of its snapshots hold only zeros or missing values{where}{also}.")
    for number in range(count):
        _require_no_blow_up([run[FIELD][:, number] for run in kept], stride)
    notes = [f"Every value was checked, and one snapshot in {stride} is used."] if stride > 1 else []
    if done < total:
        notes.append(f"At the ends of the record, {(total - done) // points:,} empty snapshots were left out.")
    variables = (
        kept[0].copy() if len(kept) == 1 else {name: np.concatenate([run[name] for run in kept]) for name in kept[0]}
    )
    times, lengths = variables.pop(TIMES), [len(run[FIELD]) for run in kept]
    variables = {name: own[:, 0] if own.shape[1] == 1 else own for name, own in variables.items()}
    return Loaded(variables, times, lengths, stride, done // points, pooled_moments(tallies), notes)


def _kept(run: Run, stride: int, tally: Callable[[np.ndarray], None]) -> Iterator[dict[str, np.ndarray]]:
    """For each member: every `stride`-th (variables, *space) snapshot between the empty ones at its ends."""
    members, _, *shape = run[0].field.shape
    starts = np.cumsum([0, *(part.length for part in run)]).tolist()
    counts = {name: len(views) for name in (FIELD, GIVEN) if (views := _views(run[0], name))}
    kept = {name: np.empty((members, math.ceil(starts[-1] / stride), own, *shape)) for name, own in counts.items()}
    keys = [(name, number) for name, own in counts.items() for number in range(own)]
    states = {key: np.empty((members, starts[-1]), np.uint8) for key in keys}
    for part, start in zip(run, starts, strict=False):
        for group, rows in _pieces(part):
            piece, at = part.along(0, group).along(1, rows), start + rows.start
            here, read = np.s_[group, at : at + piece.length], {}
            for key in keys:
                name, number = key
                with naming(_subject(part, name)):
                    view = _views(piece, name)[number]
                    read[key], states[key][here] = values.checked(view, zeros_are_values=name == GIVEN)
                chosen = read[key][:, -at % stride :: stride]
                kept[name][group, math.ceil(at / stride) :][:, : chosen.shape[1], number] = chosen
            complete = np.all([own[here] == COMPLETE for own in states.values()], axis=0)
            tally(read[FIELD, 0] if complete.all() else read[FIELD, 0][complete])

    if run[0].times is not None:
        times = np.concatenate([part.times for part in run])
    else:
        times = np.asarray(run[0].field.indices(1) if len(run) == 1 else range(starts[-1]), float)
    for member, filled in enumerate(np.all([own != EMPTY for own in states.values()], axis=0)):
        first, stop = int(filled.argmax()), len(filled) - int(filled[::-1].argmax())
        rows = slice(math.ceil(first / stride), math.ceil(stop / stride))
        if filled.any() and rows.stop > rows.start:
            for key, own in states.items():
                _require_complete(run, *key, member, first + np.flatnonzero(own[member, first:stop] != COMPLETE))
            yield {name: kept[name][member, rows] for name in counts} | {TIMES: times[::stride][rows]}


def _pieces(part: Part) -> Iterator[tuple[slice, slice]]:
    """Members and times to read together, in the order in which the file holds them."""
    (members, length, *shape), (run_axis, time_axis, *_) = part.field.shape, part.field.axes
    rows = max(1, VALUES_AT_ONCE // math.prod(shape))
    time_is_outer = run_axis is not None and time_axis is not None and time_axis < run_axis
    together = min(members, rows if time_is_outer else max(1, rows // length))
    for member in range(0, members, together):
        for first in range(0, length, rows // together):
            yield slice(member, member + together), slice(first, first + rows // together)


def _subject(part: Part, name: str) -> str:
    return part.name if name == FIELD else f"The target of {part.name}"


def _views(part: Part, name: str) -> tuple[Stored, ...]:
    return part.targets if name == GIVEN else part.variables


def _require_complete(run: Run, name: str, number: int, member: int, lacking: np.ndarray) -> None:
    """`lacking` has the rows of one member that lack values."""
    places, subjects = [], []
    for end in (0, -1) if len(lacking) else ():
        part = after(run, int(lacking[end]))[0].along(0, np.s_[member : member + 1]).along(1, np.s_[:1])
        field, view = part.field, _views(part, name)[number]
        absent = np.argwhere(values.missing(view.read()[0, 0], view.source))
        site = ", ".join(
            str(field.indices(axis)[at]) for axis, at in enumerate(absent[end] if len(absent) else [end], 2)
        )
        in_run = f"run {field.indices(0)[0]}, " if run[0].field.shape[0] > 1 else ""
        subjects.append(_subject(part, name))
        places.append(f"{in_run}snapshot {field.indices(1)[0]}, site {site}")
        places[-1] += "" if subjects[-1] == subjects[0] else f" of {part.name}"
    if places:
        raise InputError(
            f"{subjects[0]}: it has missing values (NaN, infinite, fill values, outside valid_range, or never written) "
            f"in {len(lacking):,} of its snapshots, from {places[0]} to {places[1]}, counting from 0. "
            f"Take a complete part with {option('slice')}, {option('select')} or {option('burn_in')}."
        )


def _require_no_blow_up(runs: list[np.ndarray], stride: int) -> None:
    ranges = [np.ptp(run.reshape(len(run), -1), axis=1) for run in runs]
    usual = np.quantile(np.concatenate(ranges), 0.9)
    for number, of_run in enumerate(ranges):
        if usual > 0 and len(wild := np.flatnonzero(of_run > BLOWN_UP_ABOVE * usual)):
            raise InputError(
                f"Run {number} spans {of_run.max() / usual:.2g} times its usual range, first at snapshot "
                f"{wild[0] * stride} of those read. If it blew up, leave that part out with {option('slice')}."
            )
