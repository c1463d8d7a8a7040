"""The agent: it screens rewards, puts them in order, and plays the arm with the highest index."""

import dataclasses
import math
from typing import Any, ClassVar

from gymnasium import Space

from agents.algorithm import History, State
from agents.arms.base import ArmAgent
from agents.compiled import compiled, inlined
from agents.compiled.hints import outlined
from agents.live.migration import AS_BUILT
from agents.live.record import CAPACITY, Record
from agents.live.state import leaves
from agents.trackers.arm import belief, migration
from agents.trackers.arm.backlog import Backlog
from agents.trackers.arm.forecaster import Forecaster
from agents.trackers.arm.opening import Opening
from agents.trackers.arm.outage import Outage
from agents.trackers.arm.pending import Pending
from agents.trackers.arm.priors import FITTED, Priors
from agents.trackers.arm.screen import NOBODY, Screen
from agents.trackers.arm.switchback import priors as switchback_priors
from agents.trackers.arm.switchback.model import Switchback
from agents.trackers.arm.world import RATES

FORCED = 1e200
"""A score above any index."""

ON_TRIAL = 6
"""An arm's index is renewed after each pull until it has been played this many times in a row."""


class ArmTracker(ArmAgent, name="arm-tracker"):
    """The recommended agent for arms. It has no parameters, and takes rewards of any scale.

    It weighs four kinds of world (arms that switch together, switch apart, wander or follow
    trends), each at eight rates of change and with or without a level that all arms share, by how
    well they predict the rewards. It plays the arm with the highest index: the mean, plus the
    value of what a pull may reveal while it stays true. Under a level that dwarfs the noise, it
    compares successive rewards instead, and learns the level's season.

    Example:
        >>> import gymnasium as gym
        >>> import numpy as np
        >>> agent = ArmTracker(gym.spaces.Discrete(3), seed=0)
        >>> rng = np.random.default_rng(0)
        >>> for chances in ([0.2, 0.8, 0.4], [0.9, 0.1, 0.4]):
        ...     for _ in range(500):
        ...         arm = agent.act()
        ...         agent.update(arm, rng.binomial(1, chances[arm]))
        ...     print(agent.belief()["best_action"])
        1
        0
    """

    state_version = 6
    state_basis: ClassVar[dict[str, Any]] = {"rates": RATES}
    plans_batches = True
    fitted: ClassVar[Priors] = FITTED
    fitted_switchback: ClassVar[switchback_priors.Priors] = switchback_priors.FITTED
    """The fitting scripts try others in a subclass."""

    record: Record
    screen: Screen
    outage: Outage
    opening: Opening
    backlog: Backlog
    outstanding: Pending
    forecaster: Forecaster
    switchback: Switchback
    last_arm: int
    streak: int
    """The arm that was played last, and how many times in a row."""
    turn: int
    """The arm whose turn to have its index renewed came last."""
    first_step: int
    """Rewards of earlier steps than this belong to what was forgotten at a fresh start."""

    def __init__(self, action_space: Space, seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        n = self.n_arms
        self.record, self.screen, self.backlog = Record(), Screen(n), Backlog(n)
        self.outage, self.opening, self.outstanding = Outage(n), Opening(n), Pending(n)
        self.forecaster = Forecaster(dataclasses.replace(self.fitted), n)
        self.switchback = Switchback(dataclasses.replace(self.fitted_switchback), n)
        self.screen.reset()
        self.forecaster.reset(0)

    @outlined
    def advance(self) -> None:
        """Score the arms. Then an arm that must be tried goes before all."""
        pending, now = self.outstanding, self.clock
        if self.switchback.in_charge():
            self.turn = now % self.n_arms
            self.switchback.score(self.scores, self.available, self.last_arm, pending, now)
        else:
            self.score_by_index()
        if self.outage.under_way():
            self.scores[self.outage.arm_to_play(now)] = FORCED
        elif self.screen.suspect != NOBODY:
            self.scores[self.screen.suspect] = FORCED
        elif self.forecaster.scale.is_owed_a_pull(self.turn, pending.counts[self.turn], now):
            self.scores[self.turn] = FORCED

    @inlined
    def score_by_index(self) -> None:
        """Renew the indices of the arms with news, and of a few others in turn."""
        forecaster, pending, now = self.forecaster, self.outstanding, self.clock
        if now % 3 == 0 or forecaster.absolute.outdated[self.last_arm]:
            for _ in range(1 + self.n_arms // 64):
                self.turn = (self.turn + 1) % self.n_arms
                forecaster.outdate(self.turn)
        # Nobody said how long the game is: suppose a few times as long as it has been.
        priors, scale, mixture = forecaster.priors, forecaster.scale, forecaster.mixture
        horizon = priors.least_horizon + priors.horizon_factor * now
        horizon += priors.horizon_per_arm * self.n_arms
        horizon += priors.horizon_noise * forecaster.absolute.noise
        say = forecaster.say()
        for model, weight in ((forecaster.absolute, 1 - say), (forecaster.relative, say)):
            for arm in range(self.n_arms if weight > 0 else 0):
                if model.outdated[arm]:
                    trials, guess = model.forecast(arm, now, scale, mixture), model.indices[arm]
                    waiting = priors.pending_weight * pending.projected(arm, now)
                    index = mixture.index(
                        priors, trials, waiting, pending.delay, horizon, model.boldness, guess
                    )
                    model.means[arm], model.indices[arm] = mixture.mean, index
                    model.outdated[arm] = False
        for arm in range(self.n_arms):
            self.scores[arm] = forecaster.score(arm, pending.share(arm, now))

    @compiled
    def choose(self) -> int:
        return self.best_arm()

    @inlined
    def commit(self, arm: int) -> None:
        self.outstanding.open(arm, self.clock)
        self.streak, self.last_arm = self.streak + 1 if arm == self.last_arm else 1, arm
        waits = self.outstanding.counts[arm] > 1 or self.clock > self.outstanding.batch_start + 1
        if waits or self.streak <= ON_TRIAL:
            self.forecaster.outdate(arm)
        if arm == self.screen.suspect:
            self.screen.suspect = NOBODY

    def replace_pull(self, planned: int, played: int) -> None:
        self.outstanding.counts[planned] = max(self.outstanding.counts[planned] - 1, 0)
        self.commit(played)

    @outlined
    def learn(self, arm: int, reward: float, step: int) -> None:
        """Learn from the reward and those that waited for it; after a fresh start, from more."""
        record, backlog, pending = self.record, self.backlog, self.outstanding
        record.add(step, arm, reward)
        start, counted = self.receive(arm, reward, step)
        for number in range(start, record.count):
            row = number % CAPACITY
            arm, step = int(record.actions[row]), record.steps[row]
            reward = record.rewards[row] if math.isnan(counted) else counted
            if step < self.first_step:
                pending.close(arm, step, self.clock)
                continue
            in_hand = not backlog.hold(arm, reward, step)
            own = arm, reward, step
            while True:
                arm, reward, step = backlog.pop(pending.stragglers())
                if arm < 0 and not in_hand:
                    break
                if arm < 0:
                    (arm, reward, step), in_hand = own, False
                age = pending.close(arm, step, self.clock)
                self.forecaster.observe(arm, reward, step, age, pending)
                if self.switchback.in_charge() or not self.forecaster.scale.is_yes_or_no():
                    self.switchback.observe(arm, reward, step)
                if step < self.clock:
                    self.forecaster.outdate(arm)

    @compiled
    def receive(self, arm: int, reward: float, step: int) -> tuple[int, float]:
        """The first recorded reward to learn from, by its number, and what the newest counts as.

        That is NaN after a fresh start, when all count as they were recorded.
        """
        newest = self.record.count - 1
        self.outstanding.end_batch(self.clock)
        censored = self.backlog.note(reward, step)
        is_late = step < self.outage.newest
        self.outage.note(arm, reward, step)
        counted = math.nan
        if not self.outage.under_way():
            awaits_sale = self.forecaster.scale.awaits_sale(arm)
            counted = self.screen.admit(arm, reward, newest, awaits_sale)
        start = 0 if censored else self.screen.fresh_start(arm, self.available, self.scores)
        start = max(start, self.opening.fresh_start(arm, reward, is_late, newest))
        if start < 0 and not math.isnan(counted):
            return newest, counted
        self.outstanding.close(arm, step, self.clock)
        self.forecaster.outdate(arm)
        return (newest + 1 if start < 0 else self.start_afresh(start)), math.nan

    @compiled
    def start_afresh(self, start: int) -> int:
        """Forget all, to learn again from the reward with this number, or the oldest recorded."""
        record, pending = self.record, self.outstanding
        start, first = max(start, record.count - CAPACITY), self.clock
        # The slower rewards of a period are of no use once the faster ones have been forgotten.
        if start > 0:
            self.first_step = record.steps[start % CAPACITY]
        self.screen.reset()
        self.switchback.reset()
        self.backlog.clear(pending.counts)
        for number in range(start, record.count):
            row = number % CAPACITY
            arm, first = int(record.actions[row]), min(first, record.steps[row])
            self.screen.include(arm, record.rewards[row])
            pending.counts[arm] += 1
        pending.newest = max(first - 1, 0)
        self.forecaster.reset(pending.newest)
        return start

    def belief(self) -> dict[str, Any]:
        """The arms' means and their standard deviations, and what kind of world this seems to be.

        All is as of the latest step whose reward has been learnt.
        `change_probability` is the highest, over the arms, of the chance that the arm has
        switched within the last `recent_steps`.
        """
        if self.switchback.in_charge():
            return belief.describe_switchback(self.switchback, self.validator.active)
        return belief.describe(self.forecaster, self.outstanding.newest, self.validator.active)

    def migrate(self, state: State, version: int) -> State:
        state = migration.from_version_1(state) if version == 1 else state
        state = migration.from_version_2(state) if version <= 2 else state
        state = dict.fromkeys(leaves(self), AS_BUILT) | state  # New fields soon fill.
        return migration.from_version_4(state) if version <= 4 else state

    def study(self, history: History) -> None:
        """No decisions are made, as their rewards would never come."""
        for arm, reward in history:
            self.skip(1)
            self.call_learn(arm, reward, self.clock)
