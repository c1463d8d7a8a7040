"""An experiment's past, as arrays by period, segment and arm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Self

import numpy as np

from agents.traffic.base import Period
from bandit_envs.arrays import Bools, Floats
from bandit_envs.files.dates import DAY, EPOCH

HOUR = 3600
SAME_SHARES = 1.5
"""Hours are joined into days if the arms' visits scatter by less than this, beside mere chance."""


@dataclass(frozen=True)
class History:
    times: Floats
    """By period, in seconds. Numbered periods are taken for days, unless they are hours."""
    are_dates: bool
    segments: list[Any]
    """`[None]` if the table has none."""
    arms: list[Any]
    totals: dict[str, Floats]
    """`visits`, and `conversions` or `revenue` or both."""
    listed: Bools
    """Whether the table has a row for it."""

    @property
    def metric(self) -> str:
        return "revenue" if "revenue" in self.totals else "conversions"

    @property
    def outcome(self) -> Floats:
        return self.totals[self.metric]

    @property
    def visits(self) -> Floats:
        return self.totals["visits"]

    @property
    def step(self) -> float:
        """The usual length of a period, in seconds."""
        gaps = np.sort(np.diff(self.times))
        return float(gaps[(len(gaps) - 1) // 2]) if len(gaps) else DAY

    @property
    def days(self) -> Floats:
        """Since the period before. In a table of weeks, a week counts as a day."""
        step = self.step
        return np.diff(self.times, prepend=self.times[:1] - step) / max(step, DAY)

    def periods(self) -> Iterator[Period]:
        columns = [self.totals.get(name) for name in ("conversions", "revenue")]
        for t, days in enumerate(self.days.tolist()):
            conversions, revenue = (None if column is None else column[t] for column in columns)
            yield Period(self.visits[t], conversions, revenue, days)

    def when(self, period: int) -> str:
        seconds, hourly = self.times[period], self.step < DAY / 2
        if not self.are_dates:
            return f"hour {seconds / HOUR:.0f}" if hourly else f"period {seconds / DAY:g}"
        return f"{EPOCH + timedelta(seconds=seconds):%Y-%m-%d{' %H:%M' * hourly}}"

    def only(self, periods: Bools | slice) -> Self:
        totals = {name: values[periods] for name, values in self.totals.items()}
        return replace(self, times=self.times[periods], totals=totals, listed=self.listed[periods])

    def with_arms(self, new: list[Any]) -> Self:
        if not new:
            return self
        room = ((0, 0), (0, 0), (0, len(new)))
        totals = {name: np.pad(values, room) for name, values in self.totals.items()}
        return replace(self, arms=self.arms + new, totals=totals, listed=np.pad(self.listed, room))

    def by_day_if_safe(self) -> Self:
        """Hours as days, unless the weights changed within days: a sum would then mislead."""
        if self.step >= DAY / 2:
            return self
        days, starts, day = np.unique(self.times // DAY, return_index=True, return_inverse=True)
        totals = {name: np.add.reduceat(values, starts) for name, values in self.totals.items()}
        shares = (totals["visits"] / totals["visits"].sum(axis=2, keepdims=True).clip(1e-9))[day]
        traffic = self.visits.sum(axis=2, keepdims=True)
        variances = traffic * shares * (1 - shares)
        telling = variances > 1
        squares = (self.visits - traffic * shares)[telling] ** 2 / variances[telling]
        if squares.sum() > SAME_SHARES * len(squares):
            return self
        listed = np.logical_or.reduceat(self.listed, starts)
        return replace(self, times=days * DAY, totals=totals, listed=listed)
