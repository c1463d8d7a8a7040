"""How often each kind of change happens, learnt from the weight that its belief gains or loses."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Struct, compiled
from agents.trackers.peak.changes import KINDS, kinds
from agents.trackers.peak.priors import Priors

LEFT, RIGHT, HALT = map(KINDS.index, ("glide left", "glide right", "halt"))


class Rates(Struct):
    """The weight that a kind gains by Bayes' rule is a count of changes beyond those expected.

    Its rate moves as the mean of a gamma posterior would. So does a factor that all share, since a
    world that is calm in one way is likely to be calm in others.
    """

    priors: Constant[Priors]
    per_step: Floats
    first: Constant[Floats]
    expected: Floats
    """By kind: how many changes the rates have foretold, the older ones discounted."""

    def __init__(self, priors: Priors) -> None:
        self.priors = priors
        self.first = np.array([kind.rate for kind in kinds(priors).values()], float)
        self.per_step, self.expected = self.first.copy(), np.zeros(len(KINDS))

    @compiled
    def total(self) -> float:
        total = 0.0
        for rate in self.per_step:
            total += rate
        return total

    @compiled
    def learn(self, gains: Floats, steps: float) -> None:
        fading, all_gained, all_expected = math.exp(-steps / self.priors.rate_memory), 0.0, 0.0
        for k in range(1, len(gains)):
            self.expected[k] = self.expected[k] * fading + self.per_step[k] * steps
            if k != HALT:  # A halt is no sign of a restless world.
                all_gained, all_expected = all_gained + gains[k], all_expected + self.expected[k]
        shared = all_gained / (self.priors.shared_prior + self.priors.rate_evidence * all_expected)
        for k in range(1, len(gains)):
            gained, expected = gains[k], self.expected[k]
            if k in (LEFT, RIGHT):
                gained, expected = gains[LEFT] + gains[RIGHT], 2 * expected
            growth = gained / (
                self.priors.rate_prior + self.priors.rate_evidence * expected
            ) + shared * (k != HALT)
            rate = self.per_step[k] * math.exp(growth)
            self.per_step[k] = min(
                max(rate, self.priors.least_rate * self.first[k]),
                self.priors.most_rate * self.first[k],
            )
