"""When the level dwarfs the noise, only rewards that are next to each other can be compared."""

import math

import numpy as np

from agents.compiled import Bools, Constant, Floats, Scratch, Struct, compiled, inlined, jit
from agents.trackers.arm.beta import log
from agents.trackers.arm.pending import Pending
from agents.trackers.arm.switchback.bonus import bonus
from agents.trackers.arm.switchback.effects import Comparison, Effects
from agents.trackers.arm.switchback.priors import Priors
from agents.trackers.arm.switchback.season import CYCLES, OUTLIER, Season
from agents.trackers.arm.switchback.series import LENGTH, Series

FIRST_REVIEW = 14

HANDOVER = 0.6
"""A review votes against the model if the dominance is below this. Noise alone gives up to 1/2."""

MOST_VOTES = 8 * LENGTH

QUIETEST = 1e-140
"""The unit is never less, so that it can be squared and divided by."""

NORMAL_SD = 1.89
"""A normal error's standard deviation, over the geometric mean of its size."""


class Switchback(Struct):
    """A reward is the level, plus its arm's effect, plus noise. Nothing is assumed of the level but
    that one step changes it little, or as it did in the other cycles of a season.

    So the rise from one reward to the next measures the difference of their arms' effects. Each
    pull of a challenger is put between two of the leader, which cancels a steady trend as well.
    """

    priors: Constant[Priors]
    series: Series
    season: Season
    effects: Effects
    unit: float
    """The standard deviation of a rise that neither the arms nor the season explain."""
    votes: int
    """A review that finds a large level adds one for each new reward, and one that finds none takes
    two away."""
    rewards: int
    last_review: int
    next_review: int
    levels: Scratch[Floats]

    def __init__(self, priors: Priors, n_arms: int) -> None:
        self.priors, self.series, self.season = priors, Series(), Season()
        self.effects, self.levels = Effects(priors, n_arms), np.zeros(LENGTH)
        self.unit, self.next_review = QUIETEST, FIRST_REVIEW

    @inlined
    def reset(self) -> None:
        self.series.clear()
        self.rewards, self.last_review, self.next_review = 0, 0, FIRST_REVIEW

    @inlined
    def in_charge(self) -> bool:
        """Whether this model chooses the arms. If not, it learns only at its reviews."""
        return self.votes > 0

    @compiled
    def observe(self, arm: int, reward: float, step: int) -> None:
        step = self.series.add(arm, reward, step)
        if step == 0:
            return
        for later in range(step, step + 2 if self.in_charge() else step):
            if self.series.has_pair(later):
                self.measure(later)
        self.rewards += 1
        if self.rewards >= self.next_review:
            self.review()

    @compiled
    def review(self) -> None:
        """Look for a season, and vote on who is in charge.

        Unless older rewards have taught it something, the model learns the series afresh, now that
        it knows the noise and the season better.
        """
        season, afresh = self.season, self.rewards <= LENGTH or not self.in_charge()
        for _ in range(2):
            if afresh:
                self.relearn()
            period = season.period
            season.find(self.series, self.effects.means, self.unit)
            if season.period == period or not afresh:
                break
        dominance = self.dominance()
        vote = (dominance > self.priors.takeover) - 2 * (dominance < HANDOVER)
        votes = self.votes + vote * (self.rewards - self.last_review)
        self.votes, self.last_review = min(max(votes, 0), MOST_VOTES), self.rewards
        self.next_review = self.rewards + min(self.rewards // 3, LENGTH)

    @inlined
    def relearn(self) -> None:
        """The unit starts from the first errors' geometric mean, which outliers move little."""
        series, logs, count = self.series, 0.0, 0
        for step in range(series.oldest(), series.newest + 1):
            counts = count < self.priors.noise_memory and series.has_pair(step)
            size = abs(self.compare(step)[0]) if counts else 0.0
            if size > QUIETEST:
                logs, count = logs + log(size), count + 1
        self.unit = NORMAL_SD * math.exp(logs / count) if count else QUIETEST
        self.effects.reset()
        for step in range(series.oldest(), series.newest + 1):
            if series.has_pair(step):
                self.measure(step)

    @inlined
    def dominance(self) -> float:
        """The variance of the level, over that of the comparisons' errors and of the effects.

        Arms that change on their own also move the level, but then the errors are as large.
        """
        series, effects, levels = self.series, self.effects, self.levels
        pairs, comparisons, squares, compared = 0, 0, 0.0, 0.0
        for step in range(series.oldest(), series.newest + 1):
            if series.has_pair(step):
                arm, square = series.arm(step), self.compare(step)[0] ** 2
                levels[pairs] = series.reward(step) - self.unit * effects.means[arm]
                pairs, squares = pairs + 1, squares + square
                if arm != series.arm(step - 1):
                    comparisons, compared = comparisons + 1, compared + square
        if 2 * pairs < FIRST_REVIEW:
            return 0.0
        errors = max(squares / pairs, compared / max(comparisons, 1), QUIETEST**2)
        spread = self.priors.spread_weight * effects.spread * self.unit**2
        return variance_beyond_one_step(levels[:pairs]) / (errors + spread)

    @compiled
    def compare(self, step: int) -> tuple[float, float, float, bool]:
        """The pair's rise, less what the arms and the other cycles explain. Also the weights of its
        later and its earlier arm in that, and whether all those rewards were 0."""
        series, means, period = self.series, self.effects.means, self.season.period
        arm, other, silent = series.arm(step), series.arm(step - 1), series.is_silent(step)
        cycles, usual, weight, other_weight = 0, 0.0, 0, 0
        for i in range(2 * CYCLES if period else 0):
            twin = step + period * (i // 2 + 1) * (1 if i % 2 else -1)
            if cycles < CYCLES and series.has_pair(twin):
                later, earlier = series.arm(twin), series.arm(twin - 1)
                cycles, usual = cycles + 1, usual + series.rise(twin, means, self.unit)
                weight += (later == arm) - (earlier == arm)
                other_weight += (later == other) - (earlier == other)
                silent = silent and series.is_silent(twin)
        share = 1 / max(cycles, 1)
        residual = series.rise(step, means, self.unit) - share * usual
        return residual, 1 - share * weight, -1 - share * other_weight, silent

    @compiled
    def measure(self, step: int) -> None:
        """Learn from a pair: of the effects if its arms differ, and in any case of the unit."""
        residual, weight, other_weight, silent = self.compare(step)
        arm, other = self.series.arm(step), self.series.arm(step - 1)
        residual = min(max(residual / self.unit, -1e6), 1e6)
        if arm != other and not silent:
            self.effects.observe(Comparison(step, arm, other, weight, other_weight, residual))
        if residual != 0:
            excess = min(residual * residual, OUTLIER**2) - 1
            self.unit = max(self.unit * math.sqrt(1 + excess / self.priors.noise_memory), QUIETEST)

    @compiled
    def score(
        self, scores: Floats, available: Bools, last_arm: int, pending: Pending, now: int
    ) -> None:
        """Each arm's effect, and a bonus for a challenger that would follow the leader."""
        series, effects, period, leader = self.series, self.effects, self.season.period, last_arm
        for arm in range(len(scores)):
            scores[arm] = effects.means[arm]
            if available[arm] and (scores[arm] > effects.means[leader] or not available[leader]):
                leader = arm
        if leader != last_arm and available[last_arm]:
            return
        # A pull at the same phase as in the last cycle would pass for part of the season.
        step = now + series.inserted
        repeated = series.arm(step - period) if series.has_pair(step - period) else leader
        for arm in range(len(scores)):
            if arm != leader and arm != repeated:
                scores[arm] += bonus(effects, arm, leader, pending.projected(arm, now), step)


@jit
def variance_beyond_one_step(values: Floats) -> float:
    """Their variance about the step function that fits best. One step may be a mere switch."""
    n, mean = len(values), 0.0
    for value in values:
        mean += (value - values[0]) / n
    squares = running = explained = 0.0
    for i in range(n):
        offset = values[i] - values[0] - mean
        squares, running = squares + offset * offset, running + offset
        explained = max(explained, running * running * n / max((i + 1) * (n - i - 1), 1))
    return (squares - explained) / n
