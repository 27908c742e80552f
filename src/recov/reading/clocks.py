"""Read times as dates wherever they are, and choose a record's clock among several."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray

from recov.calendars import REAL_YEAR
from recov.errors import InputError
from recov.reading.edges import evenly_spaced
from recov.reading.names import bare

DATE_FORMATS = ("ISO8601", None, "%d %b %Y", "%d.%m.%y", "%d/%m/%y", "%m/%d/%y", "%Y-%m-%d_%H:%M:%S")
PARTS = {"yyyy": "year", "yr": "year", "mm": "month", "mon": "month", "dd": "day", "hh": "hour", "dayofyear": "doy"}
CYCLIC = {"month": 12, "day": 366, "doy": 366, "hour": 24}
"""Labels that come round again, and how many values each has."""


def as_times(name: str, values: Any, attrs: Mapping[str, Any] | None = None) -> np.ndarray:
    """Dates, if the values are dates in any usual form, and otherwise the values."""
    attrs, column = dict(attrs or {}), pd.Series(values)
    units = str(attrs.get("units", ""))
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().to_numpy()
    if column.dtype.kind not in "fiu":
        return _from_text(column)
    if start := re.match(r"years? since (\d+)", units):
        return _from_years(int(start[1]) + column)
    if " since " in units:
        attrs.setdefault("calendar", "proleptic_gregorian" if "since 0" in units else "standard")
        attrs |= {"calendar": "360_day"} if units.startswith("month") else {}  # only its months are all as long
        with suppress(ValueError, OverflowError):
            return xarray.coders.CFDatetimeCoder().decode(xarray.Variable("time", column, attrs)).to_numpy()
    elif column.between(1e7, 1e8).all():  # 20010131, with any fraction
        days = pd.to_datetime(column.astype(int).astype(str), format="%Y%m%d", errors="coerce")
        if days.notna().all():
            return (days + pd.to_timedelta(column % 1, unit="D")).to_numpy()
    elif bare(name) == "date" and column.between(10_000, 80_000).all():  # as a spreadsheet counts them
        return pd.to_datetime(column, unit="D", origin="1899-12-30").to_numpy()
    elif re.fullmatch(r"(decimal_)?years?", bare(name)) and np.any(column % 1):
        return _from_years(column)
    return column.to_numpy()


def assembled(labels: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A table's labels, with one whole date from any that hold its parts."""
    parts = {PARTS.get(bare(name), bare(name).removesuffix("s")): pd.Series(own) for name, own in labels.items()}
    if "month" in parts and parts["month"].dtype.kind not in "fiu":
        parts["month"] = pd.to_datetime(parts["month"].astype(str).str[:3], format="%b", errors="coerce").dt.month
    numbers = {unit: own for unit, own in parts.items() if own.dtype.kind in "fiu" and own.notna().any()}
    dates = {name: pd.Series(own) for name, own in labels.items() if own.dtype.kind == "M"}
    if "year" in numbers and not dates and {"month", "day", "doy"} & set(numbers):
        months = pd.DataFrame({"year": numbers["year"], "month": numbers.get("month", 1), "day": 1})
        day = numbers.get("day", 15) if "month" in numbers else numbers["doy" if "doy" in numbers else "day"]
        dates["date"] = pd.to_datetime(months, errors="coerce") + pd.to_timedelta(day - 1, unit="D")
    spoken = [own.astype(str) for own in parts.values() if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", str(own.iloc[0]))]
    hours = [pd.to_timedelta(own.str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True), errors="coerce") for own in spoken]
    if "hour" in numbers and numbers["hour"].max() <= CYCLIC["hour"]:
        hours.append(pd.to_timedelta(60 * numbers["hour"] + numbers.get("minute", 0), unit="min"))
    dates = {name: own + hours[0] if hours and own.eq(own.dt.normalize()).all() else own for name, own in dates.items()}
    return {**labels, **{name: own.to_numpy() for name, own in dates.items()}}


def best_clock(clocks: Mapping[str, np.ndarray]) -> str | None:
    """Dates come before the model's time, and that before a count of steps. The computer's own time is no clock."""
    ranks = {}
    for name, values in clocks.items():
        own, word = pd.Series(values).dropna(), bare(name)
        is_date = values.dtype.kind == "M" or hasattr(values[0], "calendar")
        if re.match(r"wall|cpu|run_?time|solve|elapsed|comp|clock|world", word) or own.empty:
            continue
        if not is_date:
            if values.dtype.kind not in "fium":
                continue
            comes_round = own.nunique() <= CYCLIC.get(PARTS.get(word, word), 0) and not own.is_unique
            in_order = (
                len(own) < 2 or np.mean(np.diff(own.astype("int64" if values.dtype.kind == "m" else float)) < 0) < 0.25
            )
            if comes_round or not (in_order or name in ("t", "time", "Time") or evenly_spaced(np.unique(values))):
                continue
        is_time = re.fullmatch(r"(sim_?)?times?|t", word) is not None
        is_fine = own.nunique() >= 0.9 * max(len(pd.unique(other)) for other in clocks.values())
        ranks[name] = (is_date and len(own) > 1, is_fine, is_time, "time" in word, own.nunique())
    return max(ranks, key=ranks.__getitem__, default=None)


def _from_text(column: pd.Series) -> np.ndarray:
    """Day and month go in the order that spaces the dates more evenly."""
    first = str(column.iloc[0])
    looks_so = re.search(r"\d\W\w+\W\d|\d{4}-\d\d|[a-z]{2}\W\d{4}", first) and not re.match(r"\d\d?:", first)
    if hasattr(column.iloc[0], "calendar") or column.dtype.kind in "bm" or not looks_so:
        return column.to_numpy()
    with warnings.catch_warnings(action="ignore"):  # that it is guessing the format
        read = partial(pd.to_datetime, errors="coerce", utc=True)
        ways: list[dict] = [{"format": style} for style in DATE_FORMATS] + [{"dayfirst": True}]
        found = [
            read(column, **way).dt.tz_convert(None) for way in ways if read(column[:100], **way).notna().mean() > 0.9
        ]
    if whole := [dates.to_numpy() for dates in found if dates.count() == column.count()]:
        return min(whole, key=_unevenness)
    with suppress(ValueError, TypeError):  # 30 February
        import cftime

        return np.array([cftime.datetime.strptime(text[:10], "%Y-%m-%d", "360_day") for text in column])
    if found:
        odd = column[max(found, key=pd.Series.count).isna() & column.notna()]
        raise InputError(f"{odd.iloc[0]!r} stands among dates and is none (data row {odd.index[0] + 1}).")
    return column.to_numpy()


def _from_years(years: pd.Series) -> np.ndarray:
    return np.datetime64(0, "s") + ((years - 1970) * REAL_YEAR * 86_400).to_numpy().astype("timedelta64[s]")


def _unevenness(dates: np.ndarray) -> int:
    """The range of the steps between them."""
    steps = np.diff(pd.Index(dates).dropna().unique().sort_values().to_numpy().astype("datetime64[us]").astype(int))
    return int(steps.max() - steps.min()) if len(steps) else 0
