"""The maps as a labelled xarray Dataset."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    import xarray

SCORES = {
    "R": "estimated lower bound on R",
    "R_low": "lower end of the 95% interval",
    "R_high": "upper end of the 95% interval",
    "R_validation": "score on the validation block",
}


def as_xarray(maps: pd.DataFrame, by: str = "") -> xarray.Dataset:
    """With the column `by` in place of the datasets, if it tells them apart. A lone dataset or variable is no axis."""
    outer = [by or "dataset", "variable", "estimator"]
    scores = maps.drop_duplicates([*outer, "k", "k_cut"]).set_index([*outer, "k", "k_cut"])[list(SCORES)]
    labelled = scores.to_xarray().reindex({name: maps[name].unique().tolist() for name in outer})
    for name, words in SCORES.items():
        labelled[name].attrs["long_name"] = words
    for name in ("observation", "target"):
        labelled.attrs[name] = ", ".join(maps[name].unique())
    return labelled.squeeze([name for name in ("dataset", "variable") if labelled.sizes.get(name) == 1])
