"""Tables that set fits beside one another: saturation, the linear baseline and robustness."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from recov.bootstrap import Bootstrap
from recov.cells import Cell
from recov.scores import Failure, Scores
from recov.tables import Dataset, table

Outcome = Scores | Failure
Checked = Mapping[str, list[list[int]]]
"""The cells that the diagnostics look at, by the dataset's label."""


def saturation(
    points: Iterable[tuple[Dataset, str, str, int, Outcome]], cells: Checked, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Each point is a dataset, an estimator, what was varied, its value, and the fit there."""
    rows = [
        (*dataset, name, *cell, varied, value, *numbers)
        for dataset, name, varied, value, outcome in points
        for cell, numbers in _by_cell(outcome, bootstrap).items()
        if list(cell) in cells[dataset.label]
    ]
    return table("estimator k k_cut varied value R R_low R_high", rows)


def linear_baseline(maps: pd.DataFrame, calibration: Mapping[Dataset, np.ndarray], cells: Checked) -> pd.DataFrame:
    """Table 5, at `cells` and wherever `mlp` was fitted. `calibration` is indexed by k and k_cut."""
    scores = maps.set_index(["dataset", "estimator", "k", "k_cut"])["R"].to_dict()
    rows = []
    for dataset, fitted in calibration.items():
        with_mlp = {key[2:] for key in scores if key[:2] == (dataset.label, "mlp")}
        for cell in sorted({*map(tuple, cells[dataset.label]), *with_mlp}):
            linear, mlp = (scores.get((dataset.label, name, *cell), np.nan) for name in ("linear", "mlp"))
            rows.append((*dataset, *cell, np.nan if np.isnan(linear) else fitted[cell], linear, mlp, mlp - linear))
    return table("k k_cut R_linear_calibration R_linear_test R_mlp gap", rows)


def robustness(groups: Iterable[tuple[Dataset, str, Sequence[Outcome], Outcome]], bootstrap: Bootstrap) -> pd.DataFrame:
    """Each group is a dataset, an estimator, its fits by seed (the study's first) and its half-step fit."""

    def rows() -> Iterator[tuple]:
        for dataset, name, by_seed, half_step in groups:
            seeds = [_by_cell(outcome, bootstrap) for outcome in by_seed]
            for cell, (halved, halved_low, halved_high) in _by_cell(half_step, bootstrap).items():
                score, low, high = seeds[0][cell]
                spread = pd.Series([seed[cell][0] for seed in seeds])
                margin = np.hypot(high - low, halved_high - halved_low) / 2  # the test blocks are independent
                over_seeds = spread.count(), spread.std(), spread.min(), spread.max()
                yield *dataset, name, *cell, score, low, high, *over_seeds, halved, halved - score, margin

    columns = "estimator k k_cut R R_low R_high seeds seed_std seed_min seed_max R_half_step change margin"
    return table(columns, rows())


def _by_cell(outcome: Outcome, bootstrap: Bootstrap) -> dict[Cell, np.ndarray]:
    """R and its interval, which are NaN if the fit failed."""
    numbers = np.full((len(outcome.cells), 3), np.nan)
    if isinstance(outcome, Scores):
        numbers = np.c_[outcome.test, *bootstrap.interval(outcome.error, outcome.spread)]
    return {(k, k_cut): row for (k, k_cut), row in zip(outcome.cells.tolist(), numbers, strict=True)}
