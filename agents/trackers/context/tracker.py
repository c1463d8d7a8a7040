"""The agent: it screens rewards, puts them in order, and plays the arm with the highest index."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike

from agents.algorithm import State
from agents.arms.propensity import DRAWS, LEAST_SHARE
from agents.compiled import Floats, Scratch, compiled, inlined
from agents.contexts.base import ContextAgent
from agents.contexts.outcomes import Outcomes
from agents.live import learnt
from agents.live.decision import Decision
from agents.trackers.arm.backlog import Arrivals
from agents.trackers.context import belief
from agents.trackers.context.filters import RATES, RUNS
from agents.trackers.context.index import Index
from agents.trackers.context.model import Model
from agents.trackers.context.priors import FITTED, Priors
from agents.trackers.context.rewards import NEW_UNITS, QUIET

HISTORY, BACKLOG = 1024, 2048
TOO_MANY_STRAYS = 20
REFITS = (4, 8, 16, 32, 64, 256, HISTORY)
"""After so many outcomes, the scales are measured again."""
SPREAD = 0.5
"""In a batch, an arm that trails by this many deviations has a quarter of the leader's chance."""


class ContextTracker(ContextAgent, name="context-tracker"):
    """The recommended agent for arms with a context. It has no parameters.

    It learns the scales of the features and the rewards, the noise, which features and products of
    features matter, and a level that all arms share. It weighs ways for the coefficients to change
    (switches of all arms or of one, wandering, trends) by how well they predict the rewards. It
    plays the arm with the highest index: the mean, plus the value of what a pull may reveal.

    Example:
        >>> import gymnasium as gym
        >>> import numpy as np
        >>> ages = gym.spaces.Box(0, 120, (1,))
        >>> agent = ContextTracker(gym.spaces.Discrete(2), observation_space=ages, seed=0)
        >>> rng = np.random.default_rng(0)
        >>> for age in rng.uniform(20, 70, 500):  # Arm 0 suits the young, and arm 1 the old.
        ...     arm = agent.act([age])
        ...     agent.update(arm, rng.normal(age if arm else 90 - age, 5))
        >>> [agent.predict([age])["best_action"] for age in (25, 65)]
        [0, 1]
    """

    state_version = 2
    state_basis: ClassVar[dict[str, Any]] = {"rates": RATES.tolist(), "runs": RUNS}
    fitted: ClassVar[Priors] = FITTED
    """The fitting script tries others in a subclass."""

    model: Model
    index: Scratch[Index]
    history: Outcomes
    """The latest outcomes that were learnt. The model is fitted to them anew when scales change."""
    learnt: int
    """How many outcomes have been learnt since the units were new."""
    arrivals: Arrivals
    backlog: Outcomes
    """Rewards that wait for the slower ones of their time: see `Arrivals`."""
    wild: Outcomes
    awaited: Floats
    """By arm: the pulls whose rewards are awaited."""
    spreads: bool
    """Whether it is in `act_many`. That is no scratch space, which a new category would clear."""
    shares: Scratch[Floats]
    """In `act_many`, each arm's chance."""

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        n_arms, width = self.n_arms, self.features.width
        self.model = Model(dataclasses.replace(self.fitted), n_arms, width)
        self.index, self.arrivals, self.awaited = Index(n_arms), Arrivals(), np.zeros(n_arms)
        self.history, self.backlog = Outcomes(HISTORY, width), Outcomes(BACKLOG, width)
        self.wild, self.shares = Outcomes(NEW_UNITS, width), np.zeros(n_arms)

    @compiled
    def estimate(self) -> None:
        model, now = self.model, self.clock
        if model.rewards.values < 2:  # Nothing tells the arms apart yet, so all are tied.
            for arm in range(self.n_arms):
                self.means[arm], self.deviations[arm] = 0.0, 1.0
                self.scores[arm] = 0.0
            return
        model.terms.load(self.decision_context)
        self.index.forecast(model, now, self.means, self.deviations)
        self.index.score(model, now, self.means, self.available, self.awaited, self.scores)
        neglected = model.stakes.neglected(self.available, self.awaited)
        if neglected >= 0:
            self.scores[neglected] = self.scores.max() + self.deviations.max()

    @compiled
    def choose(self) -> int:
        leader = self.best_arm()
        if not self.spreads:
            return leader
        shares, total, count = self.shares, 0.0, 0
        for arm in range(self.n_arms):
            doubt = SPREAD * math.hypot(self.deviations[arm], self.deviations[leader]) + 1e-9
            lag = (self.scores[leader] - self.scores[arm]) / doubt
            shares[arm] = 1 / (1 + lag * lag) ** 2 if self.available[arm] else 0.0
            total, count = total + shares[arm], count + self.available[arm]
        chosen, draw = leader, self.rng.uniform()
        for arm in range(self.n_arms):
            if self.available[arm]:
                shares[arm] = (1 - LEAST_SHARE) * shares[arm] / total + LEAST_SHARE / count
                chosen, draw = arm if 0 <= draw < shares[arm] else chosen, draw - shares[arm]
        return chosen

    @inlined
    def commit(self, arm: int) -> None:
        self.awaited[arm] += 1

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> None:
        history, backlog, arrivals = self.history, self.backlog, self.arrivals
        if arrivals.note(reward, step):  # Only the faster kind has come so far: it must wait too.
            for number in range(history.first, history.end):
                slot = history.slot(number)
                held = history.steps[slot], history.arms[slot], history.rewards[slot]
                backlog.add(*held, history.contexts[slot])
            self.start_afresh(0)
        in_hand = arrivals.slower() != int(reward == 0)
        if not in_hand:
            backlog.add(step, arm, reward, self.decision_context)
        while True:
            slot = backlog.slot(backlog.first)
            due = backlog.steps[slot] <= arrivals.complete_until()
            if backlog.count() == BACKLOG or (backlog.count() and due):
                backlog.first += 1
                outcome = backlog.arms[slot], backlog.rewards[slot], backlog.steps[slot]
                context = backlog.contexts[slot]
            elif in_hand:
                outcome, context, in_hand = (arm, reward, step), self.decision_context, False
            else:
                return
            self.absorb(*outcome, context)

    @compiled
    def absorb(self, arm: int, reward: float, step: int, context: Floats) -> None:
        model, history, wild = self.model, self.history, self.wild
        terms, rewards, stakes = model.terms, model.rewards, model.stakes
        self.awaited[arm] = min(max(self.awaited[arm] - 1, 0), self.clock - step)
        counted = rewards.admit(reward, self.learnt, stakes.explains(arm, reward))
        if rewards.streak:
            wild.add(step, arm, reward, context)
        if rewards.have_new_units():
            self.start_afresh(0)
            for number in range(wild.first, wild.end - 1):
                slot = wild.slot(number)
                history.add(
                    wild.steps[slot], wild.arms[slot], wild.rewards[slot], wild.contexts[slot]
                )
            counted, self.learnt = reward, history.count()
        elif math.isnan(counted):
            return
        elif counted == 0 and stakes.is_owed(arm):
            # It was a search for a price. As evidence, it would rule the arm out for new requests.
            stakes.change_with(arm, 0.0)
            return
        elif not stakes.differ and rewards.have_shrunk(counted, model.noise):
            self.start_afresh(QUIET - 1)
        elif stakes.refutes(arm, counted) or (counted > 0 and stakes.started_late(arm)):
            self.start_afresh(0)
        history.add(step, arm, counted, context)
        self.learnt += 1
        refit = rewards.include(counted) or self.learnt in REFITS or terms.strays > TOO_MANY_STRAYS
        refit |= stakes.change_with(arm, counted)
        if model.curvature.has_found(model.priors.curvature_odds):
            model.curvature.take_up(terms)
            refit = True
        first = history.end - 1
        if refit:
            first = history.first
            rewards.measure(history, stakes)
            terms.measure(history)
            model.reset(history.steps[history.slot(first)] - 1)
        for number in range(first, history.end if rewards.values > 1 else first):
            slot = history.slot(number)
            arm, step, context = history.arms[slot], history.steps[slot], history.contexts[slot]
            terms.notice(context)
            if terms.count > model.filters.size:
                model.take_up_terms(step)
            terms.strays += terms.load(context) - terms.strays / 100
            score, information = model.learn(arm, history.rewards[slot], step)
            if number == history.end - 1:
                model.curvature.learn(arm, terms, score, information)
        if refit:
            terms.strays = 0.0

    @inlined
    def start_afresh(self, kept: int) -> None:
        """Keep only the latest outcomes. The next one that is learnt brings a refit."""
        self.history.first = max(self.history.end - kept, self.history.first)
        self.learnt = self.history.count()
        self.model.rewards.forget()
        self.model.stakes.forget()

    def act_many(  # type: ignore[override]
        self, contexts: Iterable[object], mask: ArrayLike | None = None, draws: int | None = DRAWS
    ) -> list[Decision]:
        """Unlike `act`, it draws each arm with a known chance, so that its log can be reused."""
        with self.ledger.lock:
            try:
                self.fields["spreads"].put(self, True)
                return super().act_many(contexts, mask, draws)
            finally:
                self.fields["spreads"].put(self, False)

    def add_arm(self, name: str | None = None) -> int:
        with self.ledger.lock:
            arm = super().add_arm(name)
            self.model.filters.start(arm)
            return arm

    def migrate(self, state: State, version: int) -> State:
        """Version 1 knew nothing of the arms' prices."""
        fields = learnt.learnt(self)
        added = {p: fields[p].get() for p in fields if p.startswith("model.stakes.")}
        return added | state

    def chances(self, draws: int, spare: np.ndarray, chosen: int | None = None) -> Floats:
        return self.shares.copy() if self.spreads else super().chances(draws, spare, chosen)

    def expected_rewards(self) -> tuple[Floats, Floats]:
        return belief.in_rewards(self.model, self.means, self.deviations)

    def belief(self) -> dict[str, Any]:
        """Which features matter, and what kind of world this seems to be. See also `predict`."""
        return belief.describe(self.model, self.features.names())
