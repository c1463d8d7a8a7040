"""Where the table is in a text file: its separator, its header and its first row."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from statistics import median_high
from typing import NamedTuple

SEPARATORS = "\t;|,"
"""The comma is last, as it also turns up inside the numbers of the other three."""
NUMERIC = re.compile(r"[-+−$€£]?[.,]?\d")

Row = tuple[int, list[str]]
"""A line number, from 1, and the cells that start on that line."""


class Layout(NamedTuple):
    separator: str
    names: list[str]
    """One for each column, as typed. All are empty if the table has no header."""
    skip: int
    """The number of lines above the first row of data."""


def key(name: str) -> str:
    """What is left of a column's name without case, spacing, punctuation and a unit in brackets."""
    return re.sub(r"[(\[].*[)\]]|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def find_layout(lines: list[str], expected: Iterable[str]) -> Layout:
    """From a file's first lines, of which one at least holds something.

    The header is the row with the most `expected` names. Failing that, it is the wordiest row above
    the first row of numbers.
    """
    keys = set(map(key, expected))
    splits = {separator: list(split(lines, separator)) for separator in SEPARATORS}
    separator = next((s for s, rows in splits.items() if divides(rows)), ",")

    def fit(row: Row) -> tuple[int, int]:
        return len(keys.intersection(map(key, row[1]))), filled(row[1])

    least = 2 if divides(splits[separator]) else 1
    named = [
        (fit(row), other, row)
        for other in dict.fromkeys([separator, *SEPARATORS])
        for row in splits[other]
        if len(row[1]) >= least
    ]
    (matches, _), best, (end, names) = max(named, key=lambda entry: entry[0])
    if matches and 2 * len(names) > median_high(len(cells) for _, cells in tail(splits[best])):
        return Layout(best, names + unnamed(lines[end - 1 :], best, len(names)), end)
    return by_content(splits[separator], separator, least)


def unnamed(lines: list[str], separator: str, named: int) -> list[str]:
    """Empty names for the last columns, if the header and all rows agree that there are such."""
    widths = {len(cells) for cells in csv.reader(lines, delimiter=separator) if any(cells)}
    return [""] * (widths.pop() - named) if len(widths) == 1 else []


def by_content(rows: list[Row], separator: str, least: int) -> Layout:
    end, names = rows[0]
    if names == ["", *map(str, range(len(names) - 1))]:  # As pandas saves an array.
        return Layout(separator, names, end)
    usual = median_high(numeric(cells) for _, cells in tail(rows))
    first = next((i for i, (_, cells) in enumerate(rows) if 2 * numeric(cells) > usual), 1)
    above = [row for row in rows[:first] if len(row[1]) >= least]
    for end, names in sorted(above, key=lambda row: (words(row[1]), row[0]), reverse=True):
        if words(names) > numeric(names):
            return Layout(separator, names, end)
    line, _ = (above or rows[first:] or rows)[0]
    return Layout(separator, [""] * median_high(len(cells) for _, cells in tail(rows)), line - 1)


def split(lines: list[str], separator: str) -> Iterator[Row]:
    """The rows that hold something, less their empty last cells, each with its last line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells and cells[0].lower() != "sep=":
            yield reader.line_num, cells


def tail(rows: list[Row]) -> list[Row]:
    """The later rows, which titles are not among."""
    return rows[-max(len(rows) // 3, 1) :]


def divides(rows: list[Row]) -> bool:
    return bool(rows) and 2 * sum(len(cells) > 1 for _, cells in rows[-6:]) >= len(rows[-6:])


def filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def numeric(cells: list[str]) -> int:
    return sum(bool(NUMERIC.match(cell)) for cell in cells)


def words(cells: list[str]) -> int:
    return filled(cells) - numeric(cells)
