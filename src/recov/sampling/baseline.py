"""Cycles, a trend and the runs' own means. They would pass for dependence between modes, so they are taken away."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from recov.errors import InputError
from recov.options import option, option_set
from recov.sampling import autocorrelation
from recov.sampling.ordering import Order, about_own_means
from recov.snapshots import FIELD, GIVEN, Snapshots

MOST_ROWS, FEWEST_ROWS, MOST_VALUES = 2**14, 2**11, 2**22
FEWEST_LARGE_ROWS, MOST_LARGE_VALUES, MOST_TESTED = 32, 2**25, 4096
FIRST_HARMONICS, MOST_HARMONICS = 3, 200
FALSE_ALARMS, FALSE_HARMONICS = 1e-3, 1e-2
TIME_MARGIN = 1.5
OFFSETS_ABOVE = 0.05
"""Of a column's variance."""


class Baseline(NamedTuple):
    """What the snapshots' columns are expected to be, from the time and the run alone."""

    year: float
    """The days in a year, if times are dates."""
    origin: float
    span: float
    """Of the times that the trend was fitted on, or 0 for no trend."""
    frequencies: Any
    weights: Any
    """(terms, columns): for the field's columns, and then for those of any given target."""
    means: Any
    """(runs, columns), or one row for all runs."""

    def terms(self, times: np.ndarray) -> np.ndarray:
        since = (times - self.origin)[:, None]
        return np.hstack([since / self.span if self.span else since[:, :0], _waves(since, self.frequencies)])

    def at(self, times: np.ndarray, runs: np.ndarray) -> np.ndarray:
        return self.terms(times) @ self.weights + self.means[runs if len(self.means) > 1 else 0]


def anomalies(snapshots: Snapshots, baseline: Baseline | None) -> Snapshots:
    if baseline is None or snapshots.clock is None:
        return snapshots
    grid, runs = snapshots.grid, snapshots.locate(range(len(snapshots)))[:, 0]
    variables = {name: np.array(snapshots.variables[name]) for name in (FIELD, GIVEN) if name in snapshots.variables}
    step = max(1, 2**18 // grid.size)
    for rows in (slice(start, start + step) for start in range(0, len(snapshots), step)):
        expected = np.hsplit(baseline.at(snapshots.clock.times[rows], runs[rows]), [grid.size])
        for (name, values), own in zip(variables.items(), expected, strict=False):
            values[rows] -= snapshots.grid_of(name).field(own)
    return replace(snapshots, variables=variables)


def fit_baseline(order: Order, fitting: int) -> tuple[Baseline | None, str]:
    """From the first `fitting` rows: what was asked for, or is significant. With a sentence that says what it is."""
    snapshots, clock = order.snapshots, order.snapshots.clock
    asked = clock is not None and (not isinstance(clock.cycle, str) or clock.trend == "linear")
    if clock is None or fitting < 30 or not (asked or clock.year or order.unlike):
        return None, ""
    most = int(np.clip(MOST_VALUES // snapshots.grid.size, FEWEST_ROWS, MOST_ROWS))
    most = min(most, max(FEWEST_LARGE_ROWS, MOST_LARGE_VALUES // snapshots.grid.size))
    rows = np.sort(np.random.default_rng(0).permutation(np.asarray(order.rows[:fitting]))[:most])
    values = np.hstack([snapshots.columns(rows, name) for name in (FIELD, GIVEN) if name in snapshots.variables])
    times, runs = clock.times[rows], snapshots.locate(rows)[:, 0] * order.unlike
    origin, span = float(times.min()), float(np.ptp(times))
    since = (times - origin)[:, None]

    def centred(columns: np.ndarray) -> np.ndarray:
        return about_own_means(columns, runs)

    cycles = dict(_cycles(snapshots, span, len(rows)))
    candidates = {name: centred(_waves(since, own[:FIRST_HARMONICS])) for name, own in cycles.items()}
    if span and (clock.trend == "linear" or (clock.year and clock.trend == "auto")):
        candidates["a linear trend"] = centred(since / span)
    within = centred(values)
    tested = np.flatnonzero(within.var(axis=0) > snapshots.round_off)[:MOST_TESTED]
    test = _Test(within[:, tested], candidates, order.redundancy)

    found, frequencies, has_trend = [], [], False
    for name, terms in candidates.items():
        is_asked = clock.trend == "linear" if name not in cycles else not isinstance(clock.cycle, str)
        if is_asked or test.chances(name, terms).min() < FALSE_ALARMS / FIRST_HARMONICS:
            found.append(name)
            has_trend |= name not in cycles
            if name in cycles:
                chances = test.chances(name, centred(_waves(since, cycles[name])))
                frequencies += [*cycles[name][chances <= max(FALSE_HARMONICS, chances.min())]]

    baseline = Baseline(clock.year, origin, span * has_trend, np.array(frequencies), None, None)
    terms = baseline.terms(times)
    weights = np.linalg.lstsq(centred(terms), within, rcond=1e-4)[0]
    rest = values - terms @ weights
    means, own = rest.mean(axis=0, keepdims=True), rest - centred(rest)
    # A uniform offset is in mode 0 alone, which is observed, so predictors can learn what it means.
    offsets, whole = (_by_shell(snapshots, one.var(axis=0)) for one in (own, rest))
    if np.any(offsets > OFFSETS_ABOVE * whole + snapshots.round_off):
        found.append("each run's own mean")
        means = means.repeat(len(snapshots.lengths), axis=0)
        means[runs] = own
    if not found:
        return None, ""
    listed = " and ".join(filter(None, [", ".join(found[:-1]), found[-1]]))
    sentence = f"The map is of anomalies: the departures from {listed}, as estimated on the fitting block."
    if frequencies or has_trend:
        keeping = [option_set(key, "none") for key, has in (("cycle", frequencies), ("trend", has_trend)) if has]
        sentence += f" To map the field as it is, add {' and '.join(keeping)}."
    return baseline._replace(weights=weights, means=means), sentence


def _by_shell(snapshots: Snapshots, variance: np.ndarray) -> np.ndarray:
    """Without the field's shell 0. On a ring, each column stands alone."""
    grid = snapshots.grid
    if grid.is_ring:
        return variance[1:]
    return grid.mean_by_variable(variance[: grid.size])[1:]


def _cycles(snapshots: Snapshots, span: float, rows: int) -> Iterator[tuple[str, np.ndarray]]:
    """Those that `span` covers, each with the frequencies of its harmonics that the snapshots resolve."""
    clock = snapshots.clock
    assert clock is not None
    steps = np.diff(clock.times)
    if not len(steps := steps[steps > 0]) or clock.cycle == "none":
        return
    step = steps[steps < 1.5 * np.median(steps)].mean() / snapshots.stride
    if isinstance(clock.cycle, str):
        periods = {"an annual cycle": clock.year, "a daily cycle": 1.0} if clock.year else {}
    elif span + 2 * step * snapshots.stride < clock.cycle * step:
        raise InputError(
            f"{option('cycle')}: the fitting block is shorter than one cycle of {clock.cycle:g} snapshots."
        )
    else:
        periods = {f"a cycle of {clock.cycle:g} snapshots": clock.cycle * step}
    for name, period in periods.items():
        count = min(math.floor(period / step / 2 + 0.01), MOST_HARMONICS, rows // 8)
        if count and span + 2 * step * snapshots.stride >= period:
            frequencies = np.arange(1, count + 1) / period
            if period == 1 and span >= clock.year > 0:  # its shape follows the seasons
                seasonal = np.add.outer(frequencies[: FIRST_HARMONICS + 1], np.array([-1, 1, -2, 2]) / clock.year)
                frequencies = np.r_[frequencies, seasonal.ravel()]
            yield name, frequencies


def _waves(since: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The cosine and the sine of each frequency in turn."""
    return np.exp(2j * np.pi * since * frequencies).view(float)


class _Test:
    """Whether terms explain more of some columns than noise with their memory would."""

    def __init__(self, values: np.ndarray, candidates: dict[str, np.ndarray], redundancy: float) -> None:
        self._candidates, self._scaled = candidates, []
        if candidates and values.size:
            terms = np.hstack(list(candidates.values()))
            noise = values - terms @ np.linalg.lstsq(terms, values, rcond=1e-4)[0]
            for order in (0, 1):  # a quick cycle stands out from slow noise only in the steps
                own = np.diff(noise, order, axis=0)
                variance = TIME_MARGIN * redundancy * own.var(axis=0) * autocorrelation.times(own[None])
                self._scaled.append(np.diff(values, order, axis=0) / np.sqrt(variance + 1e-20 * values.var(axis=0)))

    def chances(self, name: str, terms: np.ndarray) -> np.ndarray:
        """For each pair of `terms`, beyond those before it and the other candidates: in one column, or in all."""
        others = [own for other, own in self._candidates.items() if other != name]
        pairs, each = np.arange(0, terms.shape[1], 2), min(2, terms.shape[1])
        chances = np.ones(len(pairs))
        for order, scaled in enumerate(self._scaled):
            basis = np.linalg.qr(np.diff(np.hstack([*others, terms]), order, axis=0))[0][:, -terms.shape[1] :]
            squares, columns = np.add.reduceat((basis.T @ scaled) ** 2, pairs), scaled.shape[1]
            in_all = chdtrc(each * min(columns, 16), squares.mean(axis=1) * min(columns, 16))
            chances = np.min([chances, columns * chdtrc(each, squares.max(axis=1)), in_all], axis=0)
        return chances
