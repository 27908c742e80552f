"""What is saved at the edges of a field but is no part of it: counters, labels, padding and repeated sites."""

from dataclasses import replace

import numpy as np

from recov.errors import InputError
from recov.options import option, option_set
from recov.reading.stored import FEWEST_SITES, Coordinate, Stored

MOST_REPEATED = 17
SAME_WITHIN = 5e-6
"""As a share of the field's range: what float32 arithmetic leaves between values that should be equal."""
FEWEST_ROWS = 16
UNLIKE_ABOVE, RELATED_ABOVE = 5, 0.2


def evenly_spaced(values: np.ndarray, within: float = 0.02) -> bool:
    """Whether nearly all steps are one and the same, as in an index, a grid or a clock that restarts."""
    steps = np.diff(np.real(values).astype(float))
    usual = np.median(steps) if len(steps) >= FEWEST_SITES - 1 else 0
    return bool(usual != 0 and np.mean(np.abs(steps - usual) <= within * abs(usual)) > 0.9)


def counts(values: np.ndarray) -> bool:
    """Evenly spaced, or long and either never falling or evenly spaced once sorted."""
    real = np.real(values).astype(float)
    rises = real[-1] > real[0] and np.all(np.diff(real) >= 0)
    return evenly_spaced(real) or bool(len(real) >= 50 and (rises or evenly_spaced(np.sort(real))))


def without_counters(view: Stored, axis: int, along: int) -> Stored:
    """Drop an index, a time or a grid from the ends of one axis. It becomes the coordinate `along` the other."""
    size = view.shape[axis]
    if size in (1, 3, FEWEST_SITES) or view.shape[along] < FEWEST_SITES or view.coordinate(axis).values is not None:
        return view
    table = view
    for other in set(range(len(view.shape))) - {axis, along}:
        table = table.along(other, np.s_[:1])
    table = table.ordered([axis, along])
    ends = np.r_[: min(4, size), size - 2 : size]
    lines = np.vstack([table.along(0, end).along(1, np.s_[: 2**14]).read() for end in (np.s_[:4], np.s_[-2:])])
    counting = list(map(counts, lines))
    lead, trail = counting.index(False) if False in counting[:4] else 0, int(counting[-1] and not counting[-2])
    if not (dropped := [*range(lead), *[len(ends) - 1] * trail]):
        return view
    own = view.coordinates.get(view.axes[along], Coordinate())
    if own.values is None:
        distinct = {line: np.unique(lines[line]).size for line in dropped}
        line = max(dropped, key=distinct.__getitem__)
        finest = table.along(0, int(ends[line]))
        picks = [range(view.source.shape[a]) if a == view.axes[along] else p for a, p in enumerate(finest.picks)]
        own = own._replace(values=replace(finest, picks=picks).read().real)
    view = replace(view, coordinates={**view.coordinates, view.axes[along]: own}).along(
        axis, np.s_[lead : size - trail]
    )
    which = f"{'column' if axis > along else 'row'} {', '.join(map(str, ends[dropped]))}"
    return view.noting(f"Left out {which}: its values count up steadily, like a time or an index.")


def of_table(view: Stored) -> Stored:
    """Without the counters among its outer columns and rows, if it has just two axes that are longer than 1."""
    long = [axis for axis, size in enumerate(view.shape) if size > 1]
    return without_counters(without_counters(view, *long[::-1]), *long) if len(long) == 2 else view


def repeated_sites(sample: np.ndarray) -> int:
    """How many of the last sites of (rows, sites) values repeat the first, as an endpoint or ghost cells do."""
    x = sample.astype(float)
    rounding = 2 * np.finfo(sample.dtype if sample.dtype == np.float32 else float).eps * np.abs(x).max()
    tolerance = SAME_WITHIN * np.ptp(x) / 2 + rounding
    for count in range(1, min(MOST_REPEATED, x.shape[1] - FEWEST_SITES, x.shape[1] // 2 - 1) + 1):
        ends = float(abs(x[:, :count] - x[:, -count:]).max())
        neighbours = float(abs(x[:, :count] - x[:, 1 : count + 1]).max())
        if ends <= tolerance and 100 * max(0, ends - rounding) < neighbours and 4 * ends < neighbours:
            return count if np.ptp(x[:, :count], axis=0).all() else 0  # walls and padding are equal too
    return 0


def require_only_sites(sample: np.ndarray, field: Stored, axis: int, name: str, *, confirmed: bool) -> None:
    """`sample` has (rows, sites) values along an `axis` of the field. If `confirmed`, only padding is refused."""
    x = sample.astype(float)
    spread, confirmation = np.ptp(x, axis=0), f" If they are sites, add {option_set('site_axis', name)}."
    if len(x) < FEWEST_ROWS or not spread.any():
        return
    for sign, odd in _oddities(x, spread)[: 2 if confirmed else None]:
        lead, trail = int(odd.argmin()), int(odd[::-1].argmin())
        if odd.sum() == lead + trail > (1 if confirmed else 0):
            columns = np.asarray(field.indices(axis))
            kept = f"{columns[~odd].min()}:{columns[~odd].max() + 1}"
            index = ",".join(kept if own == field.axes[axis] else ":" for own in range(len(field.picks)))
            raise InputError(
                f"its outer columns {', '.join(map(str, columns[odd][:12]))} {sign}. If they are padding, dates or "
                f"labels, leave them out with {option_set('slice', index)}. If they are walls, the field is not "
                f"periodic, and needs {option('bounded')}.{'' if confirmed else confirmation}"
            )
    if not confirmed and (dead := still(x, spread) & (np.roll(spread, 1) > spread.max() / 100)).any():
        raise InputError(
            f"its site {field.indices(axis)[int(dead.argmax())]} never changes, while those beside it do, so it may be "
            f"missing. If it is held fixed, add {option_set('site_axis', name)}."
        )
    sizes = np.median(np.abs(x - np.median(x, axis=0)), axis=0)
    low, high = np.quantile(sizes, [0.15, 0.85])
    falls = np.median(sizes[:3]) > UNLIKE_ABOVE * np.median(sizes[-3:]) or high > UNLIKE_ABOVE**2 * low
    steps = np.diff(x, axis=0) / spread.clip(1e-300)
    neighbours = np.abs(np.sum(steps[:, 1:] * steps[:, :-1])) / (np.sum(steps**2) or 1)
    if not confirmed and falls and high > 2 * low > 0 and neighbours < RELATED_ABOVE:
        raise InputError(
            f"its columns are unrelated to their neighbours and differ {high / low:.2g} times in size, as Fourier "
            f"coefficients do. Transform them to values on a grid first.{confirmation}"
        )


def require_no_ghost_cells(sample: np.ndarray, name: str) -> None:
    """Along a bounded axis, of (rows, sites) values."""
    equal = sample[:, 1:] == sample[:, :-1]
    if len(sample) >= FEWEST_ROWS and equal.mean() < 0.4 and equal[:, [0, -1]].all(axis=0).any():
        raise InputError(
            f"along its axis {name}, an outer site only copies its neighbour, as a ghost cell does. "
            f"Leave it out with {option('slice')}."
        )


def still(x: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Columns that never change, unless that may be chance, as in rain, or the field dies away towards them."""
    moving = spread[spread > 0]
    by_chance = np.mean(x[1:, spread > 0] == x[:-1, spread > 0]) ** (len(x) / 16) > 1e-4
    return (spread == 0) & (not by_chance) & (max(moving[0], moving[-1]) > 1e-3 * moving.max())


def _oddities(x: np.ndarray, spread: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Ways for columns to be unlike the rest. A field that dies away or grows smoothly shows none."""
    ranked, same = np.sort(spread), np.all(x[:, 1:] == x[:, :-1], axis=0) & (np.mean(x[:, 1:] == x[:, :-1]) < 0.4)
    copies = np.r_[np.logical_and.accumulate(same), False] | np.r_[False, np.logical_and.accumulate(same[::-1])[::-1]]
    leaps = np.flatnonzero(ranked[1:] > UNLIKE_ABOVE * ranked[:-1])
    leaps = leaps[(leaps >= len(spread) // 2) & (ranked[leaps] > 0)]
    return [
        ("never change", still(x, spread)),
        ("only copy their neighbours", copies & (spread > 0)),
        ("hold only whole numbers, as dates and labels do", np.all(x == x.round(), axis=0) & (spread > 0)),
        ("vary far more than the others", spread > ranked[leaps[0] if len(leaps) else -1]),
    ]
