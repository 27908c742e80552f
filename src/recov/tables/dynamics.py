"""Tables about the trajectories: stationarity, decorrelation and the Lyapunov spectrum."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from recov.tables import Dataset, table

Measured = Mapping[Dataset, Mapping[str, Any]]
"""The arrays of one diagnostic, by dataset."""


def stationarity(measured: Measured) -> pd.DataFrame:
    """How far the thirds differ: the largest relative range of a mode's power, and the largest total
    variation distance between two densities.
    """
    rows = []
    for dataset, thirds in measured.items():
        power, mass = thirds["power"], thirds["density"] * np.diff(thirds["edges"])
        distance = np.abs(mass[:, None] - mass).sum(axis=-1).max() / 2
        rows.append((*dataset, np.nanmax(np.ptp(power, axis=0) / power.mean(axis=0)), distance))
    return table("power_range density_distance", rows)


def decorrelation(measured: Measured) -> pd.DataFrame:
    rows = [
        (*dataset, k, *times, float(found["interval"]), int(found["sites"]))
        for dataset, found in measured.items()
        for k, times in enumerate(zip(found["tau_e"], found["tau_int"], strict=True))
    ]
    return table("k tau_e tau_int sampling_interval sites", rows)


def slowest_modes(times: pd.DataFrame) -> pd.DataFrame:
    """Table 1 over all modes, from the `decorrelation` table. A time that was not reached is the longest."""
    rows = []
    for dataset, modes in times.groupby(["dataset", "F"], sort=False, dropna=False):
        by_e, by_int = (modes.loc[modes[name].fillna(np.inf).idxmax()] for name in ("tau_e", "tau_int"))
        ratio = by_int["sampling_interval"] / by_int["tau_int"]
        rows.append((*dataset, by_e["tau_e"], by_e["k"], by_int["tau_int"], by_int["k"], ratio))
    return table("max_tau_e k_tau_e max_tau_int k_tau_int interval_over_tau_int", rows)


def lyapunov(measured: Measured) -> pd.DataFrame:
    """`k_cut_conjectured` is the lowest cutoff with more observed coordinates than the dimension."""
    rows = []
    for dataset, found in measured.items():
        exponents, dimension = found["exponents"], float(found["kaplan_yorke"])
        rows.append((*dataset, exponents[0], exponents.sum(), dimension, int((dimension + 1) // 2)))
    return table("lambda_1 exponent_sum kaplan_yorke k_cut_conjectured", rows)
