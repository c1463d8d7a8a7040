"""Dates and times as people and data vendors write them."""

import contextlib
import functools
import math
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import numpy as np

from bandit_envs.arrays import Floats
from bandit_envs.files import decimals

if TYPE_CHECKING:
    from bandit_envs.files.column import Column

NAMES = ("timestamp", "datetime", "gmt time", "local time", "time period", "date", "day", "time")
"""What a column of times is usually called."""
DAY = 86_400
CLOCK = re.compile(
    r"(?:^|[\sT]+)(?:(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?|(\d\d)(\d\d)(\d\d)(\d{3})?)"
    r"\s?([ap]m)?\s?(?:z|utc|gmt)?(?:([-+])(\d\d?):?(\d\d)?)?$",
    re.IGNORECASE,
)
ANY_ORDER = ["%Y %m %d", "%Y%m%d", "%Y %m"] + [
    form.format(month)
    for month in ("%b", "%B")
    for form in ("%d {} %Y", "{} %d %Y", "%d {} %y", "{} %Y")
]
FORMS = {True: ["%d %m %Y", "%d %m %y"], False: ["%m %d %Y", "%m %d %y"]}
"""By whether the day comes first."""
COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
ORDER_MATTERS = re.compile(r"\d{1,2}[-/]\d{1,2}[-/]\d")


@functools.lru_cache(maxsize=1024)
def midnight(text: str, day_first: bool) -> float:
    """NaN if the text is not a date. Dates with points, like 01.02.2024, start with the day."""
    if not text:
        return 0.0
    spaced = " ".join(re.findall(r"\w+", text))
    for form in ANY_ORDER + FORMS[day_first or "." in text]:
        with contextlib.suppress(ValueError):
            return datetime.strptime(spaced, form).replace(tzinfo=UTC).timestamp()
    return math.nan


def moment(text: str, day_first: bool) -> float:
    """Seconds from 1970, or NaN. A time without a zone is taken as UTC."""
    if not (clock := CLOCK.search(text)):
        return midnight(text, day_first) if text else math.nan
    hour, minute, second, hh, mm, ss, milli, half, sign, zone_hour, zone_minute = clock.groups("")
    hours, minutes = int(hour or hh), int(minute or mm)
    seconds = float(second.replace(",", ".") or ss or 0) + int(milli or 0) / 1000
    if hours > 24 or minutes > 59 or seconds >= 61:
        return math.nan
    if half:
        hours = hours % 12 + 12 * (half.lower() == "pm")
    if sign:
        hours, minutes = hours - int(sign + zone_hour), minutes - int(sign + (zone_minute or "0"))
    return midnight(text[: clock.start()], day_first) + 3600 * hours + 60 * minutes + seconds


def is_number(text: str) -> bool:
    """A date like 20240131 is not one."""
    values = (decimals.value(text, mark) for mark in ".,")
    return not (COMPACT.fullmatch(text) or all(map(math.isnan, values)))


def is_date(text: str) -> bool:
    return not is_number(text) and not all(math.isnan(moment(text, order)) for order in FORMS)


def times(column: "Column", day_first: bool | None = None, decimal: str | None = None) -> Floats:
    """Dates or times, as seconds from 1970 in UTC. Plain numbers stay as they are."""
    if day_first not in (None, True, False):
        raise TypeError(f"day_first must be True or False, not {day_first!r}")
    first = next(iter(column), "0")
    if is_number(first):
        return column.numbers(decimal)
    orders = [True if day_first is None else day_first]
    if day_first is None and ORDER_MATTERS.match(first):
        orders.append(False)
    readings = [
        np.fromiter((moment(text, order) for text in column), float, len(column))
        for order in orders
    ]
    best = min(readings, key=lambda reading: np.isnan(reading).sum())
    column.check(~np.isnan(best), "is not a date or time; write it like 2024-01-31 14:30")
    if not np.isnan(readings).any():
        column.check(
            readings[0] == readings[-1],
            "could start with the day or the month: pass day_first=True or day_first=False",
        )
    return best


def joined(columns: list["Column"], day_first: bool | None, decimal: str | None) -> Floats:
    """The times of one column, or of a column of dates and one of times of day."""
    moments = times(columns[0], day_first, decimal)
    for clock in columns[1:]:
        # A spreadsheet's serial dates count days.
        unit = DAY if is_number(next(iter(columns[0]), "")) else 1
        moments = moments * unit + times(clock, day_first) % DAY
    return moments


def oldest_first(moments: Floats) -> np.ndarray:
    """The order of the rows. In a file that runs backwards, so do the rows of one moment."""
    rows = np.arange(len(moments))
    if len(moments) and moments[0] > moments[-1]:
        rows = rows[::-1]
    return rows[moments[rows].argsort(kind="stable")]
