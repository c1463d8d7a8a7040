"""Rewards that wait for the filter, summed by price. One update then serves many steps."""

import numpy as np

from agents.compiled import Floats, Struct, compiled

PRICES = 5
REWARDS = 16.0
INFORMATION = 1.0
SURPRISE = 3.0
"""A pool is ready at any of these; the last is an error in standard deviations."""


class Pool(Struct):
    size: int
    """How many different prices it holds. The arrays have an entry for each."""
    places: Floats
    forecasts: Floats
    doubts: Floats
    """The mean and the variance of the curve there, before these rewards."""
    counts: Floats
    errors: Floats
    steps: Floats
    """The mean difference from the forecast, and the mean step."""
    count: float
    scatter: float
    """The sum of squares of the rewards about their own price's mean."""
    information: float
    """What the rewards tell, as a share of what was known."""

    def __init__(self) -> None:
        self.places, self.forecasts, self.doubts = (np.zeros(PRICES) for _ in range(3))
        self.counts, self.errors, self.steps = (np.zeros(PRICES) for _ in range(3))

    @compiled
    def clear(self) -> None:
        self.size, self.count, self.scatter, self.information = 0, 0.0, 0.0, 0.0

    @compiled
    def find(self, x: float) -> int:
        """The entry for this place, or else `size`."""
        for i in range(self.size):
            if self.places[i] == x:
                return i
        return self.size

    @compiled
    def open(self, x: float, forecast: float, doubt: float) -> None:
        i = self.size
        self.places[i], self.forecasts[i], self.doubts[i] = x, forecast, doubt
        self.counts[i] = self.errors[i] = self.steps[i] = 0.0
        self.size += 1

    @compiled
    def add(self, i: int, error: float, step: int, noise: float) -> bool:
        """Add a reward, and tell whether the pool now holds enough to change a decision."""
        self.count += 1
        self.counts[i] += 1
        gap = error - self.errors[i]
        self.errors[i] += gap / self.counts[i]
        self.steps[i] += (step - self.steps[i]) / self.counts[i]
        self.scatter += gap * (error - self.errors[i])
        self.information += self.doubts[i] / noise
        return (
            self.size == PRICES
            or self.count >= REWARDS
            or (self.count > 1 and self.information > INFORMATION)
            or self.excess(i, noise) > 0
        )

    @compiled
    def time(self) -> float:
        total = 0.0
        for i in range(self.size):
            total += self.counts[i] * self.steps[i]
        return total / self.count

    @compiled
    def excess(self, i: int, noise: float) -> float:
        """How far an entry's squared error exceeds what chance could explain."""
        return self.errors[i] ** 2 - SURPRISE**2 * (self.doubts[i] + noise / self.counts[i])

    @compiled
    def shock(self, noise: float) -> float:
        shock = 0.0
        for i in range(self.size):
            shock = max(shock, self.excess(i, noise))
        return shock
