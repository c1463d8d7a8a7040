"""How far totals scatter about what is expected: a variance of scale · mean + luck · mean²."""

from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats

MEMORY = 0.97
"""What is kept of the information about the noise from one period to the next."""
LUCK_DOUBT, LEAST_LUCK = 2.0, 1e-6


class Scatter(NamedTuple):
    """What is known beforehand about the scale."""

    doubt: float
    """The variance of its logarithm."""
    least: float
    worst: float
    """A squared residual counts for at most so many variances, or switches would pass for noise."""


COUNTS = Scatter(doubt=0.3, least=0.7, worst=12.0)
AMOUNTS = Scatter(doubt=3.0, least=1e-4, worst=40.0)


class Noise:
    """Both parts, for each world of a bank, learnt by Fisher scoring on their logarithms.

    *Scale* is 1 for rare conversions, and more where visitors come back or buy several times.
    *Luck* is the variance of what an arm meets by itself in a period, whatever its traffic.
    """

    def __init__(self, worlds: int, luck: float, scatter: Scatter) -> None:
        self.parts = np.ones((2, worlds, 1, 1))
        """The scale and the luck."""
        self.parts[1] = luck**2
        self.information = np.zeros_like(self.parts)
        self.prior = 1 / np.reshape([scatter.doubt, LUCK_DOUBT], (2, 1, 1, 1))
        self.least = np.reshape([scatter.least, LEAST_LUCK], (2, 1, 1, 1))
        self.worst = scatter.worst

    def learn(self, squares: Floats, shares: Floats, weights: Floats) -> None:
        """Take a step towards explaining a period's residuals, by world, segment and arm.

        Args:
            squares: Each squared residual, over its predicted variance.
            shares: For the scale and for the luck, how much of that variance is theirs.
            weights: One over the variance of `squares`.
        """
        weighted = shares * weights
        score = np.add.reduce(
            weighted * (np.minimum(squares, self.worst) - 1), (2, 3), keepdims=True
        )
        self.information += np.add.reduce(weighted * shares, (2, 3), keepdims=True)
        step = score / (self.information + self.prior)
        # A long step shows that what was learnt before was learnt far from the truth.
        self.information *= MEMORY / (1 + step * step)
        self.parts = np.maximum(self.parts * np.exp(np.arcsinh(step)), self.least)
