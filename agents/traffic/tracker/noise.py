"""How far totals scatter about what is expected: a variance of scale · mean + luck · mean²."""

from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats
from agents.traffic.tracker.comparison import TINY, Comparison, total

MEMORY = 0.97
"""What is kept of the information about the noise from one period to the next."""
USUAL, TRIM = 2.5, 0.85
"""Revenue over so many standard deviations above its mean loses this share of the rest."""
LUCK_DOUBT, LEAST_LUCK = 2.0, 1e-6


class Scatter(NamedTuple):
    """What is known beforehand about the scale."""

    guess: float
    """It errs on the high side, since a first period that is trusted too far starves good arms."""
    doubt: float
    """The variance of its logarithm."""
    least: float
    worst: float
    """A squared residual counts for at most so many variances, or switches would pass for noise."""
    windfall: float = 0.0
    """The most that one huge order is thought to add, in scales."""


COUNTS = Scatter(guess=2.0, doubt=1.0, least=0.85, worst=12.0)
AMOUNTS = Scatter(guess=2.0, doubt=3.0, least=1e-4, worst=40.0, windfall=100.0)


class Noise:
    """Both parts, for each world of a bank, learnt by Fisher scoring on their logarithms.

    *Scale* is 1 for rare conversions, and more where visitors come back or buy several times.
    *Luck* is the variance of what an arm meets by itself in a period, whatever its traffic.
    The worlds share one scale, since the likelihood of small counts would favour the largest.
    """

    def __init__(self, worlds: int, luck: float, scatter: Scatter) -> None:
        self.scale, self.luck = scatter.guess, np.full((worlds, 1, 1), luck**2)
        self.information = np.zeros((2, worlds))
        """About the scale and about the luck."""
        self.prior = 1 / np.array([[scatter.doubt], [LUCK_DOUBT]])
        self.scatter = scatter

    def trimmed(self, counts: Floats, expected: Floats, variances: Floats) -> Floats:
        """Less most of what lies far above the expected, as far as one order could explain it."""
        if not self.scatter.windfall:
            return counts
        sds = np.sqrt(expected * (self.scale + (self.luck + variances) * expected))
        excess = counts - expected - USUAL * (sds + self.scale)
        return counts - (TRIM * excess).clip(0, self.scatter.windfall * self.scale)

    def learn(self, counts: Floats, fit: Comparison, rest: Floats, chances: Floats) -> None:
        """Take a step towards explaining a period's residuals, by world, segment and arm.

        Args:
            rest: What is left of a residual's variance, once the level has been fitted.
            chances: Of each world.
        """
        expected, precision = fit.expected + TINY, fit.precision
        squares = np.minimum((counts / expected - 1) ** 2 * precision / rest, self.scatter.worst)
        # How much of the variance is due to each part. A square is itself the noisier, and so
        # counts for less, the fewer counts were expected.
        portions = np.array([self.scale * precision / expected, self.luck * precision])
        weighted = portions * (rest * precision / (2 * precision + portions[0] ** 2 + TINY))
        rows = (2, len(chances), -1)
        self.information += total((weighted * portions).reshape(rows))[..., 0]
        steps = total((weighted * (squares - 1)).reshape(rows))[..., 0] / (
            self.information + self.prior
        )
        # A long step shows that what was learnt before was learnt far from the truth.
        self.information *= MEMORY / (1 + steps * steps)
        factors = np.exp(np.arcsinh(steps))
        self.scale = max(self.scale * float(chances @ factors[0]), self.scatter.least)
        self.luck = np.maximum(self.luck * factors[1, :, None, None], LEAST_LUCK)
