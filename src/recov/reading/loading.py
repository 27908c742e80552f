"""One pass over the runs: check every value, and keep as many snapshots as a map can use."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recov.errors import InputError, naming
from recov.options import option
from recov.reading import values
from recov.reading.joining import Part, Run
from recov.runtime.progress import Monitor
from recov.snapshots import FIELD, GIVEN, MOST_VALUES_KEPT, pooled_moments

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


def sample(run: Run) -> np.ndarray:
    """A few complete (rows, *space) snapshots from all over a run, in the type that they were read in."""
    rows = max(FEWEST_SAMPLED_ROWS, SAMPLED_VALUES // math.prod(run[0].field.shape[2:]))
    parts, found = run[:: math.ceil(len(run) / FEWEST_SAMPLED_ROWS)], []
    for part in parts:
        with naming(part.name):
            runs = min(part.field.shape[0], math.ceil(rows / part.length))
            stored = values.read(part.field.sampled(runs, math.ceil(rows / len(parts))))
        stored = stored.reshape(-1, *stored.shape[2:])
        flat = stored.reshape(len(stored), -1)
        found.append(stored[~values.missing(flat, part.field.source).any(axis=1) & flat.any(axis=1)])
    return np.concatenate(found) if any(map(len, found)) else np.ones_like(stored)


def load(runs: Sequence[Run], monitor: Monitor) -> Loaded:
    points = math.prod(runs[0][0].field.shape[2:])
    total = sum(math.prod(part.field.shape) for run in runs for part in run)
    if total > MOST_VALUES_READ:
        raise InputError(
            f"{total:,} values are past the limit of {MOST_VALUES_READ:,}. Take fewer with {option('slice')}."
        )
    stride, tallies, done = math.ceil(total / MOST_VALUES_KEPT), [], 0

    def tally(piece: np.ndarray) -> None:
        nonlocal done
        flat = piece.ravel("K")
        tallies.extend(
            (one.size, one.mean(), one.var()) for one in np.array_split(flat, 1 + flat.size // 2**16) if one.size
        )
        monitor.progress("reading", done := done + piece.size, total)

    kept = [one for run in runs for one in _kept(run, stride, tally)]
    if not kept:
        raise InputError(f"{runs[0][0].name}: all of its snapshots are empty: they hold zeros or missing values.")
    _require_no_blow_up([run[FIELD] for run in kept], stride)
    notes = [f"Every value was checked, and one snapshot in {stride} is used."] if stride > 1 else []
    if done < total:
        notes.append(f"At the ends of the record, {(total - done) // points:,} empty snapshots were left out.")
    variables = {name: np.concatenate([run[name] for run in kept]) for name in kept[0]}
    times, lengths = variables.pop(TIMES), [len(run[FIELD]) for run in kept]
    return Loaded(variables, times, lengths, stride, done // points, pooled_moments(tallies), notes)


def _kept(run: Run, stride: int, tally: Callable[[np.ndarray], None]) -> Iterator[dict[str, np.ndarray]]:
    """For each member: every `stride`-th snapshot between the empty ones at its ends."""
    members, _, *shape = run[0].field.shape
    starts = np.cumsum([0, *(part.length for part in run)]).tolist()
    names = [FIELD] if run[0].given is None else [FIELD, GIVEN]
    kept = {name: np.empty((members, math.ceil(starts[-1] / stride), *shape)) for name in names}
    empty = {name: np.zeros((members, starts[-1]), bool) for name in names}
    for part, start in zip(run, starts, strict=False):
        holes: dict[str, list[tuple[int, str, str]]] = {name: [] for name in names}
        for group, rows in _pieces(part):
            piece, at = part.along(0, group).along(1, rows), start + rows.start
            read, here = {}, (group, slice(at, at + piece.length))
            for name, view in zip(names, (piece.field, piece.given), strict=False):
                with naming(_subject(part, name)):
                    read[name], absent, empty[name][here] = values.checked(view, zeros_are_values=name == GIVEN)
                blank = empty[FIELD][here] | empty[name][here]
                if absent is not None and (found := np.argwhere(absent & ~blank[..., None])).size:
                    ends = (_place(part, group.start + m, rows.start + t, site) for m, t, site in found[[0, -1]])
                    holes[name].append((len(found), *ends))
                chosen = read[name][:, -at % stride :: stride]
                kept[name][group, math.ceil(at / stride) :][:, : chosen.shape[1]] = chosen
            if not any(holes.values()):
                tally(read[FIELD][~blank] if blank.any() else read[FIELD])
        for name, own in holes.items():
            if own:
                raise _missing(_subject(part, name), sum(count for count, *_ in own), own[0][1], own[-1][2])

    def place(member: int, row: int, site: int) -> tuple[Part, str]:
        index = int(np.searchsorted(starts, row, side="right")) - 1
        return run[index], _place(run[index], member, row - starts[index], site)

    if run[0].times is not None:
        times = np.concatenate([part.times for part in run])
    else:
        times = np.asarray(run[0].field.indices(1) if len(run) == 1 else range(starts[-1]), float)
    for member, blank in enumerate(empty[FIELD] | empty[names[-1]]):
        first, stop = int(blank.argmin()), len(blank) - int(blank[::-1].argmin())
        for name in names if not blank.all() else ():
            if len(gaps := first + np.flatnonzero(empty[name][member, first:stop])):
                (part, begin), (_, end) = place(member, gaps[0], 0), place(member, gaps[-1], math.prod(shape) - 1)
                raise _missing(_subject(part, name), len(gaps) * math.prod(shape), begin, end)
        rows = slice(math.ceil(first / stride), math.ceil(stop / stride))
        if not blank.all() and rows.stop > rows.start:
            yield {name: kept[name][member, rows] for name in names} | {TIMES: times[::stride][rows]}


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


def _place(part: Part, member: int, row: int, point: int) -> str:
    field = part.field
    run = f"run {field.indices(0)[member]}, " if field.shape[0] > 1 else ""
    site = [field.indices(axis)[at] for axis, at in enumerate(np.unravel_index(point, field.shape[2:]), 2)]
    return f"{run}snapshot {field.indices(1)[row]}, site {', '.join(map(str, site))}"


def _missing(subject: str, count: int, first: str, last: str) -> InputError:
    return InputError(
        f"{subject}: it has missing values (NaN, infinite, fill values, outside valid_range, or never written): "
        f"{count:,}, {f'at {first}' if count == 1 else f'from {first} to {last}'}, counting from 0. "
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
