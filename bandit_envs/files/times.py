"""When each row of a table happened: which columns say so, and what they say."""

import re
from collections.abc import Sequence

import numpy as np

from bandit_envs.arrays import Floats, Ints
from bandit_envs.checks import LARGEST
from bandit_envs.files import dates
from bandit_envs.files.column import Column
from bandit_envs.files.dates import DAY
from bandit_envs.files.layout import key, words
from bandit_envs.files.table import Table

NAMES = ("timestamp", "datetime", "gmt time", "local time", "time period", "date", "day", "time")
"""What a column of times is usually called."""
PARTS = ("year", "month", "week", "day", "hour")
DATE_WORDS = {"date", "datum", "fecha", "timestamp", "datetime"}
DURATION_WORDS = {"duration", "length", "elapsed", "spent"}
DIALS = [1, 24, 2400, DAY, DAY * 10**3, DAY * 10**6]
"""A day, in the units that times of day are written in."""
CYCLES = {"month": [12], "week": [53], "day": [7, 31], "hour": [24], "time": DIALS}
"""By a column's name: after how much its numbers may start again."""
ORDER_MATTERS = re.compile(r"\d{1,2}([-/. ])\d{1,2}\1\d")


def time_columns(table: Table, *names: str) -> list[int]:
    """The columns that together give a row's time, from the coarsest to the finest; perhaps none.

    One of `names` comes first. A time of day or a day's number yields to a date under any name.
    """
    if (named := table.find(*names)) is not None:
        return [named]
    usual = [column.typical() for column in table.head]
    named, dated = table.find(*NAMES), date_columns(table)
    clocks = [place for place, column in enumerate(table.head) if holds_clocks(column)]
    clocks.sort(key=lambda place: key(table.names[place]) != "time")
    parts = {name: table.find(name) for name in PARTS}
    counts = {name: p for name, p in parts.items() if p is not None and dates.is_number(usual[p])}
    if "hour" in counts:
        clocks.append(counts.pop("hour"))
    if named is None or (key(table.names[named]) in CYCLES and named not in dated):
        if not dated:
            places = [*counts.values(), *clocks[:1]]
            is_label = named is not None and not dates.is_number(usual[named])
            return places if named is None or named in places or (places and is_label) else [named]
        named = dated[0]
    whole = [p for p in dated if p in (named, table.find("time")) and dates.has_clock(usual[p])]
    return whole[:1] or [named, *clocks[:1]]


def date_columns(table: Table) -> list[int]:
    return [place for place, column in enumerate(table.head) if holds_dates(column)]


def holds_dates(column: Column) -> bool:
    """Also if it is named as if it did and may, so that it is refused rather than passed over."""
    text, named = column.typical(), words(column.name)
    if dates.is_number(text):
        size = np.fmax.reduce(column.glance(), initial=0)
        if any(6e8 < size / unit < 4e9 for unit in (1, 1e3, 1e6, 1e9)):  # Unix time
            return bool(named & {*DATE_WORDS, "time", "at"})
        return bool(named & DATE_WORDS) and 20_000 < size < 80_000  # A spreadsheet's count of days
    if dates.is_clock(text):
        return False
    is_recent = any(abs(dates.moment(text, order)) < 4e9 for order in (True, False))
    return is_recent or bool(named & DATE_WORDS and re.search(r"\d", text))


def holds_clocks(column: Column) -> bool:
    compact = key(column.name) == "time" and all(re.fullmatch(r"[0-2]\d{5}", t) for t in column)
    timed = words(column.name) & DURATION_WORDS
    return bool(len(column)) and (compact or dates.is_clock(column.typical())) and not timed


def read_times(
    columns: Sequence[Column], day_first: bool | None = None, decimal: str | None = None
) -> Floats:
    """The times in `time_columns`. Dates become seconds from 1970 in UTC, and numbers stay.

    Times of day without a date never put rows in another order: one that goes back is a day later.
    """
    if day_first not in (None, True, False):
        raise TypeError(f"day_first must be True or False, not {day_first!r}")
    coarse, *finer = columns
    if not len(coarse):
        return np.empty(0)
    if dates.is_clock(coarse.typical()):
        return unwrapped(time_of_day(coarse), DAY)
    if not dates.is_number(coarse.typical()):
        return moments(coarse, day_first) + sum(map(time_of_day, finer))
    counts, name = coarse.numbers(decimal), key(coarse.name)
    coarse.check(np.abs(counts) < LARGEST, "is too large to be a time")
    counts = uncycled(counts, CYCLES.get(name, []), may_be_shuffled=name == "time" or bool(finer))
    for column in finer:
        if key(column.name) in ("month", "week", "day"):
            part = column.numbers(decimal)
            counts = counts * (np.ptp(part) + 1) + part
            if (np.sign(np.diff(part)) == np.sign(np.diff(counts))).all():
                counts = part  # It runs on, and needs no coarser part.
        else:
            counts = counts * DAY + time_of_day(column)
    return counts


def moments(column: Column, day_first: bool | None) -> Floats:
    """Unless `day_first` or a value says otherwise, dates with points start with the day."""

    def reading(order: bool) -> Floats:
        return np.fromiter((dates.moment(text, order) for text in column), float, len(column))

    readings = [reading(day_first is not False)]
    if day_first is None:
        marks = {found[1] for found in map(ORDER_MATTERS.match, column) if found}
        if marks - {"."} or (marks and np.isnan(readings).any()):
            readings.append(reading(False))
    best = min(readings, key=lambda seconds: np.isnan(seconds).sum())
    column.check(~np.isnan(best), "is not a date or time; write it like 2024-01-31 14:30")
    early = column.only(np.abs(best) < 2 * DAY)
    early.check(np.array([not dates.is_clock(text) for text in early]), "needs its date")
    if not np.isnan(readings).any():
        column.check(
            readings[0] == readings[-1],
            "could start with the day or the month: pass day_first=True or day_first=False",
        )
    return best


def time_of_day(column: Column) -> Floats:
    """In seconds."""
    if key(column.name) == "hour" and not dates.is_clock(column.typical()):
        seconds = 3600 * column.numbers()
    else:
        seconds = np.array([dates.moment(f" {text}", True) if text else np.nan for text in column])
    column.check(np.abs(seconds - DAY / 2) <= DAY, "is not a time of day; write it like 14:30")
    return seconds


def unwrapped(values: Floats, cycle: float) -> Floats:
    """Readings of a dial, with its turns added. It runs back only if most moves are short ones."""
    moves = np.diff(values)
    back = -moves[moves != 0] % cycle < cycle / 5
    direction = -1 if 4 * back.sum() > 3 * len(back) else 1
    return values + direction * cycle * np.append(0, np.cumsum(direction * moves < 0))


def uncycled(values: Floats, cycles: list[int], may_be_shuffled: bool) -> Floats:
    """Numbers such as hours, unwrapped if they come round again or step over their cycle's end."""
    cycle = next((cycle for cycle in cycles if 0 <= values.min() <= values.max() <= cycle), 0)
    moves = np.diff(values)
    if not cycle or (moves >= 0).all() or ((moves <= 0) & (moves > -0.75 * cycle)).all():
        return values
    if cycle == 2400 and (values % 100 >= 60).any():
        return values
    signs = np.sign(moves[moves != 0])
    comes_round = len(np.unique(values)) <= len(signs)
    if may_be_shuffled:  # Then they must also run mostly one way, and over much of the cycle.
        comes_round &= abs(signs.mean()) > 0.3 and cycle / 2 < values.max() < 100
    steps_over = min((moves % cycle).max(), (-moves % cycle).max()) <= cycle / 4
    return unwrapped(values, cycle) if comes_round or steps_over else values


def oldest_first(times: Floats) -> Ints:
    """The order of the rows. In a file that runs backwards, so do the rows of one moment."""
    rows = np.arange(len(times))
    if len(times) and times[0] > times[-1]:
        rows = rows[::-1]
    return rows[times[rows].argsort(kind="stable")]
