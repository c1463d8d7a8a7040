"""Where the arms' means come from: a Beta distribution, learnt from the arms themselves."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled, inlined
from agents.trackers.arm.beta import exp_minus, log_evidence
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale

CANDIDATES = 16

MEMORY = 30
"""The prior rests on about this many means of each arm."""


class Population(Struct):
    """Empirical Bayes over a few candidates: the uniform, and ever narrower ones at the centre.

    A Beta is given by its mean and its size, a + b. None is wider than min(a, b) = 1.
    """

    priors: Constant[Priors]
    mean: float
    size: float
    """For the means that the arms start with, or drift among."""
    switch_size: float
    """For a mean that follows a switch. Arms that start close together need not stay so."""
    unseen_size: float
    """For judging whether a switch is worth looking for. What counts there is the upper tail."""
    spread: float
    counts: Scratch[Floats]
    totals: Scratch[Floats]
    """By arm, the rewards of its likeliest run: the data for `fit`."""
    past_count: float
    past_total: float
    past_evidence: Floats
    """What earlier means, now replaced, said about the centre and each candidate."""
    evidence: Scratch[Floats]

    def __init__(self, priors: Priors, n_arms: int) -> None:
        self.priors = priors
        self.counts, self.totals = np.zeros(n_arms), np.zeros(n_arms)
        self.past_evidence, self.evidence = np.zeros(CANDIDATES), np.zeros(CANDIDATES)

    @compiled
    def reset(self) -> None:
        self.mean, self.size, self.switch_size, self.spread = 0.5, 2.0, 2.0, math.sqrt(1 / 12)
        self.unseen_size = 2.0
        self.past_count = self.past_total = 0.0
        self.past_evidence.fill(0.0)

    @compiled
    def fit(self, scale: Scale, renewed: float) -> None:
        """`renewed` is the share of the means that should have changed since the last fit."""
        keep, evidence = 1 - renewed / MEMORY, self.evidence
        centre, known = self.locate(scale, keep, renewed)
        for j in range(CANDIDATES):
            evidence[j] = 0
        for arm in range(len(self.counts)):
            trials, wins = scale.trials(arm), scale.wins(self.counts[arm], self.totals[arm])
            losses = self.counts[arm] - wins
            for j in range(CANDIDATES):
                mean, size = self.candidate(j, centre)
                a, b = size * mean, size * (1 - mean)
                evidence[j] += log_evidence(a, b, trials * wins, trials * losses)
        best, priors = -np.inf, self.priors
        uniform = priors.uniform_log_odds if scale.margin else priors.uniform_log_odds_binary
        uniform *= (2 * min(centre, 0.5)) ** priors.rare_wins
        for j in range(CANDIDATES):
            past = self.past_evidence[j]
            self.past_evidence[j] = keep * past + renewed * evidence[j]
            evidence[j] += past - (uniform + priors.narrower_log_odds * (j - 1) if j else 0.0)
            best = max(best, evidence[j])

        whole = first = second = 0.0
        for j in range(CANDIDATES):
            weight, (mean, size) = exp_minus(best - evidence[j]), self.candidate(j, centre)
            whole += weight
            first += weight * mean
            second += weight * (mean * mean + mean * (1 - mean) / (size + 1))
        mean = self.mean = first / whole
        least, room = 1 / min(mean, 1 - mean), mean * (1 - mean)
        variance = (second / whole - mean * mean) * (1 + priors.variance_inflation / (known + 1e-9))
        self.size = max(room / variance - 1, least)
        self.switch_size = max(
            self.size / (1 + priors.switch_inflation / (1 + self.past_count / 5)), least
        )
        self.unseen_size = max(self.switch_size / (1 + priors.unseen_inflation), least)
        self.spread = math.sqrt(room / (self.size + 1))

    @inlined
    def candidate(self, j: int, centre: float) -> tuple[float, float]:
        return (centre, (1 << j) / (2 * min(centre, 1 - centre))) if j else (0.5, 2.0)

    @inlined
    def locate(self, scale: Scale, keep: float, renewed: float) -> tuple[float, float]:
        """The centre of the means, and how many well-known means the data are worth."""
        count = total = 0.0
        for arm in range(len(self.counts)):
            weight = 1 / (self.counts[arm] + self.size / scale.trials(arm))
            count += weight * self.counts[arm]
            wins = scale.wins(self.counts[arm], self.totals[arm])  # This keeps it in range.
            total += weight * (wins * scale.span + self.counts[arm] * scale.floor)
        known = count + self.past_count
        wins = scale.wins(known, total + self.past_total)
        self.past_count = keep * self.past_count + renewed * count
        self.past_total = keep * self.past_total + renewed * total
        return (wins * (self.size + 1) + 1) / (known * (self.size + 1) + 2), known
