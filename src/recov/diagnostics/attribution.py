"""Which products of retained modes carry each mode, according to the `triad` estimator."""

import numpy as np

from recov.estimators import Model, triad


def term_shares(model: Model, test: np.ndarray) -> dict[str, np.ndarray]:
    """One entry for each term of each cell: `k`, `k_cut`, `degree`, wavenumbers `p`, `q`, `r`, and `share`.

    A term's share is the covariance of its part of the prediction with (2·target − prediction), over the
    target's mean square. A cell's shares add up to its score, whether or not its terms are correlated.
    """
    rows, shares = [], []
    for k in triad.fitted_modes(model):
        gram = triad.moments(test, triad.fitted_terms(model, k, k - 1)[0], k)
        for k_cut in range(k):
            terms, weights = triad.fitted_terms(model, k, k_cut)
            used = slice(len(terms))
            gain = weights.conj() * (2 * gram[used, -1] - gram[used, used] @ weights)
            rows += [(k, k_cut, len(term), *term, 0)[:6] for term in terms]
            shares += list(gain.real / gram[-1, -1].real)
    columns = np.array(rows, int).reshape(-1, 6).T
    return dict(zip(("k", "k_cut", "degree", "p", "q", "r"), columns, strict=True)) | {"share": np.array(shares)}
