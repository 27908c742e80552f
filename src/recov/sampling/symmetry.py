"""Test whether a field's law is the same at every site, and find the modes where it is not.

Under shift symmetry, x̂_k is uncorrelated with every product of modes whose wavenumbers do not sum to k.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from recov.grid import Array, Grid, ring

ROWS_AT_ONCE = 1024

type Term = tuple[int, ...]
"""Signed wavenumbers of a product's factors; x̂₋ₚ is the conjugate of x̂ₚ."""
REACH = {2: 32, 3: 6}
"""The highest mode in the products that are tested, by degree. Single modes are all tested."""
MOST_ROWS, MOST_VALUES = 20_000, 2**22
FALSE_ALARMS = 0.01
TIME_MARGIN = 1.5
"""Short data understates autocorrelation times, and so overstates every t², by up to about this."""


def reach(term: Term) -> int:
    """The lowest cutoff at which all of a product's factors are observed."""
    return max(abs(p) for p in term)


def product_values(columns: Array, terms: list[Term]) -> Iterator[Array]:
    """Yield (terms, rows) complex products, a cache-sized batch of rows at a time."""
    xp, top = columns.__array_namespace__(), max(map(reach, terms), default=0)
    one = 2 * top + 1
    factors = np.array([[p + top for p in term] + [one] * (3 - len(term)) for term in terms], int)
    first, second, third = factors.reshape(-1, 3).T
    for start in range(0, len(columns), ROWS_AT_ONCE):
        used = columns[start : start + ROWS_AT_ONCE, :one]
        x = ring(used.shape[1]).complex_modes(used).T.copy()
        signed = xp.concatenate([x[:0:-1].conj(), x, xp.ones_like(x[:1])])
        values = signed[first]
        values *= signed[second]
        values *= signed[third]
        yield values


class Coupled(NamedTuple):
    targets: list[int]
    """Modes that depend on lower ones in a way that the symmetry forbids."""
    inputs: list[int]
    """The lower modes that they depend on, in any way."""


def has_profile(mean: np.ndarray, variance: np.ndarray, independent: np.ndarray) -> bool:
    """Whether the time mean varies along the ring. Each argument has an entry for each column past the first."""
    squared_t = mean**2 * independent / variance / TIME_MARGIN
    return bool(chdtrc(len(mean), squared_t.sum()) < FALSE_ALARMS or squared_t.max() > _threshold(len(mean)))


def coupled_modes(grid: Grid, fitting: np.ndarray, times: np.ndarray) -> Coupled:
    """On a ring. `fitting` has standardised columns, and `times` each mode's autocorrelation time in rows."""
    if not grid.is_ring:
        return Coupled([], [])
    sites, times = grid.size, times[: grid.top + 1]
    most = min(MOST_ROWS, MOST_VALUES // sites)
    step = max(round(float(np.median(times))), len(fitting) // most, 1)
    rows = fitting[::step][:most]
    k = np.arange(sites // 2 + 1)
    terms: list[Term] = [(p,) for p in range(1 - grid.top, grid.top)]
    for degree, highest in REACH.items():
        top = min(highest, grid.top - 1)
        terms += combinations_with_replacement(range(-top, top + 1), degree)

    modes = grid.complex_modes(rows - rows.mean(axis=0))
    sums, squares = np.zeros((len(terms), len(k)), complex), np.zeros((len(terms), len(k)))
    for start, values in zip(range(0, len(rows), ROWS_AT_ONCE), product_values(rows, terms), strict=True):
        target = modes[start : start + ROWS_AT_ONCE]
        sums += values @ target.conj()
        squares += np.abs(values) ** 2 @ np.abs(target) ** 2
    observable = np.array([reach(term) for term in terms])[:, None] < k
    squared_t = np.abs(sums) ** 2 / np.maximum(squares, 1e-300) / np.maximum(TIME_MARGIN * times / step, 1)
    significant = observable & (squared_t > _threshold(int(observable.sum())))

    forbidden = (np.array([sum(term) for term in terms])[:, None] - k) % sites != 0
    targets = np.flatnonzero((significant & forbidden).any(axis=0))
    inputs = {abs(p) for i in np.flatnonzero(significant[:, targets].any(axis=1)) for p in terms[i]}
    return Coupled(targets.tolist(), sorted(inputs))


def _threshold(tests: int) -> float:
    """On t², by Bonferroni's bound."""
    return float(2 * np.log(tests / FALSE_ALARMS))
