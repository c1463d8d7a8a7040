"""The prices that an opening tries before there is a curve to go by."""

import math

from agents.compiled import Constant, Struct, compiled
from agents.sampling import Random
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.sample import Sample

GOLDEN = (math.sqrt(5) - 1) / 2
ROUND = 6
"""Once there are probes to fall back on, no more scattered prices than this wait for rewards."""
SWEEP = 13
"""So many prices in a sweep leave no gap of more than a tenth of the range."""


class Scatter(Struct):
    priors: Constant[Priors]
    phase: float
    """It moves by the golden ratio, which spreads any number of points evenly."""
    count: int
    answers: int
    """How many scattered prices this opening has asked for, and how many rewards came since."""
    first_step: int
    sweep_length: int
    """How many of them are spread over the whole range, whatever they pay."""

    def __init__(self, priors: Priors) -> None:
        self.priors = priors

    @compiled
    def restart(self) -> None:
        self.count = self.answers = self.sweep_length = 0

    @compiled
    def sweep(self) -> None:
        self.restart()
        self.sweep_length = SWEEP

    @compiled
    def advance(self, step: int, rng: Random) -> None:
        if not self.count:
            self.phase, self.first_step = rng.uniform(), step
        self.count += 1
        if self.count > 2 or self.sweep_length:
            self.phase = (self.phase + GOLDEN) % 1

    @compiled
    def answer(self, step: int) -> bool:
        """Count a reward, and tell whether enough have come to call the range explored."""
        self.answers += self.count > 0 and step >= self.first_step
        return min(self.answers, self.count) >= ROUND

    @compiled
    def point(self, sample: Sample) -> float:
        """One point on each side of the middle, and then uphill, while rewards come at once.

        Otherwise the points are spread: over the whole range once ties show that buyers are rare,
        and mostly around the first sales, as long as more are found there.
        """
        priors, (distinct, tied) = self.priors, sample.tally()
        if self.count <= self.sweep_length:
            return 2 * self.phase - 1
        if self.count <= 2:
            return priors.first_reach * (1 if (self.phase < 0.5) == (self.count == 1) else -1)
        if (
            self.count <= 4
            and self.answers == self.count - 1
            and distinct >= self.answers
            and not tied
        ):
            best, second = sample.size - 1, sample.size - 2
            if sample.rewards[second] > sample.rewards[best]:
                best, second = second, best
            if self.count == 3:
                return math.copysign(priors.second_reach, sample.points[best])
            if sample.rewards[sample.size - 3] > sample.rewards[second]:
                second = sample.size - 3
            return (sample.points[best] + sample.points[second]) / 2
        if distinct and tied > 1 and self.count % (4 if tied > 6 else 2):
            left, right = sample.span(False)
            margin = max((right - left) / 2, min(1.5 / tied, 0.2))
            left, right = max(left - margin, -1.0), min(right + margin, 1.0)
            if right - left < 1 and sample.ties_between(left, right) <= 2 * distinct + 1:
                return left + (right - left) * self.phase
        return (1.0 if tied > 2 else 0.8) * (2 * self.phase - 1)
