"""A level that all arms share: the factor by which rewards now exceed the arms' usual means."""

from typing import Any, NamedTuple

import numpy as np

from agents.compiled import Constant, Floats, compiled, inlined
from agents.compiled.vectors import load, store, total
from agents.trackers.arm.beta import exp_minus, log_evidence, negentropy, vectorised
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.switching import RUNS, Switching
from agents.trackers.arm.world import CEILING, N_RATES, by_rate

LOWEST = 0.01
"""The level is never taken to be less."""

NARROWEST = 300.0
"""The shape of its distribution is at most this, so that it can still show a new swing."""

LASTING = 4
"""The level changes at one of this many fastest rates. One that stayed would not be a level."""


class Contrast(NamedTuple):
    weight: float
    """How far the reward's residual should move the arm's mean, as a share of a whole reward."""
    information: float
    """How much surer it makes that mean, likewise."""
    level: float
    """The level to take the residual from."""
    others: float
    """The share of the level that rests on other arms."""


class Level(Switching):
    """The level stays put and then is drawn anew, from a Gamma distribution of mean 1.

    Within a run it is the wins over the wins that the arms' usual means predict. Here `counts`
    are trials, and `totals` are wins.
    """

    means: Floats
    """By arm: the mean at a level of 1."""
    wins: Floats
    expected: Floats
    """By run, with the prior's: the wins, and the wins expected at a level of 1."""
    chances: Floats
    """By run."""
    rate_prior: Constant[Floats]
    streak_arm: int
    streak_step: int
    streak_length: int
    streak_trials: float
    streak_wins: float
    """The latest rewards, all of one arm. To save time they wait to be learnt as one."""
    shape: float
    """That of the Gamma distribution, in wins. Its variance is 1/shape."""
    factor: float
    """The level expected on the next step."""

    def __init__(self, priors: Priors, n_arms: int) -> None:
        super().__init__(priors, n_arms, together=True)
        self.means, self.shape = np.zeros(n_arms), priors.level_wins
        self.wins, self.expected, self.chances = np.zeros(RUNS), np.zeros(RUNS), np.zeros(RUNS)
        rates = priors.level_pace ** -np.arange(N_RATES) * (np.arange(N_RATES) < LASTING)
        self.rate_prior = rates / rates.sum()

    @compiled
    def restart(self, step: int) -> None:
        self.reset(step)
        self.shape = self.priors.level_wins
        self.streak_length, self.streak_trials, self.streak_wins = 0, 0.0, 0.0
        for h in range(N_RATES):
            self.posterior[h] = self.rate_prior[h]
        self.estimate()

    @inlined
    def extend_streak(self, seen: Observation) -> None:
        self.streak_arm, self.streak_step = seen.arm, seen.step
        self.streak_length += 1
        self.streak_trials += seen.trials
        self.streak_wins += seen.trials * seen.place

    @compiled
    def end_streak(self, scale: Scale, population: Population) -> None:
        arm, step, trials = self.streak_arm, self.streak_step, self.streak_trials
        place, stale = min(self.streak_wins / trials, 1.0), False
        seen = Observation(arm, step, place, trials, 1.0, 1.0, trials, place, stale, 0.0)
        self.fit_shape(self.streak_length, population)
        self.observe(seen, scale, population)
        self.estimate()
        self.streak_length, self.streak_trials, self.streak_wins = 0, 0.0, 0.0

    @vectorised
    def add_up(self) -> None:
        wins = self.shape + load(self.totals[0], RUNS)
        expected = self.shape + load(self.counts[0], RUNS) * self.means[0]
        for arm in range(1, len(self.means)):
            wins += load(self.totals[arm], RUNS)
            expected += load(self.counts[arm], RUNS) * self.means[arm]
        store(self.wins, wins)
        store(self.expected, expected)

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
        self.add_up()
        wins, y, trials = load(self.wins, RUNS), seen.place, seen.trials
        chances = self.means[seen.arm] * wins / load(self.expected, RUNS)
        if trials == 1 and y * (1 - y) == 0:
            return min(chances, CEILING) if y == 1 else 1 - min(chances, CEILING)
        a = max(wins, 1.0)
        b = max(max(a * (1 / chances - 1), (1 - CEILING) * a), 1.0)
        evidence = log_evidence(a, b, trials * y, trials * (1 - y))
        return 1e-9 + exp_minus(trials * negentropy(y) - evidence)

    @vectorised
    def estimate(self) -> None:
        """Normalise the posterior, and work out the level."""
        self.add_up()
        posterior, renewal, factor = by_rate(self.posterior), self.priors.level_renewal, 0.0
        posterior *= (1 - renewal) / total(posterior)
        posterior += renewal * by_rate(self.rate_prior)
        store(self.posterior, posterior)
        for i in range(RUNS):
            chance = self.chances[i] = total(posterior * by_rate(self.weights[0, i]))
            factor += chance * self.wins[i] / self.expected[i]
        self.factor = max(factor, LOWEST)

    @compiled
    def variance(self) -> float:
        expected = load(self.expected, RUNS)
        levels = load(self.wins, RUNS) / expected
        errors = levels - self.factor
        return total(load(self.chances, RUNS) * (levels / expected + errors * errors))

    @inlined
    def fit_shape(self, rewards: int, population: Population) -> None:
        """Online EM: the prior's variance follows the expected square of the level's swing.

        Swings that the arms' means have taken for their own are missing from that. They widen the
        population of means, and so come back as a floor. That stops at the first variance.
        """
        swing, variance = self.variance() + (self.factor - 1) ** 2, 1 / self.shape
        variance += (swing - variance) * rewards / (rewards + self.priors.level_span)
        least = self.priors.level_floor * (population.spread / population.mean) ** 2
        least = min(least, 1 / self.priors.level_wins)
        self.shape = min(max(1 / max(variance, least), 1.0), NARROWEST)

    @vectorised
    def contrast(self, arm: int) -> Contrast:
        """How much the arm's next reward would say of the arm itself, and not of the level.

        In a run, the level rests on the prior, this arm and the others, in shares that add up to
        1. The prior's share s gives the score of the marginal likelihood, and s² its information.
        The others' share counts twice, so that two arms that take turns both learn in full.
        """
        mean, prior_wins = self.means[arm], self.shape
        weight, level, information, others = 1e-30, 1e-30, 1e-30, 0.0
        for i in range(RUNS):
            unit, chance = 1 / self.expected[i], self.chances[i]
            prior = prior_wins * unit
            other = max(1 - prior - self.counts[arm, i] * mean * unit, 0.0)
            part = chance * min(prior + 2 * other, 1.0)
            weight += part
            level += part * self.wins[i] * unit
            information += chance * min(prior * prior + 2 * other, 1.0)
            others += chance * other
        return Contrast(weight, information, max(level / weight, LOWEST), others)
