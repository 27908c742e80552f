"""Which products of retained modes carry each mode, according to the `triad` estimator."""

import numpy as np

from recov.estimators import triad
from recov.predictor import Predictor
from recov.sampling.blocks import Blocks


def term_shares(predictor: Predictor | None, blocks: Blocks | None) -> dict[str, np.ndarray]:
    """One entry for each term of each cell: `k`, `k_cut`, `degree`, wavenumbers `p`, `q`, `r`, and `share`.

    A term's share is the covariance of its part of the prediction with (2·target − prediction), over the
    target's mean square. A cell's shares add up to its score, whether or not its terms are correlated.
    """
    if predictor is None or blocks is None:
        return {}
    [model], rows, shares = predictor.models, [], []
    assert isinstance(model, triad.TriadModel)
    for k in model.modes:
        gram = triad.moments(blocks.test.columns, model.terms(k, k - 1)[0], k)
        for k_cut in range(k):
            terms, weights = model.terms(k, k_cut)
            used = slice(len(terms))
            gain = weights.conj() * (2 * gram[used, -1] - gram[used, used] @ weights)
            rows += [(k, k_cut, len(term), *term, 0)[:6] for term in terms]
            shares += list(gain.real / gram[-1, -1].real)
    columns = np.array(rows, int).reshape(-1, 6).T
    return dict(zip(("k", "k_cut", "degree", "p", "q", "r"), columns, strict=True)) | {"share": np.array(shares)}
