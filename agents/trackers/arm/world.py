"""A kind of world at each of several rates of change, and how well each has predicted."""

import math

import numpy as np

from agents.compiled import Floats, Struct, inlined
from agents.trackers.arm.beta import decay, log_evidence, negentropy, vectorised
from agents.trackers.arm.prior import Prior
from agents.trackers.arm.scale import Scale

RATES = np.array([*(4.0 ** -np.arange(3, 10)), 1e-9])
"""Changes per step: 1/64, 1/256, ... 1/262,144, and next to none."""

N_RATES = len(RATES)

RATE_PRIOR = np.array([0.15, 1.5, 1.5, 1.0, 0.5, 0.05, 0.005, 0.5])
"""The slowest rates get little, as it takes so long to tell them from a world that is still."""

OUTLIERS = 0.003
"""The chance that a real-valued reward says nothing about which run is the right one."""


class World(Struct):
    """A subclass has two methods.

    `observe` multiplies the odds by each rate's forecast of a reward, and learns from it.
    `forecast` adds what the world believes of an arm to a `Mixture`.
    """

    odds: Floats
    """By rate: the chance of this kind of world with that rate."""
    share: float
    """The chance of this kind of world."""
    rate: float
    """The expected rate, if the world is of this kind."""
    likelihoods: Floats

    def __init__(self, share: float, width: int) -> None:
        self.odds = share * RATE_PRIOR / RATE_PRIOR.sum()
        self.share, self.rate = share, float(np.average(RATES, weights=RATE_PRIOR))
        self.likelihoods = np.zeros(width)

    @inlined
    def sum_up(self) -> float:
        """Renew `share` and `rate`, and return their product."""
        share = rate = 0.0
        for h in range(N_RATES):
            share += self.odds[h]
            rate += self.odds[h] * RATES[h]
        self.share, self.rate = share, rate / share
        return rate

    @vectorised
    def predict(
        self,
        counts: Floats,
        totals: Floats,
        value: float,
        scale: Scale,
        trials: float,
        prior: Prior,
        founders: int,
    ) -> None:
        """Each run's likelihood of a reward. The first `founders` runs follow no switch."""
        likelihoods, y = self.likelihoods, scale.wins(1.0, value)
        mean, first, later = prior.mean, prior.size, prior.later_size
        if trials == 1 and y * (1 - y) == 0:
            for i in range(len(counts)):
                size = first if i < founders else later
                chance = (mean * size + scale.wins(counts[i], totals[i])) / (size + counts[i])
                likelihoods[i] = chance if y == 1 else 1 - chance
            return
        perfect = trials * negentropy(y)
        stray = OUTLIERS * math.sqrt(later / (later + trials))
        for i in range(len(counts)):
            size, wins = first if i < founders else later, scale.wins(counts[i], totals[i])
            a, b = mean * size + trials * wins, (1 - mean) * size + trials * (counts[i] - wins)
            evidence = log_evidence(a, b, trials * y, trials * (1 - y))
            likelihoods[i] = stray + decay(perfect - evidence)
