"""The agent: an average over kinds of world and rates of change, and an index on top of it."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import Space

from agents.algorithm import History, State
from agents.arms.base import ArmAgent
from agents.compiled import Bools, Constant, Floats, Scratch, compiled, inlined
from agents.live.record import Record
from agents.trackers.arm import migration
from agents.trackers.arm.beta import one_minus_exp
from agents.trackers.arm.drifting import Drifting
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.pending import Pending
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import FITTED, Priors
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.switching import Switching
from agents.trackers.arm.world import N_RATES, RATES

LEAST_POSTERIOR = 1e-8
"""No rate is ever ruled out, so a world that was calm for long may still turn lively."""

NEGLIGIBLE = 1e-3
"""A kind of world that is less likely than this is left out of the forecasts."""

RECENT = 50
"""A change is recent for this many times the rewards that the prior is worth, or 100 steps."""


class ArmTracker(ArmAgent, name="arm-tracker"):
    """The recommended agent for arms. It has no parameters, and takes rewards of any scale.

    It weighs four kinds of world (arms that switch together, switch apart, wander or follow
    trends), each at eight rates of change, by how well they predict the rewards. It plays the arm
    with the highest index: the mean, plus the value of what a pull may reveal while it stays true.
    """

    state_version = 2
    basis: ClassVar[dict[str, Any]] = {"rates": RATES}
    fitted: ClassVar[Priors] = FITTED
    """The fitting script tries others in a subclass."""

    priors: Constant[Priors]
    record: Record
    scale: Scale
    population: Population
    together: Switching
    apart: Switching
    wandering: Drifting
    trending: Drifting
    outstanding: Pending
    mixture: Scratch[Mixture]
    stale: Bools
    """The arms whose index, kept in `scores`, must be worked out again."""
    rate: float
    """The expected rate of change."""
    rewards: int
    next_fit: int
    """The number of rewards at which the population is next fitted."""
    last_fit: int
    """The step on which it last was."""

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        n, priors = self.n_arms, self.fitted
        self.priors, self.record = priors, Record()
        self.scale, self.population, self.outstanding = (
            Scale(priors, n),
            Population(priors, n),
            Pending(n),
        )
        self.together = Switching(priors, n, priors.together, together=True)
        self.apart = Switching(priors, n, priors.apart, together=False)
        self.wandering = Drifting(priors, n, priors.wandering, smooth=False)
        self.trending = Drifting(priors, n, priors.trending, smooth=True)
        self.rate = self.apart.rate
        self.mixture = Mixture(self.priors)
        self.stale = np.ones(n, dtype=bool)

    @compiled
    def advance(self) -> None:
        """Renew the indices of the arms with news, and of a few others in turn."""
        scale, mixture, turns = self.scale, self.mixture, 1 + self.n_arms // 64
        for turn in range(self.clock * turns, (self.clock + 1) * turns):
            self.stale[turn % self.n_arms] = True
        # Nobody said how long the game is: suppose a few times as long as it has been.
        horizon = 4.0 * self.clock + 10 * self.n_arms + 1000
        for arm in range(self.n_arms):
            if self.stale[arm]:
                trials, last = self.forecast(arm, mixture), scale.wins(1.0, self.scores[arm])
                index = mixture.index(trials, self.outstanding.count(arm), horizon, last)
                self.scores[arm], self.stale[arm] = scale.floor + scale.span * index, False

    @compiled
    def choose(self) -> int:
        return self.best_arm()

    @inlined
    def commit(self, arm: int) -> None:
        self.outstanding.open(arm, self.clock)
        self.stale[arm] = True

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> None:
        scale, population = self.scale, self.population
        self.record.add(step, arm, reward)
        width = scale.highest - scale.lowest
        value, trials = scale.observe(arm, reward, population.spread), scale.trials(arm)
        for switching in (self.together, self.apart):
            switching.observe(arm, value, step, scale, trials, population)
        for drifting in (self.wandering, self.trending):
            drifting.observe(arm, value, step, scale, trials, population)
        self.normalise()
        self.outstanding.close(arm, step, self.clock)
        self.stale[arm] = True
        self.rewards += 1
        new_width = scale.highest - scale.lowest
        if new_width < width:
            population.forget()
        if self.rewards >= self.next_fit or not width <= new_width <= 1.2 * width:
            self.refit()

    @inlined
    def normalise(self) -> None:
        """Make the posterior sum to 1, and let a little flow between the kinds of world."""
        a, b, c, d = self.together, self.apart, self.wandering, self.trending
        whole = 0.0
        for h in range(N_RATES):
            whole += a.posterior[h] + b.posterior[h] + c.posterior[h] + d.posterior[h]
        for h in range(N_RATES):
            moved = self.priors.mixing * RATES[h]
            dealt = moved * (a.posterior[h] + b.posterior[h] + c.posterior[h] + d.posterior[h]) / 4
            for posterior in (a.posterior, b.posterior, c.posterior, d.posterior):
                posterior[h] = max(
                    ((1 - moved) * posterior[h] + dealt) * (1 / whole), LEAST_POSTERIOR
                )
        self.rate = a.marginalise() + b.marginalise() + c.marginalise() + d.marginalise()

    @compiled
    def refit(self) -> None:
        """Fit the population: often at first, then so seldom that a step's cost is constant."""
        population, mixture, now = self.population, self.mixture, self.outstanding.newest
        for arm in range(self.n_arms):
            self.forecast(arm, mixture)
            run = mixture.likeliest()
            population.counts[arm], population.totals[arm] = (
                mixture.counts[run],
                mixture.totals[run],
            )
            self.stale[arm] = True
        population.fit(self.scale, one_minus_exp(self.rate * (now - self.last_fit)))
        self.last_fit = now
        self.next_fit = self.rewards + 1 + min(self.rewards // 8, 32 * self.n_arms)

    @compiled
    def forecast(self, arm: int, mixture: Mixture) -> float:
        """Fill the mixture with the arm's posterior now. Returns the trials in one reward."""
        population, trials, mixture.length = self.population, self.scale.trials(arm), 0
        for switching in (self.together, self.apart):
            if switching.share > NEGLIGIBLE:
                switching.forecast(arm, self.clock, population, mixture)
        for drifting in (self.wandering, self.trending):
            if drifting.share > NEGLIGIBLE:
                drifting.forecast(arm, self.clock, self.scale, trials, population, mixture)
        mixture.find_moments(self.scale, trials, population.mean)
        return trials

    def belief(self) -> dict[str, Any]:
        """The arms' means and their standard deviations, and what kind of world this seems to be.

        `change_probability` is the highest, over the arms, of the chance that the arm has
        switched within the last `recent_steps`.
        """
        scale, table = self.scale, np.zeros((3, self.n_arms))
        recent = self.summarise(Mixture(self.priors), table)
        means = scale.origin + scale.floor + scale.span * table[0]
        deviations = scale.span * table[1]
        best = int(np.where(self.validator.active, table[0], -np.inf).argmax())
        worlds = "together", "apart", "wandering", "trending"
        return {
            "best_action": best,
            "means": means.tolist(),
            "uncertainty": float(deviations[best]),
            "uncertainties": deviations.tolist(),
            "change_probability": min(float(table[2, self.validator.active].max()), 1.0),
            "recent_steps": recent,
            "change_rate": self.rate,
            "worlds": {name: getattr(self, name).share for name in worlds},
        }

    @compiled
    def summarise(self, mixture: Mixture, table: Floats) -> int:
        """Fill in the arms' means, sds and chances of a recent switch. Returns what is recent."""
        recent = 100
        for arm in range(self.n_arms):
            recent = max(
                recent, round(RECENT * self.population.switch_size / self.scale.trials(arm))
            )
        for arm in range(self.n_arms):
            self.forecast(arm, mixture)
            table[0, arm] = mixture.mean
            table[1, arm], table[2, arm] = mixture.summary(self.clock - recent)
        return recent

    def migrate(self, state: State, version: int) -> State:
        return migration.from_version_1(state)

    def study(self, history: History) -> None:
        """No decisions are made, as their rewards would never come."""
        for arm, reward in history:
            self.skip(1)
            self.call_learn(arm, reward, self.clock)
