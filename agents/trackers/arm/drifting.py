"""Worlds whose means wander a little on every step."""

import numpy as np

from agents.compiled import Floats, Ints, inlined
from agents.trackers.arm.beta import lapse, vectorised
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.prior import Prior
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.world import N_RATES, RATES, World

PATIENCE = 1.5
"""How long knowledge pays, in the times that it took to lose what is not known now."""


class Drifting(World):
    """One Beta for each arm and rate, whose variance returns to the prior's at that rate.

    It is the Kalman filter of an Ornstein-Uhlenbeck process, written as a discount of the data.
    """

    times: Ints
    """By arm: the step that its data refer to."""
    counts: Floats
    totals: Floats
    """By arm and rate: the discounted number of its rewards, and their sum."""

    def __init__(self, n_arms: int, share: float) -> None:
        super().__init__(share, N_RATES)
        self.times = np.zeros(n_arms, dtype=np.int64)
        self.counts, self.totals = np.zeros((n_arms, N_RATES)), np.zeros((n_arms, N_RATES))

    @inlined
    def discount(self, arm: int, h: int, steps: int, prior_pulls: float) -> float:
        lost = lapse(RATES[h] * steps)
        return (1 - lost) * prior_pulls / (prior_pulls + lost * self.counts[arm, h])

    @vectorised
    def observe(
        self, arm: int, value: float, step: int, scale: Scale, trials: float, prior: Prior
    ) -> None:
        counts, totals, steps = self.counts[arm], self.totals[arm], step - self.times[arm]
        self.times[arm] += max(steps, 0)
        for h in range(N_RATES):
            kept = self.discount(arm, h, max(steps, 0), prior.size / trials)
            counts[h] *= kept
            totals[h] *= kept
        self.predict(counts, totals, value, scale, trials, prior, len(counts))
        for h in range(N_RATES):
            self.odds[h] *= self.likelihoods[h]
            weight = self.discount(arm, h, -steps, prior.size / trials) if steps < 0 else 1.0
            counts[h] += weight
            totals[h] += weight * value

    @vectorised
    def forecast(self, arm: int, now: int, trials: float, prior: Prior, mixture: Mixture) -> None:
        steps, prior_pulls = max(now - self.times[arm], 0), prior.size / trials
        for h in range(N_RATES):
            kept = self.discount(arm, h, steps, prior_pulls)
            count, total = kept * self.counts[arm, h], kept * self.totals[arm, h]
            life = PATIENCE / RATES[h] * prior_pulls / (prior_pulls + count)
            mixture.add(self.odds[h], count, total, prior.size, life, 0.0)
