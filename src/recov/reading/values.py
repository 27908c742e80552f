"""Find what is missing among a field's values, and judge how finely they were stored."""

from typing import Any

import numpy as np
import xarray

from recov.errors import InputError
from recov.reading.stored import Stored
from recov.snapshots import is_discrete

SENTINELS = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99_999, 999_999, 32_767, 32_768, 65_535)
HUGE = (1e20, 1e30, 1e35, 1e36, 9.969209968386869e36, 1e37, 1e38)
"""Magnitudes that programs write for a missing value, often without declaring them."""
LARGEST = 1e140
REAL_WITHIN = 1e-5
COMPLETE, HOLED, EMPTY = range(3)
FLOAT_MARGIN, DOUBLE_MARGIN, DECIMAL_MARGIN = 100, 10_000, 2
"""A mode counts as real if its variance is this many times that of the rounding. Arithmetic in a binary
type leaves more error than one rounding to it; printing in decimals does not."""


def read(view: Stored) -> np.ndarray:
    try:
        return view.read()
    except Exception as error:  # each library has its own ways to report a damaged chunk
        raise InputError(f"its values cannot be read: {error}") from error


def checked(view: Stored, *, zeros_are_values: bool) -> tuple[np.ndarray, np.ndarray]:
    """A view's (run, time, *space) values in float64, and whether each snapshot is `COMPLETE`, `HOLED` or `EMPTY`."""
    stored = read(view)
    flat = stored.reshape(*stored.shape[:2], -1)
    low, high, states = float(flat.real.min()), float(flat.real.max()), np.full(flat.shape[:2], COMPLETE, np.uint8)
    if not zeros_are_values and not flat[..., 0].all():
        nothing = ~flat.any(axis=2)
        if nothing.any() and not zeros_are_ordinary(flat[~nothing]):
            beside = np.roll(nothing, 1, axis=1) & ~flat[..., -2:].any(axis=2)  # where writing broke off
            states[nothing | beside] = EMPTY
    if np.iscomplexobj(flat) or _may_be_missing(low, view.source) or _may_be_missing(high, view.source):
        absent = missing(flat, view.source)
        states[absent.any(axis=2)], states[absent.all(axis=2)] = HOLED, EMPTY
        present = flat[~absent] if not absent.all() else np.zeros(1)
        low, high = float(present.real.min()), float(present.real.max())
        if np.abs(present.imag).max() > REAL_WITHIN * max(high, -low):
            raise InputError(
                "it is complex, and its imaginary part is more than round-off in only a few snapshots. Save its real "
                "part, or its two parts as two variables."
            )
    if max(high, -low) > LARGEST:
        raise InputError(f"it has values past the limit of {LARGEST:g}. Did the run blow up?")
    _require_no_wrapping(flat, high - low, view.source)
    return np.asarray(stored.real, float), states


def missing(values: np.ndarray, source: xarray.Variable) -> np.ndarray:
    """Where decoded values are NaN, infinite, outside the valid range, or a customary fill far outside the rest."""
    real, (least, most) = values.real, _valid_range(source)
    absent = ~np.isfinite(values) | (real < least) | (real > most)
    present = real[~absent].astype(float)
    for extreme in filter(_is_customary, (present.min(), present.max()) if present.size else ()):
        rest = present[present != extreme]
        if not rest.size or abs(extreme - rest.mean()) > 1.5 * np.ptp(rest) + 10 * rest.std():
            absent |= real == extreme
    return absent


def zeros_are_ordinary(values: np.ndarray) -> bool:
    """Whether zero is a usual value, as in rain or in counts, and not just one among many."""
    sample = values.ravel()[:: 1 + values.size // 2**16]
    others = np.unique(sample[sample != 0], return_counts=True)[1]
    zeros, patches = np.count_nonzero(sample == 0), np.count_nonzero(np.diff(sample == 0)) // 2
    return bool(patches > 2 and (zeros > 2 * others.max(initial=0) or is_discrete(sample)))


def _may_be_missing(extreme: float, source: xarray.Variable) -> bool:
    least, most = _valid_range(source)
    return not np.isfinite(extreme) or not least <= extreme <= most or _is_customary(extreme)


def _is_customary(extreme: float) -> bool:
    return bool(np.isclose(abs(extreme), SENTINELS + HUGE, rtol=1e-6, atol=0).any())


def _valid_range(source: xarray.Variable) -> tuple[float, float]:
    """Ends that are whole numbers are in the packed units, and others in the unpacked ones."""
    attrs, step = source.attrs, source.encoding.get("scale_factor", 1)
    ends = attrs.get("valid_range", (attrs.get("valid_min", -np.inf), attrs.get("valid_max", np.inf)))
    if np.shape(ends) != (2,) or np.asarray(ends).dtype.kind not in "fiu" or ends[0] > ends[1]:
        return -np.inf, np.inf
    offset = source.encoding.get("add_offset", 0)
    low, high = sorted(float(end * step + offset if np.asarray(end).dtype.kind in "iu" else end) for end in ends)
    return low - 1e-6 * abs(low), high + 1e-6 * abs(high)


def _require_no_wrapping(values: np.ndarray, extent: float, source: xarray.Variable) -> None:
    """Packed integers that overflowed jump by nearly their whole range, more often than by half of it."""
    kind = np.dtype(source.encoding.get("dtype", float))
    whole = 256.0**kind.itemsize * abs(source.encoding.get("scale_factor", 1))
    if kind.kind not in "iu" or extent < 0.9 * whole or is_discrete(values):
        return
    share = (values.real.astype(float) - np.nanmin(values.real)) / whole
    share[(share == 0) | (share == np.nanmax(share))] = np.nan  # a field may well sit at its bounds
    for axis in (1, 2):
        jumps = np.abs(np.diff(share, axis=axis))
        if (count := np.sum(jumps > 0.75)) > 2 + np.sum((jumps > 0.5) & (jumps <= 0.75)):
            raise InputError(
                f"its packed integers wrapped around: {count:,} neighbours differ by nearly the whole range of "
                f"{kind.name}. That happens when files are joined with the first one's packing. Read the originals."
            )


def round_off(stored: np.ndarray, source: xarray.Variable) -> float:
    """The variance up to which a mode may hold only round-off, from a sample of the stored values.

    The values themselves show it if they passed through a narrower type or were printed in decimals.
    """
    x = np.abs(stored.real.astype(float).ravel())
    x = x[x > 0] if x.any() else np.ones(1)
    if is_discrete(stored):
        return DOUBLE_MARGIN * float(np.spacing(x.max())) ** 2
    is_packed = np.dtype(source.encoding.get("dtype", float)).kind in "iu"
    packing = source.encoding.get("scale_factor", 0) if is_packed else 0
    steps: list[tuple[int, Any]] = [(DOUBLE_MARGIN, np.spacing(x)), (DECIMAL_MARGIN, packing)]
    decades = 10 ** np.floor(np.log10(x))
    fixed = next((step for step in 10.0 ** -np.arange(16) if _multiples(x, step)), None)
    significant = next((step for step in 10.0 ** -np.arange(1, 13) if _multiples(x, step * decades)), None)
    binary = next((step for step in 2.0 ** -np.arange(1, 30) if _multiples(x, step)), None)  # an offset was removed
    if fixed is None and binary is not None:
        steps.append((FLOAT_MARGIN, binary))
    if fixed is not None:
        steps.append((DECIMAL_MARGIN, fixed))
    if significant is not None and (fixed is None or np.mean(significant * decades > 2 * fixed) > 0.01):
        steps.append((DECIMAL_MARGIN, significant * decades))
    for narrow, margin in ((np.float32, FLOAT_MARGIN), (np.float16, DECIMAL_MARGIN)):
        with np.errstate(over="ignore"):
            near: np.ndarray = x.astype(narrow)
        printed = narrow is np.float32 and significant is not None and significant >= 1e-8
        if fixed != 1 and np.isfinite(near).all() and (printed or np.array_equal(near, x)):
            steps.append((DECIMAL_MARGIN if printed else margin, np.spacing(near).astype(float)))
    variance = max(margin * np.mean(np.square(step)) / 12 for margin, step in steps)
    imaginary = DECIMAL_MARGIN * np.mean(np.abs(stored.imag).astype(float) ** 2)
    return float(max(variance, imaginary))


def _multiples(x: np.ndarray, step: Any) -> bool:
    count = x / step
    return bool(
        count.max() < 1e13 and count.max() >= 1 and np.abs(count - count.round()).max() < 1e-15 * count.max() * 4
    )
