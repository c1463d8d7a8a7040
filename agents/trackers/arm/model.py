"""A Bayesian average over four kinds of world at eight rates of change, with each arm's index."""

import math

import numpy as np

from agents.compiled import Bools, Constant, Floats, Struct, compiled, inlined
from agents.compiled.vectors import store, total
from agents.trackers.arm.beta import one_minus_exp, vectorised
from agents.trackers.arm.drifting import Drifting
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.switching import Switching
from agents.trackers.arm.world import N_RATES, RATES, by_rate

KINDS = "together", "apart", "wandering", "trending"

WATCHFUL = 5
"""A long calm is taken for the rate with this index, one switch in 65,536 steps, or for the next
faster."""

NEGLIGIBLE = 1e-3
"""A kind of world that is less likely than this is left out of the forecasts."""


class Model(Struct):
    """Means and indices are places in the range of `Scale`, from 0 to 1."""

    priors: Constant[Priors]
    population: Population
    together: Switching
    apart: Switching
    wandering: Drifting
    trending: Drifting
    kind_prior: Constant[Floats]
    rate_prior: Constant[Floats]
    visibility: Floats
    """By rate: the factor in its prior for whether rewards this noisy could show such changes."""
    rate: float
    """The expected rate of change."""
    noise: float
    """How many rewards say as much as one of a yes-or-no arm whose mean could be anything."""
    boldness: Constant[float]
    """A factor on the worth of all that a pull may reveal."""
    means: Floats
    indices: Floats
    shortfalls: Floats
    """By arm: the wins by which its rewards have fallen short since its index was last due."""
    outdated: Bools
    """The arms whose mean and index must be worked out again."""
    last_fit: int
    """The step on which the population was last fitted."""

    def __init__(self, priors: Priors, n_arms: int, *, relative: bool) -> None:
        """The means of a `relative` model are relative to a shared level."""
        pace, boldness = (priors.relative_pace, priors.relative_boldness) if relative else (1, 1)
        self.boldness = boldness * priors.crowd_boldness ** math.log10(n_arms / 5)
        self.priors, self.population = priors, Population(priors, n_arms)
        self.together = Switching(priors, n_arms, together=True)
        self.apart = Switching(priors, n_arms, together=False)
        self.wandering = Drifting(priors, n_arms, smooth=False)
        self.trending = Drifting(priors, n_arms, smooth=True)
        kinds = np.array([getattr(priors, kind) for kind in KINDS])
        rates = priors.rate_weights() / pace ** np.arange(N_RATES)
        self.kind_prior, self.rate_prior = kinds / kinds.sum(), rates / rates.sum()
        self.visibility = np.zeros(N_RATES)
        self.means, self.indices = np.zeros(n_arms), np.zeros(n_arms)
        self.shortfalls = np.zeros(n_arms)
        self.outdated = np.zeros(n_arms, dtype=bool)

    @compiled
    def reset(self, step: int) -> None:
        """Know nothing, as of this step."""
        self.population.reset()
        for switching in (self.together, self.apart):
            switching.reset(step)
        for drifting in (self.wandering, self.trending):
            drifting.reset(step)
        for kind, posterior in enumerate(self.posteriors()):
            for h in range(N_RATES):
                posterior[h] = self.kind_prior[kind] * self.rate_prior[h]
        self.visibility.fill(1.0)
        self.means.fill(0.5)
        self.indices.fill(0.5)
        self.shortfalls.fill(0.0)
        self.outdated.fill(True)
        self.noise, self.last_fit = 1.0, step
        self.normalise(0.0)

    @inlined
    def posteriors(self) -> tuple[Floats, Floats, Floats, Floats]:
        a, b, c, d = self.together, self.apart, self.wandering, self.trending
        return a.posterior, b.posterior, c.posterior, d.posterior

    @compiled
    def observe(self, seen: Observation, scale: Scale) -> float:
        """Learn from a reward, and return the likelihood that the model gave to it."""
        for switching in (self.together, self.apart):
            switching.observe(seen, scale, self.population)
        for drifting in (self.wandering, self.trending):
            drifting.observe(seen, scale, self.population)
        # Good news for the arm that has just won the choice can wait for its turn.
        arm = seen.arm
        shortfall = seen.trials * seen.weight * (seen.level * self.means[arm] - seen.place)
        self.shortfalls[arm] = max(self.shortfalls[arm] + shortfall, 0.0)
        if self.shortfalls[arm] > 0.3:
            self.outdated[arm], self.shortfalls[arm] = True, 0.0
        return self.normalise(seen.weight)

    @vectorised
    def normalise(self, rewards: float) -> float:
        """Divide the posterior by its sum, which is returned, and let this many rewards pass.

        With a small chance a change draws the kind of world anew, and with a smaller one any
        reward draws the rate anew as well. So a world that was calm for long may turn lively.
        """
        a, b, c, d = self.posteriors()
        overall = by_rate(a) + by_rate(b) + by_rate(c) + by_rate(d)
        whole: float = total(overall)
        mixing, renewal = rewards * self.priors.mixing, rewards * self.priors.renewal
        moved = min(mixing * by_rate(RATES), 1.0)
        kept = (1 - moved) * (1 - renewal) / whole
        dealt = moved * (1 - renewal) * overall / whole
        dealt = (dealt + renewal * by_rate(self.rate_prior) * by_rate(self.visibility)) / 4
        for posterior in (a, b, c, d):
            store(posterior, kept * by_rate(posterior) + dealt)
        self.rate = self.together.marginalise() + self.apart.marginalise()
        self.rate += self.wandering.marginalise() + self.trending.marginalise()
        return whole

    @compiled
    def forecast(self, arm: int, now: int, scale: Scale, mixture: Mixture) -> float:
        """Fill the mixture with the arm's posterior now. Returns the trials in one reward."""
        population, trials, mixture.length = self.population, scale.trials(arm), 0
        for switching in (self.together, self.apart):
            if switching.share > NEGLIGIBLE:
                switching.forecast(arm, now, population, mixture)
        for drifting in (self.wandering, self.trending):
            if drifting.share > NEGLIGIBLE:
                drifting.forecast(arm, now, scale, trials, population, mixture)
        mixture.find_moments(scale, trials, population.mean)
        return trials

    @compiled
    def summarise(
        self, now: int, since: int, scale: Scale, mixture: Mixture, table: Floats
    ) -> None:
        """Fill in the arms' means, variances and chances of a switch after the step `since`."""
        for arm in range(len(self.means)):
            self.forecast(arm, now, scale, mixture)
            table[0, arm] = mixture.mean
            table[1, arm], table[2, arm] = mixture.summary(since)

    @compiled
    def refit(self, now: int, lag: float, scale: Scale, mixture: Mixture) -> None:
        """Fit the population of means, and the rates that rewards could show after this lag."""
        population, trials, age = self.population, 0.0, 0.0
        for arm in range(len(self.means)):
            trials += self.forecast(arm, now, scale, mixture) / len(self.means)
            run = mixture.likeliest()
            age += (now - mixture.starts[run]) / len(self.means)
            population.counts[arm] = mixture.counts[run]
            population.totals[arm] = mixture.totals[run]
            self.means[arm], self.outdated[arm] = mixture.mean, True
        old_mean, old_size = population.mean, population.size
        # A run that outlasts what the rate foretold is still one mean, and must count only once.
        drifts = self.wandering.share + self.trending.share
        news = drifts + (1 - drifts) * 2 / (1 + self.rate * max(age, 0.0)) ** 2
        population.fit(scale, one_minus_exp(news * self.rate * max(now - self.last_fit, 0)))
        old, new = scale.floor + scale.span * old_mean, scale.floor + scale.span * population.mean
        for drifting in (self.wandering, self.trending):
            drifting.change_prior(old, new, population.size / old_size)
        self.noise = population.size / (2 * trials)
        self.distrust_calm(max(now - self.last_fit, 0) / self.noise)
        self.last_fit = now
        steps_to_learn = self.priors.visibility * self.noise + lag
        for h in range(N_RATES):
            visibility = 1 / (1 + (RATES[h] * steps_to_learn) ** 2)
            for posterior in self.posteriors():
                posterior[h] *= visibility / self.visibility[h]
            self.visibility[h] = visibility
        self.normalise(0.0)

    @compiled
    def rescale(self, factor: float, floor: float) -> None:
        for switching in (self.together, self.apart):
            switching.rescale(factor, floor)
        for drifting in (self.wandering, self.trending):
            drifting.rescale(factor, floor)

    @inlined
    def distrust_calm(self, steps: float) -> None:
        """Move belief from the slowest rates to arms that switch apart now and then."""
        priors = self.priors
        share, moved = one_minus_exp(priors.calm_decay * steps), 0.0
        for posterior in self.posteriors():
            for h in range(WATCHFUL, N_RATES):
                moved += share * posterior[h]
                posterior[h] *= 1 - share
        self.apart.posterior[WATCHFUL - 1] += priors.alertness * moved
        self.apart.posterior[WATCHFUL] += (1 - priors.alertness) * moved
