"""A user's table of the arms' means over time."""

import functools
from typing import NamedTuple

import numpy as np

from bandit_envs import checks
from bandit_envs.arrays import Floats
from bandit_envs.files import dates
from bandit_envs.files.column import Column, decimal_mark, numbers
from bandit_envs.files.decimals import NUMERIC
from bandit_envs.files.layout import key
from bandit_envs.files.meanings import counts_visits
from bandit_envs.files.source import Source
from bandit_envs.files.table import Table
from bandit_envs.files.times import NAMES, read_times, time_columns

SURELY_STEPS = ("step", "steps", "timestep")
STEPS = (*SURELY_STEPS, "start", "starts", "round", "trial")
PERIODS = ("hour", "week", "month", "year", "period")
TIMES = (*STEPS, *PERIODS, *map(key, NAMES))
MEAN = ("mean", "rate", "ctr", "probability", "reward", "value")
SUMS = ("total", "totals", "sum", "average", "mean")
DEFAULT_HORIZON = 10_000


class Timetable(NamedTuple):
    arms: list[str]
    means: Floats
    """Rows by arms, in order of time."""
    offsets: Floats
    """By row, the time since the first; then the end. The last row lasts as the one before."""
    in_steps: bool

    @property
    def horizon(self) -> int:
        return int(self.offsets[-1]) if self.in_steps else max(DEFAULT_HORIZON, len(self.means))

    def schedule(self, horizon: int) -> tuple[Floats, Floats]:
        """Means and starts. Times that are not steps are stretched to fill the horizon."""
        scale = 1 if self.in_steps else horizon / self.offsets[-1]
        starts = np.floor(self.offsets[:-1] * scale + 1e-6)
        lasts = np.diff(starts, append=np.inf) > 0
        return self.means[lasts], starts[lasts]


@functools.lru_cache(maxsize=4)
def read_timetable(
    source: Source, bounds: tuple[float, float], decimal: str | None, day_first: bool | None
) -> Timetable:
    table = Table(source, [*TIMES, "t", "arm"])
    columns = table.read(*range(len(table.names)))
    if not len(columns[0]):
        raise ValueError(f"{source.name} has no rows of means")
    if not any(table.names) and [c.texts[0] for c in columns] == [*map(str, range(len(columns)))]:
        raise source.error(columns[0].lines[0], "could be a header or means: name the arms")
    clocks = time_columns(table, *STEPS, "t") or time_by_content(table, columns, bounds)
    stamps = [columns[place] for place in clocks if has_numbers(columns[place])]
    by_row = table.find("arm")
    cells = [columns[table.require(*MEAN)]] if by_row is not None else arms(table, columns, clocks)
    decimal = decimal or decimal_mark(cells + stamps)
    means = numbers(cells, decimal)
    times = np.arange(float(len(means)))
    if stamps:
        # Each arm's times of day pass midnight on their own.
        arm = np.zeros(len(means), int) if by_row is None else columns[by_row].codes()
        for own in np.split(arm.argsort(kind="stable"), np.bincount(arm).cumsum()[:-1]):
            times[own] = read_times([stamp.only(own) for stamp in stamps], day_first, decimal)
    low, high = np.clip(bounds, -checks.LARGEST, checks.LARGEST)
    for column, values in zip(cells, means.T, strict=True):
        column.check((low <= values) & (values <= high), f"must be from {low:g} to {high:g}")

    moments, row = np.unique(times, return_inverse=True)
    if by_row is None:
        names, slots = [column.name for column in cells], row
    else:
        names = list(dict.fromkeys(columns[by_row]))
        slots = columns[by_row].codes() + row * len(names)
    order = slots.argsort(kind="stable")
    repeats = order[1:][np.diff(slots[order]) == 0]
    if len(repeats):
        raise stamps[0].error(repeats[0], "comes twice: keep one row")
    if means.size != len(moments) * len(names):
        raise ValueError(f"{source.name} needs a time column, and a row for each arm at each time")
    gap = moments[-1] - moments[-2] if len(moments) > 1 else DEFAULT_HORIZON
    offsets = np.append(moments, moments[-1] + gap) - moments[0]
    in_steps = len(stamps) == 1 and counts_steps(stamps[0], times)
    return Timetable(names, means[order].reshape(len(moments), -1), offsets, in_steps)


def has_numbers(column: Column) -> bool:
    return any(NUMERIC.match(text) or dates.is_date(text) for text in column.texts[:100])


def time_by_content(table: Table, columns: list[Column], bounds: tuple[float, float]) -> list[int]:
    """A column of periods, or a first column of rising whole numbers that cannot be an arm's."""
    if (named := table.find(*PERIODS)) is not None:
        return [named]
    first = columns[0]
    if not table.names[0] and any(table.names):
        return [0]
    counts = [int(text) for text in first if text.isdecimal()]
    if len(counts) == len(first) and (np.diff(counts) > 0).all():
        if counts[-1] > bounds[1]:
            return [0]
        if counts[0] <= 1 < counts[-1]:
            raise first.error(0, "could be a time or a mean: name the column of times 'step'")
    return []


def arms(table: Table, columns: list[Column], clocks: list[int]) -> list[Column]:
    """Every column but those of times, of row numbers and of remarks."""
    found = []
    for place, (name, column) in enumerate(zip(table.names, columns, strict=True)):
        if not any(map(NUMERIC.match, column)) and (not name or any(column)):
            is_sum = np.array([key(text) in SUMS for text in column])
            column.check(~is_sum, "sums up the other rows: remove its row")
        elif place not in clocks and key(name) not in TIMES and (name or not any(table.names)):
            found.append(column)
    for column in filter(counts_visits, found):
        cause = "counts visits, so the other columns may be totals: give means, and remove it"
        column.check(~(column.glance() > 1), cause)
    found = [column for column in found if not sums_up(column, found)]
    if len(found) < 2:
        raise ValueError(f"{table.source.name} needs a column for each of two or more arms")
    return found


def sums_up(column: Column, columns: list[Column]) -> bool:
    """Whether it is named as, and holds, the sum or the mean of the others."""
    others = [other for other in columns if key(other.name) not in SUMS]
    if key(column.name) not in SUMS or len(others) < 2:
        return False
    own, total = column.glance(), sum(other.glance() for other in others)
    return any(np.allclose(own, total / count, 0.02, 0.005) for count in (1, len(others)))


def counts_steps(stamp: Column, times: Floats) -> bool:
    whole = dates.is_number(stamp.texts[0]) and times.min() in (0, 1) and not (times % 1).any()
    if key(stamp.name) in SURELY_STEPS and not whole:
        raise stamp.error(int(times.argmin()), "is the first step: steps are whole, from 0 or 1")
    return bool(whole) and key(stamp.name) not in (*PERIODS, "day", "date")
