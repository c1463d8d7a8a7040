"""A history may be of a curve that is gone, so the first rewards after it put it to the test."""

import math

from agents.compiled import Struct, compiled

PROBES = 8
REWARDS = 24
"""So many decisions go to the sides of the history's peak, and so many rewards are compared with
its forecasts. Where sales are sparse, these count sales."""
REACH = 0.3
LOSS = 1.0
"""Those decisions reach this far, or until they lose so many standard deviations of the noise."""
LEVEL_LIMIT = 2.7
SLOPE_LIMIT = 2.0
"""In standard errors. They are low, since to drop a sound history costs only a new opening."""


class Trial(Struct):
    open: bool
    decisions: int
    count: int
    level: float
    slope: float
    """The sum of the errors, in standard deviations; and the same, weighted by their offsets."""
    spread: float
    """The sum of the squared offsets from the history's peak."""
    peak: float

    @compiled
    def begin(self, peak: float) -> None:
        self.open, self.peak, self.decisions, self.count = True, peak, 0, 0
        self.level = self.slope = self.spread = 0.0

    @compiled
    def probes(self, sale_share: float) -> bool:
        """Whether the latest decision is a probe. The very first is not."""
        return self.open and 1 < self.decisions <= 1 + PROBES / sale_share

    @compiled
    def point(self, noise: float, curvature: float, side: int) -> float:
        reach = min(math.sqrt(2 * LOSS * math.sqrt(noise) / curvature), REACH)
        return min(max(self.peak + reach * (2 * side - 1), -1.0), 1.0)

    @compiled
    def add(self, x: float, z: float, sale_share: float) -> None:
        if self.open and self.decisions:
            offset, self.count = x - self.peak, self.count + 1
            self.level, self.slope = self.level + z, self.slope + z * offset
            self.spread += offset * offset
            self.open = self.count * sale_share <= REWARDS

    @compiled
    def has_failed(self, sale_share: float) -> bool:
        """A single sale among zeros is far from its forecast, so sparse sales wait for a few."""
        return (
            self.open
            and (sale_share == 1 or self.count * sale_share >= 3)
            and (
                self.level**2 > LEVEL_LIMIT**2 * self.count
                or self.slope**2 > SLOPE_LIMIT**2 * self.spread
            )
        )
