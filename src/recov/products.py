"""Products of Fourier modes."""

from collections.abc import Iterator

import numpy as np

from recov import fourier

ROWS_AT_ONCE = 1024

Term = tuple[int, ...]
"""Signed wavenumbers of a product's factors; x̂₋ₚ is the conjugate of x̂ₚ."""


def reach(term: Term) -> int:
    """The lowest cutoff at which all of a product's factors are observed."""
    return max(abs(p) for p in term)


def product_values(columns: np.ndarray, terms: list[Term]) -> Iterator[np.ndarray]:
    """Yield (terms, rows) complex products, a cache-sized batch of rows at a time."""
    top = max(map(reach, terms), default=0)
    one = 2 * top + 1
    factors = np.array([[p + top for p in term] + [one] * (3 - len(term)) for term in terms], int)
    first, second, third = factors.reshape(-1, 3).T
    for start in range(0, len(columns), ROWS_AT_ONCE):
        x = fourier.complex_modes(columns[start : start + ROWS_AT_ONCE, :one]).T
        signed = np.ascontiguousarray(np.concatenate([x[:0:-1].conj(), x, np.ones_like(x[:1])]))
        values = signed[first]
        values *= signed[second]
        values *= signed[third]
        yield values
