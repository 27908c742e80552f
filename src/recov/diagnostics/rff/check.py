"""Does a regression's residual still depend on its inputs? The whole check and its verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from recov.diagnostics.rff import TOLERANCE, structure_remains
from recov.diagnostics.rff.probes import (
    Backend,
    Probes,
    draw,
    fastest_backend,
    median_distance,
    tile_statistics,
    tiles_for,
)
from recov.diagnostics.rff.ridge import out_of_fold_gain
from recov.errors import InputError, TooFewRowsError
from recov.runtime.progress import UNWATCHED, Monitor, run_resumable
from recov.sampling import autocorrelation

MOST_PROBES, MOST_MULTIPLIERS = 32_000, 2**30
PENALTIES = tuple(10.0**power for power in range(-3, 7))
FEWEST_ROWS = 50
FEWEST_BLOCKS = 20
MOST_BLOCKS = 1000
"""Longer blocks are as valid as shorter ones, and the bootstrap's cost grows with their number."""


@dataclass(frozen=True)
class ResidualCheck:
    """Passing shows only that these probes found nothing. A better estimator may still do so."""

    details: dict[str, np.ndarray]
    """Columns with one entry a setting: `lengthscale` (in medians), `probes`, `significant`, `max_t`,
    `threshold` (for t), `max_effect`, `e_joint` and its `penalty`."""
    t: np.ndarray
    """(lengthscales, probes): each probe's largest |t| over the residual's components (Eq. 42)."""
    effect: np.ndarray
    """(lengthscales, probes): the share of the residual that each explains alone (Eq. 43)."""
    mean_residual: np.ndarray
    median_distance: float
    block_rows: int
    tolerance: float

    @property
    def max_significant(self) -> int:
        return int(self.details["significant"].max())

    @property
    def max_e_joint(self) -> float:
        return float(self.details["e_joint"].max())

    @property
    def structure_remains(self) -> bool:
        return bool(structure_remains(self.details, self.tolerance).any())

    def __repr__(self) -> str:
        return (
            f"ResidualCheck(max_significant={self.max_significant}, max_e_joint={self.max_e_joint:.3g}, "
            f"structure_remains={self.structure_remains})"
        )


def residual_check(
    observed: ArrayLike,
    residual: ArrayLike,
    *,
    seed: int = 0,
    probes: int | Sequence[int] | None = None,
    lengthscales: float | Sequence[float] = (0.25, 0.5, 1.0),
    penalties: float | Sequence[float] = PENALTIES,
    folds: int = 5,
    draws: int = 1000,
    alpha: float = 0.05,
    tolerance: float = TOLERANCE,
    block_rows: int | str = "auto",
    backend: Backend | None = None,
    monitor: Monitor = UNWATCHED,
) -> ResidualCheck:
    """Check a held-out (n,) or (n, c) residual against the (n, d) inputs it was predicted from.

    Keep the rows in the order they were recorded: `block_rows="auto"` then allows for their correlation.
    `probes` defaults to three counts up to n / 8, as in the paper, and about 2,000 at most.
    `lengthscales` are multiples of the median distance between standardised inputs.
    """
    points = _standardised(_as_columns("observed", observed))
    given = _as_columns("residual", residual, len(points))
    if probes is None:
        probes = [min(max(len(points) // 24, 30), 666) * i for i in (1, 2, 3)]
    counts = _positive("probes", probes, MOST_PROBES, int)
    scales, ridges = _positive("lengthscales", lengthscales), _positive("penalties", penalties)
    _positive("folds - 1", folds - 1, len(points) // 2, int)
    _positive("draws", draws, 10**4, int)
    _positive("alpha", alpha, 1)
    if block_rows != "auto":
        _positive("block_rows", block_rows, kind=int)

    e, weights = _unit_columns(given)
    rows_in_block = _rows_in_block(e, block_rows)
    if len(e) // rows_in_block * draws > MOST_MULTIPLIERS:
        raise InputError(f"rows / block_rows × draws is past the limit of {MOST_MULTIPLIERS:,}. Raise block_rows.")
    for_median, for_probes, for_multipliers = np.random.default_rng(seed).spawn(3)
    median = median_distance(points, for_median)
    frequencies, phases = draw(points.shape[1], counts[-1], for_probes)
    multipliers = for_multipliers.standard_normal((math.ceil(len(e) / rows_in_block), draws), np.float32)
    tiles = tiles_for(counts)

    def measure(found: dict[str, np.ndarray], index: int, _: int) -> dict[str, np.ndarray]:
        family = Probes(points, frequencies / (median * scales[index]), phases, backend or fastest_backend())
        parts = [tile_statistics(family, tile, e, multipliers, rows_in_block) for tile in tiles]
        norms = np.sqrt(np.concatenate([part.second_moment for part in parts]))
        null = np.maximum.accumulate([part.null_maxima for part in parts])
        gain = out_of_fold_gain(family, tiles, norms, e, counts=counts, penalties=ridges, folds=folds)
        new = {
            "t": np.concatenate([part.t for part in parts]),
            "effect": len(e) * weights @ (np.hstack([part.covariance for part in parts]) / norms) ** 2,
            "threshold": np.quantile(null[[tile.stop in counts for tile in tiles]], 1 - alpha, axis=1),
            "joint": (gain @ weights).T,
        }
        return {name: np.stack([*found[name], new[name]]) for name in found}

    nothing = dict.fromkeys(("t", "effect", "threshold", "joint"), np.empty(0))
    with jax.enable_x64(True), jax.default_matmul_precision("highest"):
        found = run_resumable(measure, nothing, total=len(scales), stride=1, phase="probing", monitor=monitor)
    details = _details(found, scales, counts, ridges)
    return ResidualCheck(details, found["t"], found["effect"], given.mean(axis=0), median, rows_in_block, tolerance)


def _details(
    found: dict[str, np.ndarray], scales: list[float], counts: list[int], penalties: list[float]
) -> dict[str, np.ndarray]:
    settings = [
        {
            "lengthscale": scale,
            "probes": count,
            "significant": np.sum(found["t"][i, :count] > found["threshold"][i, j]),
            "max_t": found["t"][i, :count].max(),
            "threshold": found["threshold"][i, j],
            "max_effect": found["effect"][i, :count].max(),
            "e_joint": found["joint"][i, j].max().clip(0, 1),
            "penalty": penalties[found["joint"][i, j].argmax()],
        }
        for i, scale in enumerate(scales)
        for j, count in enumerate(counts)
    ]
    return {name: np.array([setting[name] for setting in settings]) for name in settings[0]}


def _positive(name: str, values: Any, most: float = 1e300, kind: type = float) -> list[Any]:
    """An option's distinct values in increasing order."""
    array = np.unique(values)
    numbers = array.size and array.dtype.kind in ("iu" if kind is int else "iuf")
    if not numbers or not np.all((array > 0) & (array <= most)):
        limit = f" up to {most:,}" if most < 1e300 else ""
        raise InputError(
            f"{name} takes positive {'whole numbers' if kind is int else 'numbers'}{limit}, not {values!r}."
        )
    return array.astype(kind).tolist()


def _as_columns(name: str, values: ArrayLike, rows: int | None = None) -> np.ndarray:
    """(n,) or (n, c) values -> finite (n, c) float64. A complex column becomes two."""
    try:
        masked: np.ma.MaskedArray = np.ma.asarray(values)
        array = np.ma.filled(masked.astype(complex if np.iscomplexobj(masked) else float, order="C"), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"{name} must have shape (rows,) or (rows, columns), not {array.shape}.")
    if rows is not None and len(array) != rows:
        raise InputError(f"observed has {rows:,} rows and {name} has {len(array):,}; the lengths must match.")
    if len(array) < FEWEST_ROWS:
        raise TooFewRowsError(f"Too few rows: {name} has {len(array)} and the check needs {FEWEST_ROWS}.")
    columns = array.reshape(len(array), -1)
    if len(bad := np.argwhere(~np.isfinite(columns))):
        raise InputError(
            f"{name} has {len(bad):,} NaN, masked or infinite values, the first in row {bad[0, 0]}, column {bad[0, 1]}."
        )
    return columns.view(float)


def _standardised(observed: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance. Constant columns say nothing and are dropped."""
    extent = np.ptp(observed, axis=0)
    if not extent.any():
        raise InputError("Every column of observed is constant, so there is nothing to depend on.")
    varying = (observed - observed[0])[:, extent > 0] / extent[extent > 0]
    return (varying - varying.mean(axis=0)) / varying.std(axis=0)


def _unit_columns(residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns scaled to ±1, so that no choice of units overflows float32, and the weights that turn
    a sum of squares in each of them into a share of the whole residual's.
    """
    size = np.abs(residual).max(axis=0)
    scaled = residual / np.where(size > 0, size, 1)
    units = (size / (size.max() or 1)) ** 2
    return scaled, units / (np.sum(scaled**2, axis=0) @ units or 1)


def _rows_in_block(residual: np.ndarray, asked: int | str) -> int:
    """How many consecutive rows share a bootstrap multiplier."""
    count = len(residual)
    if isinstance(asked, str):
        rows = max(autocorrelation.rows_apart(autocorrelation.times(residual[None]).max()), count // MOST_BLOCKS)
    else:
        rows = asked
    if count // rows < FEWEST_BLOCKS:
        raise TooFewRowsError(
            f"Too few independent rows: {count:,} rows make {count // rows} stretches of {rows:,}, and the "
            f"check needs {FEWEST_BLOCKS}. If the rows are independent draws that were sorted, pass block_rows=1."
        )
    return rows
