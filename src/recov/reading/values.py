"""Decode stored values, find what is missing among them, and judge how finely they were stored."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from recov.errors import InputError
from recov.snapshots import is_discrete

SENTINELS = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99_999, 999_999, 32_767, 32_768, 65_535)
HUGE = (1e20, 1e30, 1e35, 1e36, 9.969209968386869e36, 1e37, 1e38)
"""Magnitudes that programs write for a missing value, often without declaring them."""
PACKING_STEP = "packing_step"
"""The attribute for the step of integers that xarray has already unpacked."""
LARGEST = 1e140
FLOAT_MARGIN, DOUBLE_MARGIN, DECIMAL_MARGIN = 100, 10_000, 2
"""A mode counts as real if its variance is this many times that of the rounding. Arithmetic in a binary
type leaves more error than one rounding to it; printing in decimals does not."""


def missing(stored: np.ndarray, attrs: Mapping[str, Any]) -> np.ndarray:
    """Where values are NaN, infinite, a declared fill value, or a customary one far outside the rest."""
    absent = ~np.isfinite(stored)
    for key in ("_FillValue", "missing_value"):
        fills = np.ravel(attrs.get(key, ()))
        for fill in fills if fills.dtype.kind in "fiu" else ():
            absent |= stored == (fill.astype(stored.dtype) if stored.dtype.kind == "f" else fill)
    real = stored.real
    for extreme in (float(real.min()), float(real.max())):
        if np.isclose(abs(extreme), SENTINELS + HUGE, rtol=1e-6, atol=0).any():
            rest = real[real != extreme].astype(float)
            if not rest.size or abs(extreme - rest.mean()) > 1.5 * np.ptp(rest) + 10 * rest.std():
                absent |= real == extreme
    return absent


def decoded(stored: np.ndarray, attrs: Mapping[str, Any]) -> np.ndarray:
    """Real float64 values, unpacked by the CF conventions' scale and offset."""
    if np.iscomplexobj(stored) and np.abs(stored.imag).max() > 1e-5 * np.abs(stored.real).max():
        raise InputError("it is complex, and its imaginary part is more than round-off. recov takes a real field.")
    if str(attrs.get("_Unsigned")).lower() == "true" and stored.dtype.kind == "i":
        stored = stored.astype(stored.dtype.str.replace("i", "u"))
    values = np.array(stored.real, np.float64, order="C")
    if "scale_factor" in attrs or "add_offset" in attrs:
        values = values * _scalar(attrs, "scale_factor", 1) + _scalar(attrs, "add_offset", 0)
    if np.abs(values).max() > LARGEST:
        raise InputError(f"it has values past the limit of {LARGEST:g}. Did the run blow up?")
    return values


def round_off(stored: np.ndarray, attrs: Mapping[str, Any]) -> float:
    """The variance up to which a mode may hold only round-off, from a sample of the stored values.

    The values themselves show it if they passed through a narrower type or were printed in decimals.
    """
    x = np.abs(stored.real.astype(float).ravel())
    x = x[x > 0] if x.any() else np.ones(1)
    if is_discrete(stored):
        return DOUBLE_MARGIN * float(np.spacing(x.max()) * _scalar(attrs, "scale_factor", 1)) ** 2
    steps: list[tuple[int, Any]] = [(DOUBLE_MARGIN, np.spacing(x)), (DECIMAL_MARGIN, attrs.get(PACKING_STEP, 0))]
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
    return float(max(variance, imaginary)) * _scalar(attrs, "scale_factor", 1) ** 2


def _multiples(x: np.ndarray, step: Any) -> bool:
    count = x / step
    return bool(
        count.max() < 1e13 and count.max() >= 1 and np.abs(count - count.round()).max() < 1e-15 * count.max() * 4
    )


def _scalar(attrs: Mapping[str, Any], key: str, default: float) -> float:
    return float(np.ravel(attrs.get(key, default))[0])
