"""Hold rewards back, to measure how an agent copes when they come late."""

import copy
from collections import deque
from typing import Any

import numpy as np

from agents.base import Agent
from agents.compiled import Floats, Struct, compiled, inlined
from agents.live.ledger import MAX_DELAY
from bandit_core import checks


def delayed(agent: Any, steps: int) -> Any:
    """Wrap any agent so that it gets each reward after `steps` more decisions."""
    steps = checks.integer("delay", steps, at_least=0, at_most=MAX_DELAY - 1)
    return (CompiledDelayed if isinstance(agent, Agent) else Delayed)(agent, steps)


class Delayed:
    """Everything but `update` is the wrapped agent's own."""

    def __init__(self, agent: Any, steps: int) -> None:
        self.inner, self.delay = agent, steps
        self._waiting: deque[tuple[Any, ...]] = deque()

    def __getattr__(self, name: str) -> Any:
        if name == "inner":
            raise AttributeError(name)
        return getattr(self.inner, name)

    def update(self, action: Any, reward: float) -> None:
        self._hold(copy.copy(action), reward)

    def save(self, path: Any) -> None:
        raise TypeError("the rewards that are held back cannot be saved; save `inner` without them")

    def _hold(self, *outcome: Any) -> None:
        self._waiting.append(outcome)
        if len(self._waiting) > self.delay:
            self.inner.update(*self._waiting.popleft())


class CompiledDelayed(Delayed, Struct):
    """The same queue as a ring, with the methods and fields that the compiled loop uses."""

    inner: Agent
    actions: np.ndarray
    rewards: Floats
    first_step: int
    """The steps before it, which the agent took before it was wrapped, are not in the ring."""

    def __init__(self, agent: Agent, steps: int) -> None:
        super().__init__(agent, steps)
        self.actions = np.zeros(steps + 1, agent.action_type)
        self.rewards = np.zeros(steps + 1)
        self.first_step = agent.clock + 1

    def update(self, action: Any, reward: float) -> None:
        """Refuse a bad outcome now, rather than when it falls due."""
        agent = self.inner
        action, reward = agent._checked(action), agent._checked_reward(reward)
        decision = agent._filed().checked(agent.clock, agent.clock)
        if self._waiting and self._waiting[-1][2] == decision:
            raise ValueError(f"decision {decision} already has its reward")
        agent._confirm(decision, action)
        self._hold(action, reward, decision)

    @compiled
    def reveal(self, changed: bool, best_action: float, means: Floats) -> None:
        self.inner.reveal(changed, best_action, means)

    @inlined
    def decide(self) -> Any:
        return self.inner.decide()

    @inlined
    def hear(self, action: Any, reward: float) -> tuple[int, int]:
        step, length = self.inner.clock, len(self.rewards)
        self.actions[step % length], self.rewards[step % length] = action, reward
        due = step + 1 - length
        if due >= self.first_step:
            self.inner.learn(self.actions[due % length], self.rewards[due % length], due)
        return self.inner.verdicts, self.inner.alarms
