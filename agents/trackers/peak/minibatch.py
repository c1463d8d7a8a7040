"""Rewards that wait for the filter, summed by price. One update then serves many steps."""

import numpy as np

from agents.compiled import Floats, Struct, compiled

PRICES = 5
REWARDS = 16.0
INFORMATION = 1.0
SURPRISE = 3.0
"""A mini-batch is ready at any of these; the last is an error in standard deviations."""


class MiniBatch(Struct):
    size: int
    """How many different prices it holds. The arrays have an entry for each."""
    points: Floats
    forecasts: Floats
    variances: Floats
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
        self.points, self.forecasts, self.variances = (np.zeros(PRICES) for _ in range(3))
        self.counts, self.errors, self.steps = (np.zeros(PRICES) for _ in range(3))

    @compiled
    def clear(self) -> None:
        self.size, self.count, self.scatter, self.information = 0, 0.0, 0.0, 0.0

    @compiled
    def find(self, x: float) -> int:
        """The entry for this place, or else `size`."""
        for i in range(self.size):
            if self.points[i] == x:
                return i
        return self.size

    @compiled
    def open(self, x: float, forecast: float, variance: float) -> None:
        i = self.size
        self.points[i], self.forecasts[i], self.variances[i] = x, forecast, variance
        self.counts[i] = self.errors[i] = self.steps[i] = 0.0
        self.size += 1

    @compiled
    def add(self, i: int, error: float, step: int, noise: float) -> bool:
        """Add a reward, and tell whether the mini-batch now holds enough to change a decision."""
        self.count += 1
        self.counts[i] += 1
        gap = error - self.errors[i]
        self.errors[i] += gap / self.counts[i]
        self.steps[i] += (step - self.steps[i]) / self.counts[i]
        self.scatter += gap * (error - self.errors[i])
        self.information += self.variances[i] / noise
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
        return self.errors[i] ** 2 - SURPRISE**2 * (self.variances[i] + noise / self.counts[i])

    @compiled
    def excess_variance(self, noise: float) -> float:
        excess_variance = 0.0
        for i in range(self.size):
            excess_variance = max(excess_variance, self.excess(i, noise))
        return excess_variance
