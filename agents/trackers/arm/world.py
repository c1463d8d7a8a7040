"""A kind of world at each of several rates of change, and how well each has predicted."""

import math
from typing import Any

import numpy as np

from agents.compiled import Constant, Floats, Struct, inlined
from agents.compiled.vectors import load, root, total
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

    def __init__(self, priors: Priors) -> None:
        self.priors = priors
        self.posterior = np.zeros(N_RATES)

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
        counts: Any,
        totals: Any,
        seen: Observation,
        scale: Scale,
        population: Population,
        sizes: Any,
    ) -> Any:
        """Each run's likelihood of a reward, from vectors of its rewards and its prior's size."""
        y, level, trials = seen.place, seen.level, seen.trials
        wins = population.mean * sizes + trials * scale.wins(counts, totals)
        sizes = sizes + trials * counts
        if seen.usual > 0:
            return self.predict_confounded(wins / sizes, sizes, seen, scale)
        ceiling = 1.0 if level == 1 else CEILING
        if trials == 1 and seen.weight == 1 and y * (1 - y) == 0:
            chances = min(level * wins / sizes, ceiling)
            return chances if y == 1 else 1 - chances
        new_trials, later = trials * seen.weight, population.switch_size
        outlier = self.priors.outliers * math.sqrt(later / (later + new_trials))
        losses = max(max(sizes * (1 / level) - wins, (1 - ceiling) * wins), 1.0)
        evidence = log_evidence(wins, losses, new_trials * y, new_trials * (1 - y))
        return outlier + exp_minus(new_trials * negentropy(y) - evidence)

    @inlined
    def predict_confounded(self, means: Any, sizes: Any, seen: Observation, scale: Scale) -> Any:
        """The same, but for a common factor, of rewards that the level may explain in part.

        Under another mean the level would have been estimated otherwise. With the level integrated
        out, the rewards are like one normal measurement of the mean: their `value`.
        """
        value, usual = (seen.value - scale.floor) / scale.span, seen.usual
        noise = usual * (1 - usual) / (self.priors.lone_evidence * seen.exposure * seen.trials)
        best_fit = 0.5 * (value - usual) ** 2 / noise - MOST_EVIDENCE
        precisions, errors = 1 / (noise + means * (1 - means) / (sizes + 1)), value - means
        fits = exp_minus(0.5 * errors * errors * precisions - best_fit)
        return 1e-5 + root(noise * precisions) * fits
