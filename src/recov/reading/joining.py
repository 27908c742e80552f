"""Put snapshots in order of time, and join the files that continue one another into runs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from recov import calendars
from recov.reading import clocks
from recov.reading.stored import Stored

ALIKE_BELOW = 0.25
"""Of the variance: the squared difference up to which two snapshots at one time are the same state."""


class Part(NamedTuple):
    """A source, or a stretch of one."""

    name: str
    field: Stored
    """(run, time, *space)."""
    others: tuple[Stored, ...] = ()
    """Likewise for any further variables."""
    targets: tuple[Stored, ...] = ()
    """The user's own. They may have length 1 along the axes of space."""
    times: Any = None
    """As numbers, if they are known."""

    @property
    def length(self) -> int:
        return self.field.shape[1]

    @property
    def variables(self) -> tuple[Stored, ...]:
        return self.field, *self.others

    def along(self, axis: int, index: slice | np.ndarray) -> Self:
        field, *others = (view.along(axis, index) for view in self.variables)
        size = self.field.shape[axis]
        targets = tuple(view.along(axis, index) if view.shape[axis] == size else view for view in self.targets)
        times = self.times[index] if axis == 1 and self.times is not None else self.times
        return type(self)(self.name, field, tuple(others), targets, times)


type Run = list[Part]
"""If the parts have a run axis, it stands for that many runs."""


def runs_of(parts: Sequence[Part], *, by_files: bool) -> tuple[list[Run], float, list[str]]:
    """The runs, the days in their calendar's year or 0, and what was decided."""
    read = [_clock(part.field) for part in parts]
    kinds = {kind for _, kind in read}
    comparable = len(kinds) == 1 and all(times is not None for times, _ in read)
    parts = [part._replace(times=times) for part, (times, _) in zip(parts, read, strict=True)]
    if by_files and not (comparable and len({part.times[0] for part in parts}) > len(parts) / 2):
        return (
            [[part._replace(times=None) for part in sorted(parts, key=_natural)]],
            0,
            ["The files are in order of name."],
        )

    notes: list[str] = []
    by_label: dict[Any, list[Part]] = defaultdict(list)
    for part in parts:
        for label, own in _by_run(part):
            by_label[label, own.field.shape[0]] += _stretches(own, notes)
    if not comparable:
        return [[part._replace(times=None)] for own in by_label.values() for part in own], 0, notes
    year = kind if isinstance(kind := kinds.pop(), float) else 0
    runs = [run for own in by_label.values() for run in _joined(own, has_dates=bool(year))]
    if (count := sum(map(len, by_label.values()))) > len(runs):
        notes.append(f"By their times, {count:,} files or stretches were joined into {len(runs):,}.")
    if overlap := sum(part.length for part in parts) - sum(part.length for run in runs for part in run):
        notes.append(f"Where a restart overlaps what came before, {overlap:,} earlier snapshots were left out.")
    return runs, year, notes


def after(run: Run, burn_in: int) -> Run:
    starts = np.cumsum([0, *(part.length for part in run)])[:-1].tolist()
    pairs = zip(run, starts, strict=True)
    return [part.along(1, np.s_[max(0, burn_in - at) :]) for part, at in pairs if at + part.length > burn_in]


def _clock(field: Stored) -> tuple[np.ndarray | None, float | str]:
    """The times, and the calendar's year or else their units."""
    own = field.coordinate(1)
    values = own.values if own.role or own.values is None else clocks.as_times("", own.values)  # a counter may be dates
    if values is None or not ((year := calendars.year_of(values)) or values.dtype.kind in "fium"):
        return None, ""
    times = pd.Series(calendars.as_numbers(values)).ffill().bfill().to_numpy()
    return (None, "") if np.isnan(times[0]) else (times, year or own.units)


def _natural(part: Part) -> list[Any]:
    """t9 comes before t10, and t0.25 before t0.5."""
    pieces = re.split(r"(\d+(?:\.\d+)?(?:e[-+]\d+)?)", part.name)
    return [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _by_run(part: Part) -> Iterator[tuple[Any, Part]]:
    if (labels := part.field.coordinate(1).runs) is None:
        yield None, part
    else:
        groups = pd.Series(labels).groupby(labels, dropna=False).indices
        yield from ((label, part.along(1, rows)) for label, rows in groups.items())


def _stretches(part: Part, notes: list[str]) -> list[Part]:
    """Rows out of order are sorted. A clock that now and then goes back starts a new stretch each time."""
    if part.times is None or np.all((steps := np.diff(part.times)) > 0):
        return [part]
    order = np.argsort(part.times, kind="stable")
    sorted_steps = np.diff(part.times[order])
    if np.mean(steps < 0) > 0.25 or sorted_steps.min() > np.median(sorted_steps) / 2:
        notes.append("The snapshots were sorted by their time or index.")
        return [part.along(1, order)]
    ends = np.flatnonzero(steps <= 0 if np.mean(steps == 0) < 0.05 else steps < 0) + 1
    return [part.along(1, np.s_[start:stop]) for start, stop in pairwise([0, *ends.tolist(), part.length])]


def _joined(stretches: list[Part], *, has_dates: bool) -> list[Run]:
    """Dates belong to one history whatever their gaps. On a model's own clock, a gap ends the run."""
    steps = np.concatenate([np.diff(part.times[:1000]) for part in stretches])
    reach = 1.5 * np.quantile(steps, 0.95) if len(steps) and not has_dates else np.inf
    runs: list[Run] = []
    ordered = sorted(stretches, key=lambda part: (part.times[0], _natural(part)))
    for start, together in groupby(ordered, lambda part: part.times[0]):
        waiting, before = [run for run in runs if start - run[-1].times[-1] <= reach], None
        ends = {id(run): run[-1].field.along(1, -1).read() for run in waiting if len(waiting) > 1}
        for part in together:
            if before and part.length == 1 == before.length and np.array_equal(part.field.read(), before.field.read()):
                continue
            before, possible = part, [run for run in waiting if _continues(part, run)]
            if not possible:
                runs.append([part])
                continue
            run, cut = possible[0], start - (np.median(steps) / 4 if len(steps) else 0)
            if len(possible) > 1:  # members go by the order of their names, unless the values clearly pair them
                first = part.field.along(1, 0).read()
                jumps = np.nan_to_num([np.mean(np.abs(ends[id(one)] - 1.0 * first) ** 2) for one in possible])
                run = possible[int(jumps.argmin())] if jumps.min() < ALIKE_BELOW * jumps[0] else run
            waiting = [one for one in waiting if one is not run]
            while run and run[-1].times[-1] >= cut:
                last = run.pop()
                run += [last.along(1, np.s_[: np.searchsorted(last.times, cut)])] if last.times[0] < cut else []
            run.append(part)
    return runs


def _continues(part: Part, run: Run) -> bool:
    """It starts after the run's end, or it restarts from one of the run's states and goes further."""
    start, end = part.times[0], run[-1].times[-1]
    if start > end or part.times[-1] <= end:
        return start > end
    earlier = next(one for one in reversed(run) if one.times[0] <= start)
    at = int(np.abs(earlier.times - start).argmin())
    difference = earlier.field.along(1, at).read().astype(complex) - part.field.along(1, 0).read()
    return np.mean(np.abs(difference) ** 2) <= ALIKE_BELOW * np.nanvar(part.field.sampled(4, 32).read(), axis=1).mean()
