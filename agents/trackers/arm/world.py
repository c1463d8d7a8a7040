"""A kind of world at each of several rates of change, and how well each has predicted."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, inlined
from agents.trackers.arm.beta import exp_minus, log_evidence, negentropy, vectorised
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale

RATES = np.array([*(4.0 ** -np.arange(3, 10)), 1e-9])
"""Changes per step: 1/64, 1/256, ... 1/262,144, and next to none."""

N_RATES = len(RATES)

RATE_PRIOR = np.array([0.15, 1.5, 1.5, 1.0, 0.5, 0.05, 0.005, 0.5])
"""The slowest rates get little, as it takes so long to tell them from a world that is still."""


class World(Struct):
    """A subclass has two methods.

    `observe` multiplies the posterior by each rate's forecast of a reward, and learns from it.
    `forecast` adds what the world believes of an arm to a `Mixture`.
    """

    priors: Constant[Priors]
    posterior: Floats
    """By rate: the chance of this kind of world with that rate."""
    share: float
    """The chance of this kind of world."""
    rate: float
    """The expected rate, if the world is of this kind."""
    likelihoods: Scratch[Floats]

    def __init__(self, priors: Priors, share: float, width: int) -> None:
        self.priors = priors
        self.posterior = share * RATE_PRIOR / RATE_PRIOR.sum()
        self.share, self.rate = share, float(np.average(RATES, weights=RATE_PRIOR))
        self.likelihoods = np.zeros(width)

    @inlined
    def marginalise(self) -> float:
        """Renew `share` and `rate`, and return their product."""
        share = rate = 0.0
        for h in range(N_RATES):
            share += self.posterior[h]
            rate += self.posterior[h] * RATES[h]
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
        population: Population,
        first_runs: int,
    ) -> None:
        """Each run's likelihood of a reward. The first `first_runs` follow no switch."""
        likelihoods, y = self.likelihoods, scale.wins(1.0, value)
        mean, first, later = population.mean, population.size, population.switch_size
        if trials == 1 and y * (1 - y) == 0:
            for i in range(len(counts)):
                size = first if i < first_runs else later
                chance = (mean * size + scale.wins(counts[i], totals[i])) / (size + counts[i])
                likelihoods[i] = chance if y == 1 else 1 - chance
            return
        perfect = trials * negentropy(y)
        outlier = self.priors.outliers * math.sqrt(later / (later + trials))
        for i in range(len(counts)):
            size, wins = first if i < first_runs else later, scale.wins(counts[i], totals[i])
            a, b = mean * size + trials * wins, (1 - mean) * size + trials * (counts[i] - wins)
            evidence = log_evidence(a, b, trials * y, trials * (1 - y))
            likelihoods[i] = outlier + exp_minus(perfect - evidence)
