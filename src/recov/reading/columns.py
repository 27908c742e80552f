"""Which columns of a table are the sites of a field, and the order of its rows."""

import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from recov.errors import InputError
from recov.reading.coordinates import FEWEST_SITES, MEMBER, SITE, TIME, is_coordinate, role_of
from recov.reading.stored import IS_SITE, STEM, Stored

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
NAMELESS = r"Unnamed: \d+|(?i:n/a|na|nan)|#[A-Z/0]+[!?]?"
ROWS_COMPARED = 20_000


def fields_of(table: pd.DataFrame, decimal: str = ".") -> Iterator[Stored]:
    """One array for each family of numbered columns, such as x1, x2, …; else one of all columns of numbers.

    Each column of numbers outside those families follows as a vector, since it may be a target.
    """
    names = ["" if re.fullmatch(NAMELESS, str(name)) else str(name).strip() for name in table.columns]
    table = table.set_axis(range(len(names)), axis=1)
    filled = [i for i in table if names[i] or table[i].notna().any()]
    roles = {i: role_of(names[i]) for i in filled}
    for i in filled:
        if not names[i] and not _is_label(table[i], decimal):
            raise InputError(f"column {i + 1} has no name in the header, so it may or may not be a site.")
    labels = {role: i for i, role in reversed(roles.items()) if role}
    if TIME in labels and SITE in labels and table[labels[SITE]].duplicated().any():
        yield from _from_long_form(table, names, labels, [i for i in filled if names[i] and not roles[i]], decimal)
        return

    families: dict[str, list[int]] = {}
    for i in filled:
        if numbered := re.fullmatch(rf"(.*?)-?{NUMBER}(\D*)", names[i]):
            families.setdefault("".join(numbered.groups()).strip(" _-.=[]()"), []).append(i)
    families = {stem: members for stem, members in families.items() if len(members) >= FEWEST_SITES}
    times = as_times(table[labels[TIME]]) if TIME in labels else None
    for stem, members in (families or {"": [i for i in filled if names[i] and not roles[i]]}).items():
        members = _in_order_of_number([i for i in members if not _is_text(table[i], decimal)], names)
        values = np.column_stack([_numbers(table[i], names[i], decimal) for i in members] or [np.empty(len(table))])
        others = [i for i in filled if i not in members]
        shown = ", ".join(repr(names[i]) for i in others[:8]) + (", …" if len(others) > 8 else "")
        notes = [f"Columns that are not sites: {shown}."] if others else []
        keys = [i for i in others if roles[i] in (TIME, SITE) or not names[i] or _is_text(table[i], decimal)]
        supplied = {}
        if (order := better_order(table, values, labels.get(MEMBER), keys)) is not None:
            values, supplied[0] = values[order], order
            notes.append("Rows were sorted by their run, time or index column.")
        dims = [
            next((names[labels[role]] for role in (TIME, SITE) if role in labels), ""),
            stem if role_of(stem) == TIME else "",
        ]
        own_times = times if times is None or order is None else times[order]
        name = stem if len(families) > 1 else ""
        yield Stored(name, values, dims, {STEM: stem}, notes, supplied=supplied, times=own_times)
    for i in sorted(set(filled).difference(*families.values())):
        if names[i] and not roles[i] and (pd.api.types.is_bool_dtype(table[i]) or not _is_text(table[i], decimal)):
            yield Stored(
                names[i], parsed(table[i], decimal).to_numpy(float), attrs={IS_SITE: not families}, times=times
            )


def sites_of(table: pd.DataFrame) -> np.ndarray:
    """A table's one field, with its rows as they stand."""
    fields = [array for array in fields_of(table.reset_index(drop=True)) if len(array.shape) == 2]
    if len(fields) != 1:
        raise InputError(f"The table must hold one field, and has {len(fields)}.")
    return fields[0].read()[np.argsort(fields[0].supplied[0]) if fields[0].supplied else slice(None)]


def _from_long_form(
    table: pd.DataFrame, names: list[str], labels: dict[str, int], quantities: list[int], decimal: str
) -> Iterator[Stored]:
    """A row for each time and site, and a column for each quantity."""
    keys = [labels[role] for role in (MEMBER, TIME, SITE) if role in labels]
    index = pd.MultiIndex.from_arrays([sortable(table[i]) for i in keys])
    if index.has_duplicates:
        raise InputError(f"two rows have the same {' and '.join(names[i] for i in keys)}.")
    for i in quantities:
        if not _is_text(table[i], decimal):
            wide = pd.Series(_numbers(table[i], names[i], decimal), index).unstack()
            yield Stored(
                names[i],
                wide.to_numpy(),
                [names[key] for key in keys[-2:]],
                times=as_times(wide.index.get_level_values(-1)),
            )


def _in_order_of_number(members: list[int], names: list[str]) -> list[int]:
    """x10 follows x9, however they were saved. Names such as 0.25 keep their order."""
    parts = [re.fullmatch(r"(.*?)(\d+)(\D*)", names[i]) for i in members]
    around = {(part[1], part[3]) if part else None for part in parts}
    if len(around) != 1 or not parts[0] or re.search(r"\d[.,]$", parts[0][1]):
        return members
    numbered = sorted((int(part[2]), i) for part, i in zip(parts, members, strict=True) if part)
    steps = np.diff([number for number, _ in numbered])
    if len(steps) and len(odd := np.flatnonzero(steps != np.median(steps))) and np.median(steps) == 1:
        before, after = (names[i] for _, i in numbered[odd[0] : odd[0] + 2])
        raise InputError(f"its column {before} is followed by {after}, so a site is missing or repeated.")
    return [i for _, i in numbered]


def _is_label(column: pd.Series, decimal: str) -> bool:
    """Text, a coordinate, or whole numbers, as an index is after rows were filtered or shuffled."""
    values = parsed(column, decimal).dropna().to_numpy(float)
    return _is_text(column, decimal) or not np.any(values % 1) or is_coordinate(values)


def parsed(column: pd.Series, decimal: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    spelling = str.maketrans({decimal: ".", "−": "-", "D": "e", "d": "e"})  # Fortran writes 1.0D+00
    return pd.to_numeric(column.astype(str).str.strip().str.translate(spelling), errors="coerce")


def _is_text(column: pd.Series, decimal: str) -> bool:
    """Labels and dates. A column of numbers in a spelling that cannot be read is not text, but an error."""
    if pd.api.types.is_numeric_dtype(column):
        return pd.api.types.is_bool_dtype(column)
    number_like = column.astype(str).str.fullmatch(r"\W*\d[\d.,'\s]*([eEdD][-+]?\d+)?\W*") & (
        ~column.astype(str).str.fullmatch(r"\d+\.\d+\.\d{4}")
    )
    return bool(number_like.mean() < 0.5)


def _numbers(column: pd.Series, name: str, decimal: str) -> np.ndarray:
    numbers = parsed(column, decimal)
    if len(bad := column[numbers.isna() & column.notna()]):
        raise InputError(f"{bad.iloc[0]!r} is not a number (column {name}, data row {bad.index[0] + 1}).")
    return numbers.to_numpy(float)


def better_order(table: pd.DataFrame, values: np.ndarray, run: int | None, keys: list[int]) -> np.ndarray | None:
    """An order by one of `keys`, within runs, in which successive rows are clearly more alike than as saved.

    Rows out of order would put a snapshot's neighbours on both sides of the split.
    """

    def roughness(order: np.ndarray) -> float:
        return float(np.nansum(np.diff(values[order[:ROWS_COMPARED]], axis=0) ** 2))

    within = [] if run is None else [run]
    choices = [by for by in (within, *([*within, key] for key in keys)) if by]
    orders = [pd.DataFrame({i: sortable(table[i]) for i in by}).sort_values(by, kind="stable").index for by in choices]
    best = min((order.to_numpy() for order in orders), key=roughness, default=None)
    return best if best is not None and roughness(best) < 0.9 * roughness(np.arange(len(values))) else None


def sortable(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_string_dtype(column):
        return column
    with warnings.catch_warnings(action="ignore"):  # that it is guessing the format
        dates = pd.to_datetime(column, errors="coerce", utc=True)
    return dates if dates.notna().all() else column


def as_times(labels: pd.Series | pd.Index) -> np.ndarray:
    """Numbers, dates or text, as an array that compares with a file's time vector."""
    times = sortable(pd.Series(labels))
    return times.dt.tz_convert(None).to_numpy() if isinstance(times.dtype, pd.DatetimeTZDtype) else times.to_numpy()
