"""Two models of the arms, one with a level that they share and one without, and their average."""

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled, inlined
from agents.trackers.arm.level import Contrast, Level
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.model import Model
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.pending import SLOW, STALE, Pending
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale

WEIGHT, INFORMATION, PLACES, LEVELS = range(4)

WHOLE, WITNESSED = 0.8, 0.3
"""A reward with this much weight, while this share of the level rests on other arms, counts in
full and tests the two models."""

NEGLIGIBLE = 0.02
"""A model that is less likely than this has no say in the scores."""


class Forecaster(Struct):
    """The `absolute` model takes rewards as they come, and the `relative` one over the level.

    While one arm is played alone, a change in it and a change in the level look the same. So the
    relative model learns, and the two are compared, only as far as a reward is a contrast: as far
    as other arms were played at about the same time.
    """

    priors: Constant[Priors]
    scale: Scale
    absolute: Model
    relative: Model
    level: Level
    shared: float
    """The chance that the relative model is the right one."""
    tilt: float
    """The factor in its prior odds for the noise, and for the pace that the other model needs."""
    sums: Floats
    """By arm: weighted rewards that do not yet add up to enough for the relative model."""
    mixture: Scratch[Mixture]
    rewards: int
    last_fit: int
    next_fit: int
    """The numbers of rewards at which the populations of means were fitted, and will be."""

    def __init__(self, priors: Priors, n_arms: int) -> None:
        self.priors, self.scale = priors, Scale(priors, n_arms)
        self.absolute = Model(priors, n_arms, relative=False)
        self.relative = Model(priors, n_arms, relative=True)
        self.level, self.sums = Level(priors, n_arms), np.zeros((n_arms, 4))
        self.mixture = Mixture()

    @compiled
    def reset(self, step: int) -> None:
        """Know nothing, as of this step."""
        self.scale.reset()
        self.absolute.reset(step)
        self.relative.reset(step)
        self.level.restart(step)
        self.sums.fill(0.0)
        self.shared, self.tilt = self.priors.shared, 1.0
        self.rewards = self.last_fit = self.next_fit = 0

    @compiled
    def observe(self, arm: int, reward: float, step: int, age: int, pending: Pending) -> None:
        scale, absolute, relative, level = self.scale, self.absolute, self.relative, self.level
        width = scale.width()
        value = scale.observe(arm, reward, absolute.population.spread)
        place, trials = scale.wins(1.0, value), scale.trials(arm)
        seen = Observation(arm, step, place, trials, 1.0, 1.0, 1.0, value, age == STALE, 0.0)
        likelihood = absolute.observe(seen, scale)
        self.rewards += 1
        if scale.width() > 1.2 * width:  # Places have come to mean something else.
            level.restart(pending.newest - 1)
            self.sums.fill(0.0)
            self.next_fit = 0
        if self.rewards >= self.next_fit:
            self.refit(pending.newest, pending.lag())
        if age == STALE:  # The level of its time is no longer known.
            return
        if level.streak_length and arm != level.streak_arm:
            level.end_streak(scale, relative.population)
        contrast = level.contrast(arm)
        witnessed = age != SLOW and contrast.weight > WHOLE and contrast.others > WITNESSED
        # A slow arm must be learnt all the same, so the level is taken to have been the usual one.
        pooled = seen if age == SLOW else self.pool(seen, contrast, witnessed)
        if pooled.weight > 0:
            relative_likelihood = relative.observe(pooled, scale)
            relative.forecast(arm, step, scale, self.mixture)
            relative.means[arm], relative.outdated[arm] = self.mixture.mean, True
            if witnessed:
                self.compare(likelihood, relative_likelihood)
        level.means[arm] = relative.means[arm]
        if age == SLOW:
            return
        level.extend_streak(seen)
        streak = level.streak_trials if self.say() else level.streak_length
        if streak >= self.block() or contrast.others > WITNESSED:
            level.end_streak(scale, relative.population)

    @inlined
    def pool(self, seen: Observation, contrast: Contrast, witnessed: bool) -> Observation:
        """What the relative model is to learn now. Its weight is 0 while too little has come."""
        weight, gain, place, level = 1.0, 1.0, seen.place, contrast.level
        if not witnessed:
            sums, weight = self.sums[seen.arm], 0.0
            sums[WEIGHT] += contrast.weight
            sums[INFORMATION] += contrast.information
            sums[PLACES] += contrast.weight * place
            sums[LEVELS] += contrast.weight * level
            if sums[WEIGHT] >= min(self.rewards / 50, self.block()):
                weight, gain = sums[WEIGHT], sums[WEIGHT] / sums[INFORMATION]
                place, level = sums[PLACES] / weight, sums[LEVELS] / weight
                sums[WEIGHT] = sums[INFORMATION] = sums[PLACES] = sums[LEVELS] = 0
        # The ratio of the Fisher information about a mean at this level to that at a level of 1.
        mean = self.relative.means[seen.arm]
        exposure = weight / gain * level * (1.1 - mean) / (1.1 - min(level * mean, 1.0))
        value = self.scale.floor + self.scale.span * (mean + gain * (place / level - mean))
        if self.scale.width() == 0:  # With no units yet, rounding could be huge.
            value = 0.0
        arm, step, trials, usual = seen.arm, seen.step, seen.trials, 0.0 if witnessed else mean
        return Observation(arm, step, place, trials, weight, level, exposure, value, False, usual)

    @inlined
    def compare(self, absolute: float, relative: float) -> None:
        """Bayes' rule for the two models' likelihoods, and a slow return to the prior."""
        shared = self.shared * relative / (self.shared * relative + (1 - self.shared) * absolute)
        odds = self.tilt * self.priors.shared
        prior = odds / (odds + 1 - self.priors.shared)
        self.shared = shared + self.priors.shared_mixing * (prior - shared)

    @compiled
    def refit(self, now: int, lag: float) -> None:
        """Fit often at first, and then so seldom that a step's cost is constant."""
        priors, absolute, relative = self.priors, self.absolute, self.relative
        # What lasts of the level is in part an error that all the relative means share.
        lasting = (self.rewards - self.last_fit) / (priors.level_memory * self.rewards)
        if self.scale.width() > 0:
            relative.rescale(self.level.factor ** min(lasting, 1.0), self.scale.floor)
        absolute.refit(now, 0.0, self.scale, self.mixture)
        relative.refit(now, priors.late_visibility * lag, self.scale, self.mixture)
        for arm in range(len(self.sums)):
            self.level.means[arm] = relative.means[arm]
        self.level.estimate()
        # Arms that changed faster than rewards can show could not be tracked in any case.
        pace = absolute.rate * (
            priors.fast_is_shared * absolute.noise + priors.late_is_shared * lag
        )
        tilt = absolute.noise**priors.shared_noise * (1 + pace * pace)
        odds = self.shared * tilt / self.tilt
        self.shared, self.tilt = min(odds / (odds + 1 - self.shared), 1 - 1e-9), tilt
        self.last_fit = self.rewards
        self.next_fit = self.rewards + 1 + min(self.rewards // 8, 32 * len(self.sums))

    @inlined
    def outdate(self, arm: int) -> None:
        self.absolute.outdated[arm] = self.relative.outdated[arm] = True

    @inlined
    def say(self) -> float:
        """The weight of the relative model."""
        return min(max((self.shared - NEGLIGIBLE) / (1 - 2 * NEGLIGIBLE), 0.0), 1.0)

    @inlined
    def block(self) -> int:
        """How many other rewards the relative model and the level take at a time, to save time."""
        return 4 if self.say() else 16

    @inlined
    def score(self, arm: int, batch_share: float) -> float:
        """The average of the two models' indices, at the present level.

        The arm on which the level rests has nothing to reveal by being played on. What is unknown
        of it is found by playing the others, so that counts against it. While rewards are pending,
        this goes by the arm's `batch_share` of them; otherwise that is negative.
        """
        relative, say = self.relative, self.say()
        score = (1 - say) * self.absolute.indices[arm]
        if say > 0:
            bonus = relative.indices[arm] - relative.means[arm]
            contrast = min(2 * (1 - batch_share), 1.0)
            if batch_share < 0:
                contrast = self.level.contrast(arm).information
            bonus *= contrast - self.priors.leader_penalty * (1 - contrast)
            score += say * self.level.factor * (relative.means[arm] + bonus)
        return score
