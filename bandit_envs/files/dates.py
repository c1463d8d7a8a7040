"""Dates and times as people and data vendors write them. `datetime` does the parsing."""

import contextlib
import functools
import math
import re
from datetime import UTC, datetime, time

import numpy as np

from bandit_envs.arrays import Floats, Ints
from bandit_envs.files import decimals
from bandit_envs.files.column import Column

NAMES = ("timestamp", "datetime", "gmt time", "local time", "time period", "date", "day", "time")
"""What a column of times is usually called."""
DAY = 86_400
EPOCH = datetime(1970, 1, 1)
UTC_EPOCH = EPOCH.replace(tzinfo=UTC)
ANY_ORDER = ["%Y %m %d", "%Y%m%d", "%Y %m"] + [
    form.format(month)
    for month in ("%b", "%B")
    for form in ("%d {} %Y", "{} %d %Y", "%d {} %y", "{} %Y")
]
DAYS = {True: ["%d %m %Y", "%d %m %y"], False: ["%m %d %Y", "%m %d %y"]}
"""By whether the day comes first."""
CLOCKS = [
    form + zone
    for zone in ("", "%z")
    for form in ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%H:%M:%S.%f", "%H%M%S%f")
]
CLOCK_START = re.compile(r"(?:^|[\sT])(?=\d\d?:)|\s(?=\d{6})|$")
COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
ORDER_MATTERS = re.compile(r"\d{1,2}([-/. ])\d{1,2}\1\d")


def parse(text: str, forms: list[str]) -> datetime:
    for form in forms:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, form)
    raise ValueError(text)


@functools.lru_cache(maxsize=1024)
def day_of(text: str, day_first: bool) -> datetime:
    spaced = " ".join(re.findall(r"\w+", text))
    return parse(spaced, ANY_ORDER + DAYS[day_first]) if text else EPOCH


def clock_of(text: str) -> time:
    text = text.upper().replace("GMT", "").replace("UTC", "").replace(" ", "") or "00:00"
    try:
        return time.fromisoformat(text)
    except ValueError:
        return parse(text, CLOCKS).timetz()


def moment(text: str, day_first: bool) -> float:
    """Seconds from 1970, or NaN. A time without a zone is taken as UTC."""
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        day, clock = CLOCK_START.split(text, 1)
        try:
            when = datetime.combine(day_of(day, day_first), clock_of(clock))
        except ValueError:
            return math.nan
    return (when - (UTC_EPOCH if when.tzinfo else EPOCH)).total_seconds() if text else math.nan


def is_number(text: str) -> bool:
    """A date like 20240131 is not one."""
    values = (decimals.value(text, mark) for mark in ".,")
    return not (COMPACT.fullmatch(text) or all(map(math.isnan, values)))


def is_date(text: str) -> bool:
    return not is_number(text) and not all(math.isnan(moment(text, order)) for order in DAYS)


def times(column: Column, day_first: bool | None = None, decimal: str | None = None) -> Floats:
    """Dates or times, as seconds from 1970 in UTC. Plain numbers stay as they are.

    Unless `day_first` or a value says otherwise, dates with points start with the day.
    """
    if day_first not in (None, True, False):
        raise TypeError(f"day_first must be True or False, not {day_first!r}")
    if is_number(next(iter(column), "0")):
        return column.numbers(decimal)

    def reading(order: bool) -> Floats:
        return np.fromiter((moment(text, order) for text in column), float, len(column))

    readings = [reading(day_first is not False)]
    if day_first is None:
        marks = {found[1] for found in map(ORDER_MATTERS.match, column) if found}
        if marks - {"."} or (marks and np.isnan(readings).any()):
            readings.append(reading(False))
    best = min(readings, key=lambda seconds: np.isnan(seconds).sum())
    column.check(~np.isnan(best), "is not a date or time; write it like 2024-01-31 14:30")
    if not np.isnan(readings).any():
        column.check(
            readings[0] == readings[-1],
            "could start with the day or the month: pass day_first=True or day_first=False",
        )
    return best


def joined(columns: list[Column], day_first: bool | None, decimal: str | None) -> Floats:
    """The times of one column, or of a column of dates and one of times of day."""
    moments = times(columns[0], day_first, decimal)
    for clock in columns[1:]:
        # A spreadsheet's serial dates count days.
        unit = DAY if is_number(next(iter(columns[0]), "")) else 1
        moments = moments * unit + times(clock, day_first) % DAY
    return moments


def oldest_first(moments: Floats) -> Ints:
    """The order of the rows. In a file that runs backwards, so do the rows of one moment."""
    rows = np.arange(len(moments))
    if len(moments) and moments[0] > moments[-1]:
        rows = rows[::-1]
    return rows[moments[rows].argsort(kind="stable")]
