"""Delimited text: find the delimiter, the header and the rows of numbers."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from recov.errors import InputError
from recov.reading.columns import arrays_of, parsed
from recov.reading.edges import evenly_spaced
from recov.reading.stored import Stored

LINES_EXAMINED = 200
ENCODING = "utf-8-sig"
"""Numbers are ASCII, so they read the same in a Windows code page, where only a name may lose a letter."""
OTHER_FORMATS = "Other formats are known by their suffix: .npy, .npz, .nc, .h5, .jld2, .mat or .parquet."
WHITESPACE = r"\s+"
COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")
"""A spreadsheet's error values start with # too."""


def read_table(path: Path) -> Iterator[Stored]:
    with get_handle(path, "r", encoding=ENCODING, errors="replace", compression="infer") as opened:
        lines = enumerate(opened.handle)
        head = [(number, line.rstrip("\r\n")) for number, line in islice(lines, LINES_EXAMINED)]
        if any("\0" in line for _, line in head):
            raise InputError(f"it is not plain text. Save a table as CSV in UTF-8. {OTHER_FORMATS}")
        comments = {number for number, line in chain(head, lines) if COMMENT.match(line)}
    with_numbers = sorted((line for _, line in head if _is_content(line) and re.search(r"\d", line)), key=len)
    if not with_numbers:
        raise InputError("it has no rows of numbers.")
    delimiter, decimal = _punctuation(with_numbers[len(with_numbers) // 2])
    first, header = _start(head, delimiter, decimal)
    table = pd.read_csv(
        path,
        sep=delimiter,
        decimal=decimal,
        header=None,
        skiprows=comments.union(range(first)),
        skipinitialspace=True,
        encoding=ENCODING,
        encoding_errors="replace",
    )
    filled = table.notna().any(axis=1)
    table, blank = table[filled].reset_index(drop=True), (~filled).sum()
    if header and len(header) + 1 == table.shape[1]:  # R leaves the row names' column unnamed
        header = ["", *header] if table.iloc[:, -1].notna().any() else [*header, ""]
    if header and len(header) == table.shape[1]:
        table.columns = header
    elif table.iloc[:, -1].isna().all():  # every row ends with the delimiter
        table = table.iloc[:, :-1]
    for array in arrays_of(table, decimal):
        yield array.noting(f"{blank:,} rows hold no value at all, and were skipped.") if blank else array


def _is_content(line: str) -> bool:
    return bool(line.strip(' \t,;"')) and not COMMENT.match(line)


def _punctuation(line: str) -> tuple[str, str]:
    """The delimiter and the decimal mark of a typical row."""
    spaced_decimal_commas = re.fullmatch(r"(\s*[-+]?\d+(,\d+)?([eE][-+]?\d+)?(\s+|$)){4,}", line)
    marks = ";\t|" if spaced_decimal_commas else ";\t|,"
    delimiter = next(
        (mark for mark in marks if line.count(mark) >= 3), "," if "," in marks and "," in line else WHITESPACE
    )
    cells = _split(line, delimiter)
    commas, points = (sum(mark in cell for cell in cells) for mark in ",.")
    return delimiter, "," if commas > points else "."


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == WHITESPACE:
        line, delimiter = " ".join(line.split()), " "
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _start(head: list[tuple[int, str]], delimiter: str, decimal: str) -> tuple[int, list[str]]:
    """The number of lines before the first row of data, and the header if there is one."""

    def numbers(cells: list[str]) -> np.ndarray:
        values = parsed(pd.Series(cells, dtype=str), decimal)
        return values[values.notna() | (pd.Series(cells, dtype=str).str.lower() == "nan")].to_numpy(float)

    rows = [(number, _split(line, delimiter)) for number, line in head if _is_content(line)]
    width = int(np.median([sum(map(bool, cells)) for _, cells in rows[len(rows) // 2 :]]))
    data = list(islice(((number, cells) for number, cells in rows if 2 * len(numbers(cells)) > width), 2))
    if not data:
        raise InputError(f"it has no rows of numbers. Line {rows[-1][0] + 1} reads: {head[rows[-1][0]][1][:80]}")
    (first, cells), (second, following) = data[0], data[-1]
    if evenly_spaced(numbers(cells), 0.35) and not evenly_spaced(numbers(following), 0.35):  # columns named 0, 1, 2, …
        return second, cells
    above = [_split(line.lstrip("#% "), delimiter) for _, line in head[:first]]
    titles = [names for names in above if abs(len(names) - len(cells)) <= 1 and 2 * sum(map(bool, names)) > width]
    return first, max(titles[::-1], key=lambda names: len(set(names)), default=[])
