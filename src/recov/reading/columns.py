"""Which columns of a table are the sites of a field."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from recov.errors import InputError
from recov.reading.coordinates import FEWEST_SITES, MEMBER, SITE, TIME, is_coordinate, role_of
from recov.reading.stored import Stored

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"


def fields_of(table: pd.DataFrame, decimal: str = ".") -> Iterator[Stored]:
    """One array for each family of numbered columns, such as x1, x2, …; else one of all columns of numbers."""
    names = ["" if re.fullmatch(r"Unnamed: \d+", str(name)) else str(name).strip() for name in table.columns]
    table = table.set_axis(range(len(names)), axis=1)
    filled = [i for i in table if names[i] or table[i].notna().any()]
    roles = {i: role_of(names[i]) for i in filled}
    table, notes = _in_order_of_time(table, roles)

    for i in filled:
        if not names[i] and not _is_label(table[i], decimal):
            raise InputError(f"column {i + 1} has no name in the header, so it may or may not be a site.")

    families: dict[str, list[int]] = {}
    for i in filled:
        if re.search(NUMBER, names[i]):
            families.setdefault(re.sub(f"-?{NUMBER}", "", names[i]).strip(" _-.=[]()"), []).append(i)
    families = {stem: members for stem, members in families.items() if len(members) >= FEWEST_SITES}
    for stem, members in (families or {"": [i for i in filled if names[i] and not roles[i]]}).items():
        members = [i for i in members if not _is_text(table[i], decimal)]
        members = _in_order_of_number(members, names)
        others = [repr(names[i]) for i in filled if i not in members]
        left_out = [f"Columns that are not sites: {', '.join(others[:8])}{', …' * (len(others) > 8)}."] * bool(others)
        down = next((names[i] for i in filled if roles[i] in (TIME, SITE)), "")
        values = np.column_stack([_numbers(table[i], names[i], decimal) for i in members] or [np.empty(len(table))])
        yield Stored(stem if len(families) > 1 else "", values, [down, ""], notes=notes + left_out)


def _in_order_of_number(members: list[int], names: list[str]) -> list[int]:
    """x10 follows x9, however they were saved. Names such as 0.25 keep their order."""
    if not all(re.fullmatch(r"[^\d-]*\d+\D*", names[i]) for i in members):
        return members
    numbered = sorted((int(re.sub(r"\D", "", names[i])), i) for i in members)
    steps = np.diff([number for number, _ in numbered])
    if len(steps) and len(odd := np.flatnonzero(steps != np.median(steps))) and np.median(steps) == 1:
        before, after = (names[i] for _, i in numbered[odd[0] : odd[0] + 2])
        raise InputError(f"its column {before} is followed by {after}, so a site is missing or repeated.")
    return [i for _, i in numbered]


def _is_label(column: pd.Series, decimal: str) -> bool:
    """Text, a coordinate, or whole numbers, as an index is after rows were filtered or shuffled."""
    values = _parsed(column, decimal).dropna().to_numpy(float)
    return _is_text(column, decimal) or not np.any(values % 1) or is_coordinate(values)


def _in_order_of_time(table: pd.DataFrame, roles: dict[int, str]) -> tuple[pd.DataFrame, list[str]]:
    """Rows out of order would put a snapshot's neighbours on both sides of the split."""
    numeric = [i for i in roles if pd.api.types.is_numeric_dtype(table[i]) and np.isfinite(table[i]).all()]
    members, times = [i for i in roles if roles[i] == MEMBER], [i for i in numeric if roles[i] == TIME]
    keys = members + times[:1]
    if times and table.duplicated(keys).any():  # runs laid end to end, with no column to tell them apart
        keys = members
    ordered = table.sort_values(keys, kind="stable") if keys else table
    return ordered, [] if ordered.index.equals(table.index) else ["Rows were sorted by their run and time columns."]


def _parsed(column: pd.Series, decimal: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    return pd.to_numeric(
        column.astype(str).str.strip().str.replace(decimal, ".").str.replace("−", "-"), errors="coerce"
    )


def _is_text(column: pd.Series, decimal: str) -> bool:
    """Labels and dates. A column of numbers in a spelling that cannot be read is not text, but an error."""
    if pd.api.types.is_numeric_dtype(column):
        return pd.api.types.is_bool_dtype(column)
    number_like = column.astype(str).str.fullmatch(r"\W*\d[\d.,'\s]*([eEdD][-+]?\d+)?\W*") & (
        ~column.astype(str).str.fullmatch(r"\d+\.\d+\.\d{4}")
    )
    return bool(number_like.mean() < 0.5)


def _numbers(column: pd.Series, name: str, decimal: str) -> np.ndarray:
    parsed = _parsed(column, decimal)
    if len(bad := column[parsed.isna() & column.notna()]):
        raise InputError(f"{bad.iloc[0]!r} is not a number (column {name}, data row {bad.index[0] + 1}).")
    return parsed.to_numpy(float)
