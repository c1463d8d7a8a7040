"""A large switch in an arm with little traffic shows in no one period, but over several."""

import numpy as np
from scipy.special import expit

from agents.traffic.base import Floats

MEMORY = 0.85
"""What is kept of the residuals from one day to the next."""
SHAPE = 7.0
"""Of the Gamma prior on the factor by which such a switch changes the rate."""
ODDS = 3.0
"""That one has gone unnoticed, as a multiple of a period's hazard."""


class Streak:
    """Fading sums of what each arm brought and of what was expected, in Poisson counts."""

    def __init__(self, blank: Floats) -> None:
        self.expected, self.excess = blank, blank

    def doubt(
        self, expected: Floats, excess: Floats, hazard: Floats, switched: Floats, days: float
    ) -> Floats:
        """The variance to add to each arm, so that its filter catches up.

        Args:
            switched: The chance that the period alone has shown a switch, which ends the streak.
        """
        kept, left = MEMORY**days, 1 - switched
        # Fading sums scatter less than plain ones, so they are worth this many more counts.
        self.expected = left * (kept * self.expected + (1 + kept) * expected)
        self.excess = left * (kept * self.excess + (1 + kept) * excess)
        shape = SHAPE + np.maximum(self.expected + self.excess, 0)
        step = np.log(shape / (SHAPE + self.expected))
        evidence = shape * step - self.excess - np.log(shape / SHAPE) / 2
        return expit(evidence + np.log(ODDS * hazard)) * step * step
