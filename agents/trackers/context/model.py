"""The model: it passes each reward through the filters, and learns their priors and the noise."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Ints, Scratch, Struct, compiled, inlined
from agents.trackers.context.curvature import Curvature
from agents.trackers.context.filters import FILTERS, FIRST_DRIFT, FIRST_TREND, Filters
from agents.trackers.context.level import Level
from agents.trackers.context.population import CONSTANT, FEATURE, PRODUCT, Population
from agents.trackers.context.priors import Priors
from agents.trackers.context.rewards import Rewards
from agents.trackers.context.stakes import Stakes
from agents.trackers.context.terms import Terms, most_terms
from agents.trackers.context.worlds import Worlds

OUTLIER_VARIANCE = 16.0
LEAST_NOISE = 1e-6
LEAST_OWN_NOISE = 0.05


class Model(Struct):
    """It works in the unit of `rewards`, or in log-odds if they have two values."""

    priors: Constant[Priors]
    rewards: Rewards
    stakes: Stakes
    terms: Terms
    filters: Filters
    worlds: Worlds
    population: Population
    level: Level
    curvature: Curvature
    noise: float
    noise_weight: float
    """The variance of the noise, and about how many rewards that rests on."""
    outliers: float
    """The share of rewards whose noise is far larger."""
    count: int
    """The rewards since the last `reset`."""
    change_rate: float
    """How often an arm's coefficients become new, per step."""
    turn: int
    """The term whose prior was learnt last."""
    likeliest: Ints
    """By arm: its likeliest filter."""
    forecasts: Scratch[Floats]
    variances: Scratch[Floats]
    likelihoods: Scratch[Floats]
    """By filter, for the reward in hand."""

    def __init__(self, priors: Priors, n_arms: int, width: int) -> None:
        self.priors, self.rewards, self.terms = priors, Rewards(), Terms(width)
        self.filters, self.worlds = Filters(n_arms, most_terms(width)), Worlds(n_arms)
        self.population, self.level = Population(most_terms(width)), Level()
        self.curvature, self.likeliest = Curvature(n_arms, width), np.zeros(n_arms, np.int64)
        self.forecasts, self.variances, self.likelihoods = (np.zeros(FILTERS) for _ in range(3))
        self.stakes, self.noise = Stakes(n_arms), 0.5

    @inlined
    def noise_of(self, arm: int) -> float:
        """Where prices differ, each arm's noise follows from its price and its sales."""
        if not self.stakes.differ or self.rewards.are_binary():
            return self.noise
        return max(self.stakes.variance(arm) / self.rewards.unit**2, LEAST_OWN_NOISE)

    @compiled
    def reset(self, step: int) -> None:
        """Forget all but the scales, the terms and the noise, as of this step."""
        priors, binary = self.priors, self.rewards.are_binary()
        self.population.effect_size = priors.log_odds_size if binary else priors.effect_size
        self.worlds.reset(step, priors)
        self.level.reset(step, priors.shared)
        self.noise_weight, self.outliers, self.count = 2.0, priors.outliers, 0
        self.filters.size = 0
        for arm in range(len(self.likeliest)):
            self.filters.stamps[arm] = step
        self.take_up_terms(step)

    @compiled
    def take_up_terms(self, step: int) -> None:
        filters, terms = self.filters, self.terms
        for term in range(filters.size, terms.count):
            kind = PRODUCT if terms.pairs[term, 1] else FEATURE if term else CONSTANT
            self.population.admit(term, kind, step)
        for term in range(filters.size, terms.count):
            filters.centres[term] = 0.0
            filters.variances[term] = self.population.expect(term, terms.count, self.priors)
        filters.extend(terms.count)

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> tuple[float, float]:
        """Learn the reward of the loaded context. Returns its score and its information."""
        filters, worlds, priors, x = self.filters, self.worlds, self.priors, self.terms.values
        forecasts, variances, likelihoods = self.forecasts, self.variances, self.likelihoods
        y, binary = (reward - self.rewards.centre) / self.rewards.unit, self.rewards.are_binary()
        worlds.together.advance(0, step, priors)
        worlds.apart.advance(arm, step, priors)
        worlds.look_up(arm)
        stamp, offset = filters.stamps[arm], self.rewards.base + self.level.mean
        filters.stamps[arm] = max(step, stamp)
        mean = square = 0.0
        for k in range(FILTERS):
            if k >= FIRST_DRIFT:
                filters.drift(arm, k, max(step - stamp, 0))
            elif worlds.starts[k] > stamp:
                filters.fade(arm, k, 0.0)
            forecast, variances[k] = filters.project(arm, k, x)
            forecasts[k] = offset + forecast
            mean += worlds.weights[k] * forecasts[k]
            square += worlds.weights[k] * (forecasts[k] ** 2 + variances[k])
        doubt, noise = max(square - mean * mean, 0.0), self.noise_of(arm)
        usual, score, information, _ = self.evidence(y, mean, doubt, mean, noise, binary)
        added = self.level.learn(arm, step, score / information, 1 / information)

        total = excess = weight = outlying = 0.0
        for k in range(FILTERS):
            if worlds.starts[k] > step:  # The reward is late, and belongs to an earlier run.
                likelihoods[k] = usual
                continue
            variance = variances[k] + added
            likelihoods[k], own, bend, odd = self.evidence(
                y, forecasts[k], variance, mean, noise, binary
            )
            filters.correct(arm, k, own, bend)
            if k >= FIRST_TREND:
                filters.steer(arm, k, own, priors.slope_gain, priors.slope_damping)
            posterior = worlds.weights[k] * likelihoods[k]
            total, outlying = total + posterior, outlying + posterior * odd
            excess += posterior * (own * own - bend)
            weight += posterior * bend * bend
        worlds.weigh(arm, likelihoods, priors)
        for k in range(FILTERS):
            if k == 0 or worlds.weights[k] > worlds.weights[self.likeliest[arm]]:
                self.likeliest[arm] = k
        if not (binary or self.stakes.differ) and total > 0:
            self.learn_noise(excess / total, weight / total, outlying / total)
        self.count += 1
        if self.count % max(min(self.count // 32, 16), 1 + len(self.likeliest) // 4) == 0:
            self.learn_prior(step)
        return score, information

    @inlined
    def evidence(
        self, y: float, mean: float, variance: float, overall: float, noise: float, binary: bool
    ) -> tuple[float, float, float, float]:
        """A reward's likelihood under a normal forecast, the slope and the bend of its logarithm
        against the mean, and the chance that the reward is an outlier.

        A rare, large reward is part of the mean. So an outlier moves each filter in full, and
        favours one whose mean is on its side of the `overall` mean, but only up to a point.
        """
        if binary:  # MacKay's (1992) approximation.
            shrink = 1 / math.sqrt(1 + math.pi / 8 * variance)
            chance = 1 / (1 + math.exp(-min(max(shrink * mean, -12.0), 12.0)))
            bend = shrink * shrink * chance * (1 - chance)
            return chance if y > 0.5 else 1 - chance, shrink * (y - chance), bend, 0.0
        precision, error = 1 / (noise + variance), y - mean
        wide = 1 / (OUTLIER_VARIANCE * noise + variance)
        core = (1 - self.outliers) * math.sqrt(precision) * math.exp(-error * error * precision / 2)
        tail = self.outliers * math.sqrt(wide) / (1 + min(error * error * wide, 1e9) / 3) ** 2
        tilt = min(max(error * precision * (mean - overall), -1.0), 1.5)
        tail *= 1 + tilt + tilt * tilt / 2
        return core + tail, error * precision, precision, tail / (core + tail)

    @inlined
    def learn_noise(self, excess: float, weight: float, outlying: float) -> None:
        """One step of Fisher scoring, in which a reward counts as far as its forecast was sure."""
        noise, priors = self.noise, self.priors
        self.noise_weight = min(self.noise_weight + weight * noise * noise, priors.noise_memory)
        change = min(max(excess * noise / self.noise_weight, -0.5), 1.0)
        self.noise = max(noise * (1 + change), LEAST_NOISE)
        self.outliers += (outlying - self.outliers) / min(self.count + 100, priors.noise_memory)
        self.outliers = min(max(self.outliers, priors.outliers), 0.2)

    @inlined
    def learn_prior(self, step: int) -> None:
        filters, priors = self.filters, self.priors
        term = self.turn = (self.turn + 1) % filters.size
        rate = self.change_rate = self.worlds.change_rate(priors)
        centre, variance = self.population.weigh(term, filters, self.likeliest, step, rate, priors)
        old = filters.variances[term]
        if abs(variance - old) > 0.1 * old or (centre - filters.centres[term]) ** 2 > 0.003 * old:
            filters.change_prior(term, centre, variance)
