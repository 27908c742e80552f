"""Which columns of a table are the sites of a field, and which label its rows."""

import math
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from recov import calendars
from recov.errors import InputError
from recov.reading import clocks
from recov.reading.edges import counts, evenly_spaced
from recov.reading.lazy import variable
from recov.reading.names import RUN, SITE, TIME, bare, role_of
from recov.reading.stored import FEWEST_SITES, Coordinate, Stored

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
NAMELESS = r"Unnamed: \d+|(?i:n/a|na|nan)|#[A-Z/0]+[!?]?"
STEM, IS_SITE = "recov_stem", "recov_is_site"
"""Attributes of a table's arrays: the name that numbered columns share, and that a lone column is also a site."""
ROWS_COMPARED = 20_000


def arrays_of(table: pd.DataFrame, decimal: str = ".") -> Iterator[Stored]:
    """One array for each family of numbered columns, such as x1, x2, …; else one of all columns of numbers.

    Each column of numbers outside those families follows as a vector, since it may be a target.
    """
    names = ["" if re.fullmatch(NAMELESS, str(name)) else str(name).strip() for name in table.columns]
    table = table.set_axis(range(len(names)), axis=1)
    labels: dict[int, np.ndarray] = {}
    quantities: list[int] = []
    for i in (i for i in table if names[i] or table[i].notna().any()):
        if _is_text(table[i], decimal):
            labels[i] = clocks.as_times(names[i], table[i])
        elif (not names[i] or role_of(names[i])) and _is_label(parsed(table[i], decimal), names[i]):
            labels[i] = clocks.as_times(names[i], _numbers(table[i], names[i] or str(i + 1), decimal))
        elif names[i]:
            quantities.append(i)
        else:
            raise InputError(f"column {i + 1} has no name in the header, so it may or may not be a site.")
    families: dict[str, list[int]] = {}
    for i in quantities:
        if numbered := re.fullmatch(rf"(.*?)-?{NUMBER}(\D*)", names[i]):
            families.setdefault("".join(numbered.groups()).strip(" _-.=[]()"), []).append(i)
    families = {stem: members for stem, members in families.items() if len(members) >= FEWEST_SITES}

    named = {
        names[i]: column for i, column in labels.items() if len(pd.unique(column)) > 1 or role_of(names[i]) == TIME
    }
    rows = _row_coordinate(named)
    places = {name: column for name, column in named.items() if role_of(name) not in ("", TIME, RUN)}
    if rows.role == TIME and (
        places := {name: own for name, own in places.items() if 2 * len(pd.unique(own)) <= len(own)}
    ):
        if not families:
            yield from _from_long_form(
                {names[i]: _numbers(table[i], names[i], decimal) for i in quantities}, rows, places
            )
            return
        if pd.DataFrame({TIME: rows.values, RUN: rows.runs}).duplicated().any():
            raise InputError(f"its rows mix several values of {next(iter(places))!r}. Save the rows of just one.")

    for stem, members in (families or {"": quantities}).items():
        members = _in_order_of_number(members, names)
        values = np.column_stack([_numbers(table[i], names[i], decimal) for i in members] or [np.empty(len(table))])
        others = sorted({*labels, *quantities}.difference(members))
        shown = ", ".join(repr(names[i]) for i in others[:8]) + (", …" if len(others) > 8 else "")
        own = rows if rows.values is not None or "" not in named else rows._replace(values=_index(named[""], values))
        are_times = role_of(stem) == TIME and rows.role != TIME and (len(stem) > 1 or rows.role == SITE)
        sites = Coordinate(stem, TIME) if are_times else Coordinate()
        yield Stored(
            stem if len(families) > 1 else "",
            variable(values, attrs={STEM: stem}),
            {0: own, 1: sites, None: Coordinate()},
            [f"Columns that are not sites: {shown}."] if others else [],
        )
    switches = [i for i in labels if pd.api.types.is_bool_dtype(table[i])]
    for i in sorted({*quantities, *switches}.difference(*families.values())):
        vector = variable(parsed(table[i], decimal).to_numpy(float), attrs={IS_SITE: not families and i in quantities})
        yield Stored(names[i], vector, {0: rows, None: Coordinate()})


def sites_of(table: pd.DataFrame) -> np.ndarray:
    """A table's one field, with its rows as they stand."""
    fields = [array for array in arrays_of(table.reset_index(drop=True)) if len(array.shape) == 2]
    if len(fields) != 1:
        raise InputError(f"The table must hold one field, and has {len(fields)}.")
    return fields[0].read()


def _row_coordinate(labels: dict[str, np.ndarray]) -> Coordinate:
    """From the columns that label the rows: their clock, or else their sites."""
    repeating = (own for name, own in labels.items() if role_of(name) == RUN and 2 * len(pd.unique(own)) <= len(own))
    runs, labels = next(repeating, None), clocks.assembled(labels)
    timed = {name: own for name, own in labels.items() if role_of(name) == TIME or calendars.year_of(own)}
    if (name := clocks.best_clock(timed)) is not None:
        return Coordinate(name or TIME, TIME, timed[name], runs=runs)
    sites = [name for name, own in labels.items() if role_of(name) == SITE and len(pd.unique(own)) == len(own)]
    return Coordinate(sites[0], SITE, labels[sites[0]]) if sites and not timed else Coordinate(runs=runs)


def _index(column: np.ndarray, values: np.ndarray) -> np.ndarray | None:
    """An index with no name may be the order of time, or an older order. Rows that follow time are more alike."""
    if column.dtype.kind not in "fiu":
        return None
    orders = np.argsort(column, kind="stable"), np.arange(len(values))
    steps = [np.diff(values.take(order[:ROWS_COMPARED], axis=0), axis=0) for order in orders]
    by_index, as_saved = (np.nansum(own**2) for own in steps)
    restarts = len(np.unique(column)) < len(column) and counts(column)
    return column if restarts or by_index < 0.9 * as_saved else None


def _from_long_form(
    quantities: dict[str, np.ndarray], rows: Coordinate, places: dict[str, np.ndarray]
) -> Iterator[Stored]:
    """A row for each time and place, and a column for each quantity."""
    keys = pd.DataFrame(({} if rows.runs is None else {RUN: rows.runs}) | {rows.name: rows.values})
    for name, column in places.items():
        if len(keys.assign(**{name: column}).drop_duplicates()) > len(keys.drop_duplicates()):
            keys[name] = column
    if keys.duplicated().any() or keys.isna().any(axis=None):
        raise InputError(f"two rows have the same {' and '.join(keys)}, or a row lacks one.")
    codes, levels = zip(*(pd.factorize(keys[name], sort=True) for name in keys), strict=True)
    shape = tuple(map(len, levels))
    if math.prod(shape) > max(2**24, 4 * len(keys)):
        raise InputError(f"its {len(keys):,} rows fill too little of the grid of its {' and '.join(keys)}.")
    roles = [TIME if name == rows.name else role_of(name) for name in keys]
    coordinates: dict = dict(enumerate(map(Coordinate, keys, roles, map(np.asarray, levels), strict=True)))
    for name, values in quantities.items():
        field = np.full(shape, np.nan)
        field[codes] = values
        yield Stored(name, variable(field, list(keys)), {**coordinates, None: Coordinate()})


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


def _is_label(column: pd.Series, name: str) -> bool:
    """For a column with no name, or with that of a coordinate. A short one, such as T or y, may be any quantity's."""
    values, tally = column.dropna().to_numpy(float), column.value_counts()
    if len(bare(name)) > 2 and role_of(name) in (TIME, RUN):
        return True
    is_grid = tally.nunique() == 1 and evenly_spaced(np.unique(values))
    return not len(values) or counts(values) or is_grid or (len(name) != 1 and not np.any(values % 1))


def parsed(column: pd.Series, decimal: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    spelling = str.maketrans({decimal: ".", "−": "-", "D": "e", "d": "e"})  # Fortran writes 1.0D+00
    return pd.to_numeric(column.astype(str).str.strip().str.translate(spelling), errors="coerce")


def _is_text(column: pd.Series, decimal: str) -> bool:
    """Labels and dates. A column of numbers in a spelling that cannot be read is not text, but an error."""
    if pd.api.types.is_numeric_dtype(column):
        return pd.api.types.is_bool_dtype(column)
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    text = column.iloc[:: 1 + len(column) // 1000].astype(str).str
    number_like = text.fullmatch(r"\W*\d[\d.,'\s]*([eEdD][-+]?\d+)?\W*") & ~text.fullmatch(r"\d\d?\.\d\d?\.(\d\d){1,2}")
    return bool(number_like.mean() < 0.5)


def _numbers(column: pd.Series, name: str, decimal: str) -> np.ndarray:
    numbers = parsed(column, decimal)
    if len(bad := column[numbers.isna() & column.notna()]):
        raise InputError(f"{bad.iloc[0]!r} is not a number (column {name}, data row {bad.index[0] + 1}).")
    return numbers.to_numpy(float)
