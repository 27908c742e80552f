"""Ridge regression of mode k on the products of retained modes that shift symmetry allows.

A shift by one site multiplies x̂_p by exp(−2πi·p/N). So x̂_p·x̂_q or x̂_p·x̂_q·x̂_r turns with x̂_k
only if its wavenumbers sum to k mod N, and every other product is uncorrelated with x̂_k.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from recov.blocks import Known
from recov.cells import Cell
from recov.estimators import Model
from recov.products import Term, product_values, reach
from recov.progress import UNWATCHED, Monitor
from recov.question import Question

PENALTIES = 10.0 ** np.arange(-8, 2.1, 0.5)
"""Ridge penalties, as shares of each term's mean square. The validation block picks one a cell."""


@cache
def allowed_terms(k: int, sites: int, cubic_terms: int) -> list[Term]:
    """Every quadratic product of modes below k, and the cubic ones of as many cutoffs as fit in
    `cubic_terms`. They are sorted by reach, so the terms of a cutoff are a prefix.
    """

    def products(degree: int, k_cut: int) -> list[Term]:
        terms = []
        for head in combinations_with_replacement(range(-k_cut, k_cut + 1), degree - 1):
            last = (k - sum(head) + k_cut) % sites - k_cut
            if head[-1] <= last <= k_cut:
                terms.append((*head, last))
        return terms

    cubic: list[Term] = []
    for k_cut in range(k):
        wider = products(3, k_cut)
        if len(wider) > cubic_terms:
            break
        cubic = wider
    return sorted(products(2, k - 1) + cubic, key=reach)


def fit(
    known: Known,
    cells: Sequence[Cell],
    *,
    cubic_terms: int,
    highest_mode: int,
    independent_rows: float = np.inf,
    monitor: Monitor = UNWATCHED,
) -> Model:
    """Per mode, one Gram matrix serves every cutoff: row k_cut of `weights.k` is that cell's fit.

    The penalty is at least the number of terms over `independent_rows`. In a short record, the validation block
    is too noisy to be trusted with a smaller one.
    """
    sites = known.question.sites
    model: Model = {"sites": sites, "cubic_terms": cubic_terms}
    modes = sorted({k for k, _ in cells if k <= highest_mode})
    for done, k in enumerate(modes, 1):
        terms = allowed_terms(k, sites, cubic_terms)
        fitted, held_out = (moments(block, terms, k) for block in (known.fitting, known.validation))
        weights = np.zeros((k, len(terms)), complex)
        counts = np.searchsorted([reach(term) for term in terms], range(k), side="right")
        for count in set(counts) - {0}:
            weights[counts == count, :count] = _ridge(fitted, held_out, count, PENALTIES + count / independent_rows)
        model[f"weights.{k}"] = weights
        monitor.progress("regressing", done, len(modes))
    return model


def predict(model: Model, question: Question, observed: np.ndarray, modes: list[int]) -> list[np.ndarray]:
    guesses = []
    for k in modes:
        terms, weights = fitted_terms(model, k, question.cutoff_of(observed))
        guess = np.concatenate([weights.astype(np.complex64) @ v for v in product_values(observed, terms)])
        parts = 1 if 2 * k == model["sites"] else 2
        guesses.append(np.stack([guess.real, guess.imag][:parts], axis=1))
    return guesses


def covers(model: Model, question: Question, cell: Cell) -> bool:
    return f"weights.{cell[0]}" in model


def fitted_modes(model: Model) -> list[int]:
    return sorted(int(name.removeprefix("weights.")) for name in model if name.startswith("weights."))


def fitted_terms(model: Model, k: int, k_cut: int) -> tuple[list[Term], np.ndarray]:
    """The products that one cell uses, and their complex weights."""
    terms = allowed_terms(k, int(model["sites"]), int(model["cubic_terms"]))
    terms = [term for term in terms if reach(term) <= k_cut]
    return terms, model[f"weights.{k}"][k_cut, : len(terms)]


def moments(block: np.ndarray, terms: list[Term], k: int) -> np.ndarray:
    """The Hermitian matrix of mean products of the terms and, in its last row and column, x̂_k."""
    count = len(terms) + 1
    gram = np.zeros((2 * count, 2 * count))
    for values in product_values(block, [*terms, (k,)]):
        parts = np.concatenate([values.real, values.imag])
        gram += parts @ parts.T  # real and symmetric, which is half the work of the complex product
    re, im = slice(count), slice(count, None)
    return (gram[re, re] + gram[im, im] + 1j * (gram[re, im] - gram[im, re])) / len(block)


def _ridge(fitted: np.ndarray, held_out: np.ndarray, count: int, penalties: np.ndarray) -> np.ndarray:
    """Weights of the first `count` terms, at the penalty with the least validation error."""
    size = np.sqrt(np.diag(fitted)[:count].real)
    size[size == 0] = 1  # a factor holds only round-off
    spectrum, vectors = np.linalg.eigh(fitted[:count, :count] / np.outer(size, size))
    projection = vectors.conj().T @ (fitted[:count, -1] / size)
    candidates = vectors @ (projection[:, None] / (spectrum.clip(0)[:, None] + penalties)) / size[:, None]
    excess = held_out[:count, :count] @ candidates - 2 * held_out[:count, -1:]
    return candidates[:, np.argmin(np.sum(candidates.conj() * excess, axis=0).real)]
