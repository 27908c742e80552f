"""Which columns of a table are the sites of a field."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from recov.errors import InputError
from recov.reading.coordinates import FEWEST_SITES, MEMBER, SITE, TIME, role_of
from recov.reading.stored import Stored

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"


def fields_of(table: pd.DataFrame, decimal: str = ".") -> Iterator[Stored]:
    """One array for each family of numbered columns, such as x1, x2, …; else one of all columns of numbers."""
    names = ["" if re.fullmatch(r"Unnamed: \d+", str(name)) else str(name).strip() for name in table.columns]
    table = table.set_axis(range(len(names)), axis=1)
    filled = [i for i in table if table[i].notna().any() or (0 < i < len(names) - 1 and names[i])]
    roles = {i: role_of(names[i]) for i in filled}
    table, notes = _in_order_of_time(table, roles)

    families: dict[str, list[int]] = {}
    for i in filled:
        if re.search(NUMBER, names[i]):
            families.setdefault(re.sub(f"-?{NUMBER}", "", names[i]).strip(" _-.=[]()"), []).append(i)
    families = {stem: members for stem, members in families.items() if len(members) >= FEWEST_SITES}
    for stem, members in (families or {"": [i for i in filled if names[i] and not roles[i]]}).items():
        members = [i for i in members if not _is_text(table[i], decimal)]
        if all(re.fullmatch(r"\D*\d+\D*", names[i]) for i in members) and not any("-" in names[i] for i in members):
            members.sort(key=lambda i: int(re.sub(r"\D", "", names[i])))  # x10 follows x9, however they were saved
        others = [repr(names[i]) for i in filled if i not in members]
        left_out = [f"Columns that are not sites: {', '.join(others[:8])}{', …' * (len(others) > 8)}."] * bool(others)
        down = next((names[i] for i in filled if roles[i] in (TIME, SITE)), "")
        values = np.column_stack([_numbers(table[i], names[i], decimal) for i in members] or [np.empty(len(table))])
        yield Stored(stem if len(families) > 1 else "", values, [down, ""], notes=notes + left_out)


def _in_order_of_time(table: pd.DataFrame, roles: dict[int, str]) -> tuple[pd.DataFrame, list[str]]:
    """Rows out of order would put a snapshot's neighbours on both sides of the split."""
    numeric = [i for i in roles if pd.api.types.is_numeric_dtype(table[i])]
    members, times = [i for i in roles if roles[i] == MEMBER], [i for i in numeric if roles[i] == TIME]
    keys = members + times[:1]
    if times and table.duplicated(keys).any():  # runs laid end to end, with no column to tell them apart
        keys = members
    ordered = table.sort_values(keys, kind="stable") if keys else table
    return ordered, [] if ordered.index.equals(table.index) else ["Rows were sorted by their run and time columns."]


def _parsed(column: pd.Series, decimal: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    return pd.to_numeric(column.astype(str).str.strip().str.replace(decimal, "."), errors="coerce")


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
