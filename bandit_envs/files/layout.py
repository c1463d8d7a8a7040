"""Where the table is in a text file: its separator, its header and its first row."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import takewhile
from statistics import median_high
from typing import NamedTuple

from bandit_envs.files.decimals import NUMERIC

SEPARATORS = "\t;|,"
"""The comma is last, as it also turns up inside the numbers of the other three."""


class Layout(NamedTuple):
    separator: str
    names: list[str]
    """One for each column, as typed. All are empty if the table has no header."""
    skip: int
    """The number of lines above the first row of data."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    width: int = 0
    """Up to the last cell that holds something."""
    numbers: int = 0
    words: int = 0
    known: int = 0
    """How many of the expected names it has."""


def key(name: str) -> str:
    """What is left of a column's name without case, spacing, punctuation and a unit in brackets."""
    return re.sub(r"[(\[].*[)\]]|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> set[str]:
    """Those of `Order date`, `order_date` or `OrderDate`, in lower case."""
    return set(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def find_layout(lines: list[str], expected: Iterable[str]) -> Layout:
    """From a file's first lines, of which one at least holds something.

    The separator is the one that shows the most `expected` names in the header, or else the first
    that divides both it and the rows.
    """
    keys, found = set(map(key, expected)), []
    for separator in SEPARATORS:
        if rows := list(split(lines, separator, keys)):
            later = rows[-len(rows) // 3 :]  # Titles are not among these.
            width = median_high(row.width for row in later)
            rows = [row for row in rows if 2 * row.width > width or not row.words]
            head = header(rows, median_high(row.numbers for row in later))
            head = head or Row(rows[0].line - 1, [""] * width)
            layout = Layout(separator, head.cells[: max(head.width, width)], head.line)
            rank = head.known, width > 1, head.width >= width > 1, width == 1 and separator == ","
            found.append((rank, layout))
    return max(found, key=lambda entry: entry[0])[1]


def header(rows: list[Row], numbers: int) -> Row | None:
    """Of the rows above the data: the one with the most expected names, or else the wordiest.

    A row of data usually holds so many `numbers`. A row with none may be the header anywhere.
    """
    above = list(takewhile(lambda row: 2 * row.numbers <= numbers, rows if numbers else rows[:1]))
    named = [row for row in rows if row.known and (not row.numbers or row in (above or rows[:1]))]
    if named:
        return max(named, key=lambda row: (row.known, row.words))
    if rows[0].cells == ["", *map(str, range(rows[0].width - 1))]:  # As pandas saves an array.
        return rows[0]
    wordy = [row for row in above if row.words > row.numbers]
    return max(wordy, key=lambda row: (row.words, row.line), default=None)


def split(lines: list[str], separator: str, keys: set[str]) -> Iterator[Row]:
    """The rows that hold something."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        filled = [place for place, cell in enumerate(cells) if cell]
        if filled and not cells[0].lower().startswith(("sep=", "```")):
            numbers = sum(bool(NUMERIC.match(cell)) for cell in cells)
            known = len(keys.intersection(map(key, cells)))
            yield Row(reader.line_num, cells, filled[-1] + 1, numbers, len(filled) - numbers, known)
