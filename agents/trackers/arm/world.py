"""A kind of world at each of several rates of change, and how well each has predicted."""

import math
from typing import Any

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, inlined
from agents.compiled.vectors import load, total
from agents.trackers.arm.beta import arithmetic, exp_minus, log_evidence, negentropy, vectorised
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale

RATES = np.array([*(4.0 ** -np.arange(3, 10)), 1e-9])
"""Changes per step: 1/64, 1/256, ... 1/262,144, and next to none."""

N_RATES = len(RATES)

CEILING = 0.995
"""A shared level raises no mean above this place in the range."""

MOST_EVIDENCE = 3.0
"""Rewards that a level may explain favour no run over the usual mean by more nats than this."""


@arithmetic
def by_rate(row: Floats) -> Any:
    """A row with an entry for each rate, as one vector."""
    return load(row, N_RATES)


class World(Struct):
    """A subclass has three methods.

    `observe` multiplies the posterior by each rate's forecast of a reward, and learns from it.
    `forecast` adds what the world believes of an arm to a `Mixture`. `rescale` multiplies each
    mean's distance from the floor of the range by a factor.
    """

    priors: Constant[Priors]
    posterior: Floats
    """By rate: the chance of this kind of world with that rate."""
    share: float
    """The chance of this kind of world."""
    rate: float
    """The expected rate, if the world is of this kind."""
    likelihoods: Scratch[Floats]

    def __init__(self, priors: Priors, width: int) -> None:
        self.priors = priors
        self.posterior, self.likelihoods = np.zeros(N_RATES), np.zeros(width)

    @inlined
    def marginalise(self) -> float:
        """Renew `share` and `rate`, and return their product."""
        share: float = total(by_rate(self.posterior))
        rate: float = total(by_rate(self.posterior) * by_rate(RATES))
        self.share, self.rate = share, rate / share
        return rate

    @vectorised
    def predict(
        self,
        counts: Floats,
        totals: Floats,
        seen: Observation,
        scale: Scale,
        population: Population,
        first_runs: int,
    ) -> None:
        """Each run's likelihood of a reward. The `first_runs` follow no switch."""
        if seen.usual > 0:
            self.predict_confounded(counts, totals, seen, scale, population, first_runs)
            return
        likelihoods, y, level, trials = self.likelihoods, seen.place, seen.level, seen.trials
        mean, first, later = population.mean, population.size, population.switch_size
        ceiling = 1.0 if level == 1 else CEILING
        if trials == 1 and seen.weight == 1 and y * (1 - y) == 0:
            for i in range(len(counts)):
                size = first if i < first_runs else later
                wins = mean * size + scale.wins(counts[i], totals[i])
                chance = min(level * wins / (size + counts[i]), ceiling)
                likelihoods[i] = chance if y == 1 else 1 - chance
            return
        new_trials = trials * seen.weight
        perfect = new_trials * negentropy(y)
        outlier = self.priors.outliers * math.sqrt(later / (later + new_trials))
        for i in range(len(counts)):
            size = first if i < first_runs else later
            a = mean * size + trials * scale.wins(counts[i], totals[i])
            b = max((size + trials * counts[i]) * (1 / level) - a, (1 - ceiling) * a, 1.0)
            evidence = log_evidence(a, b, new_trials * y, new_trials * (1 - y))
            likelihoods[i] = outlier + exp_minus(perfect - evidence)

    @vectorised
    def predict_confounded(
        self,
        counts: Floats,
        totals: Floats,
        seen: Observation,
        scale: Scale,
        population: Population,
        first_runs: int,
    ) -> None:
        """The same, but for a common factor, of rewards that the level may explain in part.

        Under another mean the level would have been estimated otherwise. With the level integrated
        out, the rewards are like one normal measurement of the mean: their `value`.
        """
        value, usual, trials = (seen.value - scale.floor) / scale.span, seen.usual, seen.trials
        noise = usual * (1 - usual) / (self.priors.lone_evidence * seen.exposure * trials)
        best_fit = 0.5 * (value - usual) ** 2 / noise - MOST_EVIDENCE
        for i in range(len(counts)):
            size = population.size if i < first_runs else population.switch_size
            wins = population.mean * size + trials * scale.wins(counts[i], totals[i])
            size += trials * counts[i]
            mean = wins / size
            precision = 1 / (noise + mean * (1 - mean) / (size + 1))
            fit = exp_minus(0.5 * (value - mean) ** 2 * precision - best_fit)
            self.likelihoods[i] = 1e-5 + math.sqrt(noise * precision) * fit
