"""Ridge regression of mode k on the products of retained modes that shift symmetry allows.

A shift by one site multiplies x̂_p by exp(−2πi·p/N). So x̂_p·x̂_q or x̂_p·x̂_q·x̂_r turns with x̂_k
only if its wavenumbers sum to k mod N, and every other product is uncorrelated with x̂_k.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement
from typing import Self

import equinox as eqx
import numpy as np

from recov.errors import InputError
from recov.estimators.base import Cost, Estimator, Model, needs_the_papers_question
from recov.grid import Array
from recov.options import option, setting
from recov.runtime.progress import Monitor
from recov.sampling.blocks import TrainingData
from recov.sampling.split import FITTING_SHARE, Sizes
from recov.sampling.summary import LITTLE_DATA_BELOW, DataSummary
from recov.sampling.symmetry import Term, product_values, reach
from recov.tasks import Question, Task
from recov.tasks.cells import Cell

MOST_SITES = 128
"""By default, at fixed sizes. The products grow in number with the ring, and their cost as its cube."""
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


class TriadModel(Model):
    ESTIMATOR = "triad"

    cubic_terms: int = eqx.field(static=True)
    modes: tuple[int, ...] = eqx.field(static=True)
    weights: list[Array]
    """For each of the modes, complex (cutoffs, terms) weights."""

    def __call__(self, observed: Array, k_cut: int, modes: Sequence[int]) -> Array:
        xp, columns = observed.__array_namespace__(), []
        for k in modes:
            terms, weights = self.terms(k, k_cut)
            guess = xp.concatenate([weights.astype(np.complex64) @ v for v in product_values(observed, terms)])
            columns += [guess.real] if 2 * k == self.task.grid.size else [guess.real, guess.imag]
        return xp.stack(columns, axis=1)

    def covers(self, cell: Cell) -> bool:
        return cell[0] in self.modes

    def terms(self, k: int, k_cut: int) -> tuple[list[Term], Array]:
        """The products that one cell uses, and their weights."""
        terms = [term for term in allowed_terms(k, self.task.grid.size, self.cubic_terms) if reach(term) <= k_cut]
        return terms, self.weights[self.modes.index(k)][k_cut, : len(terms)]


@dataclass(frozen=True)
class Triad(Estimator):
    """Regression on products of modes."""

    MODEL = TriadModel

    cubic_terms: int = setting(
        48,
        "A mode gets its cubic products up to the cutoff at which they would outnumber this. 0 for none.",
        ge=0,
        le=2000,
    )
    highest_mode: int = setting(64, "Higher modes are skipped: the cost grows as the cube of this.")
    independent_rows: float = np.inf
    """The penalty is at least the number of terms over this. In short data, the validation block is too noisy to
    be trusted with a smaller one."""

    def fit(self, data: TrainingData, cells: Sequence[Cell], *, seed: int, monitor: Monitor) -> TriadModel:
        """For each mode, one Gram matrix serves every cutoff."""
        if not data.task.grid.is_ring:
            raise InputError(f"{option('estimators')}: triad needs one variable on one periodic axis.")
        modes, by_mode = sorted({k for k, _ in cells if k <= self.highest_mode}), []
        for done, k in enumerate(modes, 1):
            terms = allowed_terms(k, data.task.grid.size, self.cubic_terms)
            fitted, held_out = (moments(block.columns, terms, k) for block in (data.fitting, data.validation))
            weights = np.zeros((k, len(terms)), complex)
            counts = np.searchsorted([reach(term) for term in terms], range(k), side="right")
            for count in set(counts.tolist()) - {0}:
                penalties = PENALTIES + count / self.independent_rows
                weights[counts == count, :count] = _ridge(fitted, held_out, count, penalties)
            by_mode.append(weights)
            monitor.progress("regressing", done, len(modes))
        return TriadModel(data.task, self.cubic_terms, tuple(modes), by_mode)

    def cost(self, task: Task, sizes: Sizes) -> Cost:
        sites = task.grid.size
        return Cost(2 * (sites + self.cubic_terms) ** 2 * sites * sum(sizes), 8000 * sites**2)

    @classmethod
    def objection(cls, question: Question) -> str:
        return needs_the_papers_question(question)

    @classmethod
    def suits_system(cls, task: Task, *, symmetric: bool) -> bool:
        return task.grid.is_ring and task.grid.size <= MOST_SITES

    @classmethod
    def suits_data(cls, summary: DataSummary) -> bool:
        """With little data, choosing between estimators cell by cell loses more to noise than this can add."""
        return summary.task.grid.is_ring and summary.effective_snapshots >= LITTLE_DATA_BELOW

    def sized(self, summary: DataSummary, task: Task) -> Self:
        return replace(self, independent_rows=FITTING_SHARE * summary.effective_snapshots)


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
