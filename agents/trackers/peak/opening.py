"""Learn the units of reward, the noise and the size of the curve from the first rewards."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.trackers.peak.basis import FIRST_WAVE, LEVEL, SIZE, SPECTRUM, terms
from agents.trackers.peak.filter import COMBINED, SPARE, Filter

FIRST = 6
LAST = 64
"""The opening is fitted after FIRST rewards, and again now and then until there are LAST."""
SIZES = (1.0, 4.0, 16.0, 64.0, 256.0)
"""Of the cubic, in standard deviations of the noise."""
WILD = 2.5
SETTLED = 15
"""A lone reward this many units out is cut back, and left out once there are SETTLED rewards."""
FARTHEST = 1e30
"""No reward counts as more units than this, so that no variance overflows."""


class Opening(Struct):
    """The rewards are kept, and fitted afresh under each of a few priors, which are averaged."""

    points: Floats
    rewards: Floats
    count: int
    due: int
    """The count at which to fit next; 0 when the opening is over."""
    origin: float
    unit: float
    """The filter sees (reward - origin) / unit. The unit is 0 until the first fit."""

    def __init__(self) -> None:
        self.points, self.rewards, self.due = np.zeros(LAST), np.zeros(LAST), FIRST

    @compiled
    def add(self, x: float, reward: float) -> bool:
        """Keep a reward, and tell whether it is time to fit."""
        self.points[self.count % LAST], self.rewards[self.count % LAST] = x, reward
        self.count += 1
        if self.count < self.due or not self.find_units():
            return False
        self.due = min(self.count * 3 // 2, LAST) if self.count < LAST else 0
        return True

    @compiled
    def find_units(self) -> bool:
        """From the range of the rewards without the lowest and the highest, which may be wild."""
        lowest = low = math.inf
        highest = high = -math.inf
        for reward in self.rewards[: self.count]:
            lowest, low = min(lowest, reward), min(low, max(lowest, reward))
            highest, high = max(highest, reward), max(high, min(highest, reward))
        if high > low:
            self.origin, self.unit = (low + high) / 2, high - low
        return high > low

    @compiled
    def in_units(self, reward: float) -> float:
        return min(max((reward - self.origin) / self.unit, -FARTHEST), FARTHEST)

    @compiled
    def fit(self, into: Filter, step: int) -> None:
        noise, changes, total = into.noise, into.changes, -math.inf
        for size in SIZES:
            for roughness in (into.priors.smooth_waves, into.priors.rough_waves):
                cubic, waves = size**2, (size * roughness) ** 2
                evidence, variance = self.fit_one(into, cubic, waves)
                total = np.logaddexp(total, evidence)
                share = math.exp(evidence - total)
                into.beliefs.merge(COMBINED, SPARE, share)
                noise.variance += share * (variance - noise.variance)
                changes.cubic += share * (variance * cubic - changes.cubic)
                changes.waves += share * (variance * waves - changes.waves)
        noise.count = min(self.count, LAST) / 2
        into.restart(step)

    @compiled
    def fit_one(self, into: Filter, cubic: float, waves: float) -> tuple[float, float]:
        """Put the posterior under one prior in SPARE; return its log evidence and its noise.

        The prior is in units of the noise, so the noise's own variance integrates out.
        """
        beliefs, count = into.beliefs, 0
        mean, covariance = beliefs.means[SPARE], beliefs.covariances[SPARE]
        beliefs.scale(SPARE, 0, SIZE - 1, 0.0)
        for i in range(SIZE):
            covariance[i, i] = SPECTRUM[i] * (cubic if i < FIRST_WAVE else waves)
        mean[2], covariance[LEVEL, LEVEL] = -into.priors.first_curvature, 100 * cubic
        beliefs.indicators[SPARE, 0] = beliefs.indicators[SPARE, 1] = 0.0
        squares, logs = 0.0, -math.log(cubic)  # As if the level's prior were the same in all.
        for i in range(min(self.count, LAST)):
            value = self.in_units(self.rewards[i])
            if abs(value) < WILD or self.count < SETTLED:
                terms(self.points[i], into.along)
                value = min(max(value, -WILD), WILD)
                square, variance = beliefs.observe(SPARE, into.along, value, 1.0)
                count, squares, logs = count + 1, squares + square, logs + math.log(variance)
        noise = squares / (count - 2)
        for i in range(SIZE):
            for j in range(SIZE):
                covariance[i, j] *= noise
        return -(logs + (count - 1) * math.log(squares)) / 2, noise
