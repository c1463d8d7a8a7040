"""A date or time as people and data vendors write it. `datetime` does the parsing."""

import contextlib
import functools
import math
import re
from datetime import UTC, datetime, time

from bandit_envs.files import decimals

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
    for form in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H%M%S%f", "%I:%M%p", "%I:%M:%S%p")
]
CLOCK_START = re.compile(r"(?:^|[\sT])(?=\d\d?:)|\s(?=\d{6})|$")
COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")


def parse(text: str, forms: list[str]) -> datetime | None:
    for form in forms:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, form)
    return None


@functools.lru_cache(maxsize=1024)
def day_of(text: str, day_first: bool) -> datetime | None:
    spaced = " ".join(re.findall(r"\w+", text))
    return parse(spaced, ANY_ORDER + DAYS[day_first]) if text else EPOCH


@functools.lru_cache(maxsize=DAY)
def clock_of(text: str) -> time | None:
    text = text.upper().replace("GMT", "").replace("UTC", "").replace(" ", "") or "00:00"
    try:
        return time.fromisoformat(text)
    except ValueError:
        found = parse(text, [form for form in CLOCKS if ("%p" in form) == ("M" in text)])
        return None if found is None else found.timetz()


def moment(text: str, day_first: bool) -> float:
    """Seconds from 1970, or NaN. A time without a zone is taken as UTC."""
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        day, clock = CLOCK_START.split(text, 1)
        if clock in ("24:00", "24:00:00"):
            return moment(f"{day} 00:00", day_first) + DAY
        if (date := day_of(day, day_first)) is None or (hour := clock_of(clock)) is None:
            return math.nan
        when = datetime.combine(date, hour)
    return (when - (UTC_EPOCH if when.tzinfo else EPOCH)).total_seconds() if text else math.nan


def is_number(text: str) -> bool:
    """A date like 20240131 is not one."""
    values = (decimals.value(text, mark) for mark in ".,")
    return not (COMPACT.fullmatch(text) or all(map(math.isnan, values)))


def is_date(text: str) -> bool:
    return not is_number(text) and not all(math.isnan(moment(text, order)) for order in DAYS)


def is_clock(text: str) -> bool:
    """A time of day alone."""
    return text[1:3].count(":") == 1 and is_date(text)


def has_clock(text: str) -> bool:
    """A date with a time of day. A spreadsheet writes midnight after a date that has none."""
    return ":" in text and "00:00:00" not in text and is_date(text)
