"""One pass over the oriented arrays: check every value, and keep as many snapshots as a map can use."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recov.errors import InputError, naming
from recov.grid import ring
from recov.options import option
from recov.reading import edges, values
from recov.reading.coordinates import FEWEST_SITES, MOST_SITES
from recov.reading.stored import Stored
from recov.runtime.progress import Monitor
from recov.snapshots import FIELD, GIVEN, MOST_VALUES_KEPT, Provenance, Snapshots, pooled_moments

VALUES_AT_ONCE = 2**22
MOST_VALUES_READ = 2**33
BLOWN_UP_ABOVE = 1000


class Part(NamedTuple):
    name: str
    field: Stored
    """(time, site) or (member, time, site)."""
    given: Stored | None = None
    """The user's own target, in the same shape."""


def load(label: str, parts: Sequence[Part], monitor: Monitor) -> Snapshots:
    levels = []
    for part in parts:
        with naming(part.name):
            _require_size(part.field)
            levels.append(values.round_off(edges.sample(part.field), part.field.attrs))
    if len({part.field.shape[-1] for part in parts}) > 1:
        sizes = ", ".join(f"{part.name} has {part.field.shape[-1]}" for part in parts[:8])
        raise InputError(f"The runs differ in their number of sites: {sizes}.")
    sites = parts[0].field.shape[-1]
    total = sum(int(np.prod(part.field.shape)) for part in parts)
    if total > MOST_VALUES_READ:
        raise InputError(
            f"{total:,} values are past the limit of {MOST_VALUES_READ:,}. Take fewer with {option('slice')}."
        )

    stride = math.ceil(total / MOST_VALUES_KEPT)
    moments: list[tuple[int, float, float]] = []

    def tally(piece: np.ndarray) -> None:
        moments.append((piece.size, piece.mean(), piece.var()))
        monitor.progress("reading", sum(count for count, _, _ in moments), total)

    runs, given = [], []
    for part in parts:
        with naming(part.name):
            runs += _thinned(_checked_pieces(part.field), stride, tally)
        if part.given is not None:
            with naming(f"The target of {part.name}"):
                given += _thinned(_checked_pieces(part.given, zeros_are_values=True), stride, lambda _: None)

    notes = list(dict.fromkeys(note for part in parts for note in part.field.notes))
    if stride > 1:
        notes.append(f"Every value was checked, and one snapshot in {stride} is used.")
    _require_no_blow_up(runs, stride)
    variables = {name: np.concatenate(own) for name, own in {FIELD: runs, GIVEN: given}.items() if own}
    provenance = Provenance([part.name for part in parts], total // sites, *pooled_moments(moments), notes)
    return Snapshots(label, ring(sites), variables, [len(run) for run in runs], stride, max(levels), provenance)


def _thinned(
    pieces: Iterator[tuple[int, np.ndarray]], stride: int, tally: Callable[[np.ndarray], None]
) -> list[np.ndarray]:
    """Every `stride`-th snapshot of each run."""
    runs: list[list[np.ndarray]] = []
    for first, piece in pieces:
        tally(piece)
        kept = np.ascontiguousarray(piece[:, -first % stride :: stride])
        if first:
            runs[-1].append(kept[0])
        else:
            runs += [[run] for run in kept]
    return [np.concatenate(runs.pop(0)) for _ in range(len(runs))]


def _require_size(field: Stored) -> None:
    if not FEWEST_SITES <= field.shape[-1] <= MOST_SITES:
        raise InputError(
            f"it has {field.shape[-1]:,} sites, and the limits are {FEWEST_SITES} to {MOST_SITES:,}. "
            f"If its axes were misread, name them with {option('time_axis')} and {option('site_axis')}."
        )


def _require_no_blow_up(runs: list[np.ndarray], stride: int) -> None:
    ranges = [np.ptp(run, axis=1) for run in runs]
    usual = np.quantile(np.concatenate(ranges), 0.9)
    for number, of_run in enumerate(ranges):
        if usual > 0 and len(wild := np.flatnonzero(of_run > BLOWN_UP_ABOVE * usual)):
            raise InputError(
                f"Run {number} spans {of_run.max() / usual:.2g} times its usual range, first at snapshot "
                f"{wild[0] * stride} of those read. If it blew up, leave that part out with {option('slice')}."
            )


def _checked_pieces(field: Stored, *, zeros_are_values: bool = False) -> Iterator[tuple[int, np.ndarray]]:
    """Yield (member, time, site) values of whole runs, or of a stretch of one, with their first time."""
    *members, length, sites = field.shape
    rows = max(1, VALUES_AT_ONCE // sites)
    together = max(1, rows // length)
    count, places = 0, []
    for member in range(0, members[0] if members else 1, together):
        group = field.along(0, slice(member, member + together)) if members else field
        for first in range(0, length, rows):
            try:
                stored = group.along(len(members), slice(first, first + rows)).read()
            except Exception as error:  # each library has its own ways to report a damaged chunk
                raise InputError(f"its values cannot be read: {error}") from error
            stored = stored.reshape(-1, *stored.shape[-2:])
            absent = values.missing(stored, field.attrs) | (False if zeros_are_values else _unwritten(stored))
            if absent.any():
                count += int(absent.sum())
                ends = np.unravel_index(np.flatnonzero(absent)[[0, -1]], absent.shape)
                for run, time, site in zip(*ends, strict=True):
                    in_run = f"run {member + run}, " if members else ""
                    snapshot = field.picks[field.axes[-2]][first + time]
                    places.append(f"{in_run}snapshot {snapshot}, site {site} ({stored[run, time, site]:g})")
            elif not count:
                yield first, values.decoded(stored, field.attrs)
    if count:
        where = f"at {places[0]}" if count == 1 else f"from {places[0]} to {places[-1]}"
        raise InputError(
            f"it has missing values (NaN, infinite, fill values or unwritten zeros): {count:,}, {where}, "
            f"counting from 0. Take a complete stretch with {option('slice')} or {option('burn_in')}."
        )


def _unwritten(stored: np.ndarray) -> np.ndarray:
    """Successive snapshots of nothing but zeros: an array that was allocated and not filled."""
    filled = np.count_nonzero(stored, axis=2)
    sparse = filled.sum() < 0.9 * stored.shape[2] * np.count_nonzero(filled)  # then zeros are ordinary values
    empty = (filled == 0) & ~sparse
    twice = empty[:, 1:] & empty[:, :-1]
    return (np.pad(twice, ((0, 0), (1, 0))) | np.pad(twice, ((0, 0), (0, 1))))[..., None]
