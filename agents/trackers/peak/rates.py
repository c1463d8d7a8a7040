"""How often each kind of change happens, learnt from the weight that its belief gains or loses."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Struct, compiled
from agents.trackers.peak.changes import KINDS, kinds
from agents.trackers.peak.priors import Priors

GLIDES = tuple(k for k, name in enumerate(KINDS) if name.endswith(("left", "right")))
"""They come in pairs from 1 on, and the two of a pair have one rate."""
SLOW, HALT, STEP, TREND = map(KINDS.index, ("slow left", "halt", "level step", "level trend"))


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
    def restart(self) -> None:
        for k in range(len(self.first)):
            self.per_step[k], self.expected[k] = self.first[k], 0.0

    @compiled
    def total(self) -> float:
        total = 0.0
        for rate in self.per_step:
            total += rate
        return total

    @compiled
    def learn(self, gains: Floats, steps: float, diffusion: float) -> None:
        """A level that diffuses, by this share of the noise, also looks like other changes."""
        priors, all_gained, all_expected = self.priors, 0.0, 0.0
        most_shape_rate = 1 + priors.most_rate / (1 + (diffusion / priors.restless_level) ** 2)
        fading = math.exp(-steps / priors.rate_memory)
        for k in range(1, len(gains)):
            self.expected[k] = self.expected[k] * fading + self.per_step[k] * steps
            part = priors.level_sharing if k in (STEP, TREND) else 1.0 * (k != HALT)
            all_gained += part * gains[k]
            all_expected += part * self.expected[k]
        shared = all_gained / (priors.shared_prior + priors.rate_evidence * all_expected)
        for k in range(1, len(gains)):
            gained, expected = gains[k], self.expected[k]
            if k in GLIDES:
                gained, expected = gained + gains[k + 1 if k % 2 else k - 1], 2 * expected
            growth = gained / (priors.rate_prior + priors.rate_evidence * expected)
            growth += 0.0 if k in (HALT, STEP, TREND) else shared
            most = priors.most_level_rate if k in (STEP, TREND) else most_shape_rate
            factor = self.per_step[k] / self.first[k] * math.exp(growth)
            self.per_step[k] = self.first[k] * min(max(factor, priors.least_rate), most)
