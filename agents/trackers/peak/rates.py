"""How often each kind of change happens, learnt from the weight that its belief gains or loses."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.trackers.peak.changes import KINDS

LEFT, RIGHT, HALT = map(list(KINDS).index, ("glide left", "glide right", "halt"))

RATE_PRIOR = 0.3
SHARED_PRIOR = 2.0
"""How many changes the first guesses are worth: that of one rate, and that of their sum."""
RATE_EVIDENCE = 0.35
"""The share of changes that are clear enough to count."""
RATE_MEMORY = 20_000.0
LEAST_RATE = 0.02
MOST_RATE = 300.0
"""The bounds of a rate, as multiples of its first guess."""


class Rates(Struct):
    """The weight that a kind gains by Bayes' rule is a count of changes beyond those expected.

    Its rate moves as the mean of a gamma posterior would. So does a factor that all share, since a
    world that is calm in one way is likely to be calm in others.
    """

    per_step: Floats
    first: Floats
    expected: Floats
    """By kind: how many changes the rates have foretold, the older ones discounted."""

    def __init__(self) -> None:
        self.first = np.array([kind.rate for kind in KINDS.values()], float)
        self.per_step, self.expected = self.first.copy(), np.zeros(len(KINDS))

    @compiled
    def total(self) -> float:
        total = 0.0
        for rate in self.per_step:
            total += rate
        return total

    @compiled
    def learn(self, gains: Floats, steps: float) -> None:
        fading, all_gained, all_expected = math.exp(-steps / RATE_MEMORY), 0.0, 0.0
        for k in range(1, len(gains)):
            self.expected[k] = self.expected[k] * fading + self.per_step[k] * steps
            if k != HALT:  # A halt is no sign of a restless world.
                all_gained, all_expected = all_gained + gains[k], all_expected + self.expected[k]
        shared = all_gained / (SHARED_PRIOR + RATE_EVIDENCE * all_expected)
        for k in range(1, len(gains)):
            gained, expected = gains[k], self.expected[k]
            if k in (LEFT, RIGHT):
                gained, expected = gains[LEFT] + gains[RIGHT], 2 * expected
            growth = gained / (RATE_PRIOR + RATE_EVIDENCE * expected) + shared * (k != HALT)
            rate = self.per_step[k] * math.exp(growth)
            self.per_step[k] = min(max(rate, LEAST_RATE * self.first[k]), MOST_RATE * self.first[k])
