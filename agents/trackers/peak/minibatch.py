"""Rewards that wait for the filter, averaged by price. One update then serves many steps."""

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.trackers.peak.basis import SIZE

PRICES = 6
REWARDS = 16.0
INFORMATION = 1.0
SURPRISE = 3.0
"""A mini-batch is ready at any of these; the last is an error in standard deviations."""


class MiniBatch(Struct):
    size: int
    """How many different prices it holds. The arrays have an entry for each."""
    points: Floats
    regressors: Floats
    """The mean of the vectors whose products with the state the rewards measure."""
    forecasts: Floats
    variances: Floats
    """The mean and the variance of the curve there, before these rewards."""
    noises: Floats
    """The variance of the noise there."""
    counts: Floats
    errors: Floats
    steps: Floats
    """The mean error of the forecast, and the mean step."""
    squares: Floats
    """The sum of squares of the errors about their mean."""
    count: float
    information: float
    """What the rewards tell, as a share of what was known."""

    def __init__(self) -> None:
        self.points, self.forecasts, self.variances, self.noises = np.zeros((4, PRICES))
        self.counts, self.errors, self.steps, self.squares = np.zeros((4, PRICES))
        self.regressors = np.zeros((PRICES, SIZE))

    @compiled
    def clear(self) -> None:
        self.size, self.count, self.information = 0, 0.0, 0.0

    @compiled
    def find(self, x: float) -> int:
        """The entry for this point, or else `size`."""
        for i in range(self.size):
            if self.points[i] == x:
                return i
        return self.size

    @compiled
    def open(self, x: float, forecast: float, variance: float, noise: float) -> None:
        i = self.size
        self.points[i], self.forecasts[i] = x, forecast
        self.variances[i], self.noises[i] = variance, noise
        self.counts[i] = self.errors[i] = self.steps[i] = self.squares[i] = 0.0
        self.size += 1

    @compiled
    def add(self, i: int, error: float, step: int, weight: float) -> None:
        self.count += weight
        self.counts[i] += weight
        gap, share = error - self.errors[i], weight / self.counts[i]
        self.errors[i] += share * gap
        self.steps[i] += share * (step - self.steps[i])
        self.squares[i] += weight * gap * (error - self.errors[i])
        self.information += weight * self.variances[i] / self.noises[i]

    @compiled
    def average_in(self, i: int, regressors: Floats, weight: float) -> None:
        """Take in the regressors of the reward that was just added, where they vary by reward."""
        share = weight / self.counts[i]
        for j in range(len(regressors)):
            self.regressors[i, j] += share * (regressors[j] - self.regressors[i, j])

    @compiled
    def ready(self, i: int, sale_share: float) -> bool:
        """Whether it holds enough to change a decision, now that entry i has grown.

        Where only a small `sale_share` of the rewards are sales, a sale is no surprise.
        """
        return (
            self.count * sale_share**0.5 >= REWARDS
            or (self.count > 1 and self.information > INFORMATION)
            or (self.counts[i] * sale_share > 0.5 and self.excess(i) > 0)
        )

    @compiled
    def time(self) -> float:
        total = 0.0
        for i in range(self.size):
            total += self.counts[i] * self.steps[i]
        return total / self.count

    @compiled
    def excess(self, i: int) -> float:
        """How far an entry's squared error exceeds what chance could explain."""
        chance = self.variances[i] + self.noises[i] / self.counts[i]
        return self.errors[i] ** 2 - SURPRISE**2 * chance

    @compiled
    def excess_variance(self) -> float:
        most = 0.0
        for i in range(self.size):
            if self.counts[i]:
                most = max(most, self.excess(i))
        return most
