"""How the height of the peak has lately moved. It may be a sign that more has changed."""

import math

from agents.compiled import Constant, Struct, compiled
from agents.trackers.peak.priors import Priors

LEAP_MEMORY = 1000.0
COLLAPSE = 0.6
PATIENCE = 100
"""The height has collapsed if, after a leap, it lies so many sizes lower than it has ever been, for
so many steps."""


class Height(Struct):
    priors: Constant[Priors]
    latest: float
    average: float
    smoothed: float
    """The height at the last update, and two averages: over a long span and over a short one."""
    scaled: float
    """The height to which the depth of the curve was last adjusted."""
    lowest: float
    sunk: float
    """The lowest that the long average has been, and how long the height has lain far lower."""
    leaps: float
    """How many leaps it has made lately."""
    diffusion: float
    """The variance per step of the random walk that it has lately resembled."""
    volatility: float
    """The recent mean square of its speed."""

    def __init__(self, priors: Priors) -> None:
        self.priors = priors

    @compiled
    def restart(self, height: float) -> None:
        self.latest = self.average = self.smoothed = self.scaled = self.lowest = height
        self.volatility = self.diffusion = self.leaps = self.sunk = 0.0

    @compiled
    def has_collapsed(self) -> bool:
        return self.sunk > PATIENCE

    @compiled
    def follow(self, height: float, steps: float, size: float, noise: float) -> tuple[float, float]:
        """Returns the gradual rise during these steps, and the square of the slow one.

        A leap is no gradual rise: a campaign, say, moves no peak and reshapes no curve.
        """
        share = -math.expm1(-steps / self.priors.height_memory)
        moved, gap = height - self.average, height - self.smoothed
        self.volatility += share * (((height - self.latest) / steps) ** 2 - self.volatility)
        self.diffusion += share * (min((height - self.latest) ** 2, noise) / steps - self.diffusion)
        self.average, self.latest = self.average + share * moved, height
        rise = -math.expm1(-steps / self.priors.rise_memory) * gap
        self.leaps *= math.exp(-steps / LEAP_MEMORY)
        if abs(gap) > self.priors.leap * size:
            self.smoothed, self.leaps, rise = height, self.leaps + 1, 0.0
        self.smoothed += rise
        if self.leaps > 0.5 and height < self.lowest - COLLAPSE * size:
            self.sunk += steps
        else:
            self.lowest, self.sunk = min(self.lowest, self.average), 0.0
        gradual = 1 / (1 + self.leaps / self.priors.leap_prior)
        return gradual * rise, gradual * share * moved * moved
