"""Products of the Fourier modes of a ring."""

from collections.abc import Iterator

import numpy as np

from recov.grid import Array, ring

ROWS_AT_ONCE = 1024

type Term = tuple[int, ...]
"""Signed wavenumbers of a product's factors; x̂₋ₚ is the conjugate of x̂ₚ."""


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
