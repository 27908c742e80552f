"""Dates as numbers, in the real calendar and in those of climate models."""

from functools import partial
from typing import Any

import numpy as np

REAL_YEAR = 365.2425
MODEL_YEARS = {"360_day": 360.0, "noleap": 365.0, "all_leap": 366.0, "julian": 365.25}
EPOCH = "days since 1970-01-01"


def year_of(times: np.ndarray) -> float:
    """The days in a year of their calendar, or 0 if they are not dates."""
    if calendar := getattr(times.flat[0], "calendar", ""):
        return MODEL_YEARS.get(calendar, REAL_YEAR)
    return REAL_YEAR if times.dtype.kind == "M" else 0.0


def as_numbers(times: np.ndarray) -> np.ndarray:
    """Dates become days since 1970, and durations days."""
    if hasattr(times.flat[0], "calendar"):
        import cftime

        return np.asarray(cftime.date2num(times, EPOCH), float)
    if times.dtype.kind == "M":
        times = times - np.datetime64("1970-01-01")
    return times / np.timedelta64(1, "D") if times.dtype.kind == "m" else times.astype(float)


def on_clock(times: Any, year: float) -> np.ndarray:
    """Times in any usual form, text too, as numbers on the clock of data whose calendar has this `year`."""
    times = np.asarray(times)
    if not year or hasattr(times.flat[0], "calendar"):
        if year_of(times) != year:
            raise ValueError("the times are not in the calendar of the data" if year else "the data had no dates")
        return as_numbers(times)
    if times.dtype.kind not in "MUO":
        raise ValueError("the data had dates, and these are numbers")
    dates = times.astype("datetime64[us]")
    if np.isnat(dates).any():
        raise ValueError("a date is missing")
    if year == REAL_YEAR:
        return as_numbers(dates)
    import cftime

    dated = partial(cftime.datetime, calendar={days: name for name, days in MODEL_YEARS.items()}[year])
    return as_numbers(np.vectorize(lambda date: dated(*date.timetuple()[:6]), [object])(dates.astype(object)))
