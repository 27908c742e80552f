"""The classical closure for a given target: a quartic in the value of the field at the same site."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial

from recov import fourier
from recov.blocks import Blocks
from recov.bootstrap import Bootstrap
from recov.scores import score
from recov.tables import Dataset, table
from recov.tables.scored import BEST

WILKS = (0.262, 1.45, -0.0121, -0.00713, 0.000296)
"""From Wilks, "Effects of stochastic parametrizations in the Lorenz '96 system" (2005), by increasing power."""
MOST_VALUES = 2**21


def on_sites(blocks: Blocks, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The field and the given target of a block's rows, as (rows, sites) values in their own units."""
    question, columns = blocks.question, blocks.scaling.mean + blocks.scaling.scale * block
    given = columns[:, question.target_part] / fourier.lengths(question.sites)
    return fourier.field(columns[:, : question.sites]), fourier.field(given)


def quartics(
    dataset: Dataset, blocks: Blocks, maps: pd.DataFrame, bootstrap: Bootstrap, *, with_wilks: bool
) -> pd.DataFrame:
    """A least-squares quartic, and perhaps Wilks's, beside `best` where that sees the whole field."""
    question, scaling = blocks.question, blocks.scaling
    k_cut = question.cutoffs[-1]
    x, given = on_sites(blocks, blocks.fitting[:: -(-blocks.fitting.size // MOST_VALUES)])
    closures = {"fitted quartic": polynomial.polyfit(x.ravel(), given.ravel(), 4)}
    if with_wilks:
        closures["Wilks's quartic"] = np.array(WILKS)

    def scored(coefficients: Sequence[float]) -> list[float]:
        def predict(observed: np.ndarray, _: list[int]) -> list[np.ndarray]:
            field = fourier.field(scaling.mean[: question.sites] + scaling.scale[: question.sites] * observed)
            guess = fourier.coefficients(polynomial.polyval(field, coefficients)) * fourier.lengths(question.sites)
            return [scaling.apply(guess, question.target_part.start)]

        found = score(predict, question, [(0, k_cut)], blocks.validation, blocks.test, memory=blocks.memory)
        return [found.test[0], *bootstrap.interval(found.error, found.spread)[:, 0]]

    rows = [(*dataset, name, k_cut, *scored(list(closure)), *closure) for name, closure in closures.items()]
    best = maps[(maps["dataset"] == dataset.label) & (maps["estimator"] == BEST) & (maps["k_cut"] == k_cut)]
    rows += [(*dataset, BEST, k_cut, row.R, row.R_low, row.R_high, *[np.nan] * 5) for row in best.itertuples()]
    return table("predictor k_cut R R_low R_high c0 c1 c2 c3 c4", rows)
