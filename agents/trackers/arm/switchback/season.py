"""A level that repeats: the day of the week for daily rewards, or the hour for hourly ones."""

import math

import numpy as np

from agents.compiled import Floats, Scratch, Struct, inlined
from agents.trackers.arm.beta import vectorised
from agents.trackers.arm.switchback.series import LENGTH, Series

LONGEST = 168
"""The hours of a week. A longer cycle seldom changes the level much in one step."""

CYCLES = 6
"""A step's usual rise is the mean of that in this many of the nearest other cycles."""

CLEARLY = 0.95
"""A longer period must leave less than this share of what a shorter one does."""

OUTLIER = 4.0
"""In standard deviations. A rise counts for no more, so that one jump looks like no season."""


class Season(Struct):
    """The period is the one for which the other cycles best foretell each step's rise."""

    period: int
    """In steps. It is 0 if there is no season."""
    unexplained: float
    """The share of the rises' variance that is left."""
    rises: Scratch[Floats]
    sums: Scratch[Floats]
    """By step, and by phase."""

    def __init__(self) -> None:
        self.rises, self.sums = np.zeros(LENGTH), np.zeros(LONGEST)
        self.unexplained = 1.0

    @vectorised
    def find(self, series: Series, effects: Floats, unit: float) -> None:
        first, rises, whole = series.oldest(), self.rises, 0.0
        n = series.newest + 1 - first
        for i in range(n):
            rises[i] = series.rise(first + i, effects, unit) if series.has_pair(first + i) else 0.0
            whole += rises[i] * rises[i]
        limit, whole = OUTLIER * math.sqrt(whole / max(n, 1)), 0.0
        for i in range(n):
            rises[i] = min(max(rises[i], -limit), limit)
            whole += rises[i] * rises[i]
        self.period, self.unexplained = 0, 1.0
        for period in range(2, min(n // 2, LONGEST) + 1 if whole > 0 else 0):
            left = max(1 - self.explained(n, period) / whole, 1e-6) * n / (n - period)
            left *= 1 + 1 / min(n / period - 1, CYCLES)
            left *= 1 + (4 * math.sqrt(period) + 8) / (n - period)  # Some period fits by chance.
            if left < CLEARLY * self.unexplained:
                self.period, self.unexplained = period, left

    @inlined
    def explained(self, n: int, period: int) -> float:
        """The sum of squares of the first `n` rises that each phase's mean accounts for."""
        sums, cycles, rest = self.sums[:period], n // period, n % period
        sums.fill(0.0)
        for start in range(0, n, period):
            cycle = self.rises[start : min(start + period, n)]
            for phase in range(len(cycle)):
                sums[phase] += cycle[phase]
        squares = 0.0
        for phase in range(period):
            squares += (
                sums[phase] * sums[phase] * (1 / (cycles + 1) if phase < rest else 1 / cycles)
            )
        return squares
