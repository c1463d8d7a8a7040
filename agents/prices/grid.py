"""Prices on a grid, and the adapter that lets any agent for arms play them."""

from typing import Any, Self

import numpy as np
from gymnasium import Space, spaces

from agents import registry
from agents.arms.base import MAX_ARMS, ArmAgent
from agents.compiled import Constant, Floats, Ints, compiled, jit
from agents.live.record import Record
from agents.prices.base import PriceAgent
from agents.protocols import UnsuitableError
from bandit_core import checks, spec
from bandit_core.signatures import keywords


@jit
def nearest(prices: Floats, price: float) -> int:
    """The place of the nearest of some evenly spaced prices."""
    last = len(prices) - 1
    share = (price - prices[0]) / (prices[last] - prices[0])
    return int(min(max(share, 0.0), 1.0) * last + 0.5)


def inner_agent(agent: Any) -> tuple[Any, dict[str, Any]]:
    if not isinstance(agent, str):
        raise TypeError(f"agent must be the name of an agent for arms, not {agent!r}")
    name, written = spec.parse(agent)
    return registry.lookup(name), written


class Grid(PriceAgent, name="grid"):
    """Let any agent for arms choose among evenly spaced prices.

    The agent gets rewards scaled to [0, 1] by the lowest and highest so far. To fix that scale, the
    prices are first played once each, and their rewards are passed on together. A price that is
    not on the grid is credited to the nearest.

    Args:
        agent: Its name, which may carry parameters. Scaled profits are usually far less noisy
            than the clicks that such agents expect, so the default explores little.
        n_prices: The size of the grid, which includes both ends of the range.
        horizon: Passed on if the agent takes it. The harness fills it in.
        **settings: More parameters for the agent, so that `grid(window=500)` works too.
    """

    inner: ArmAgent
    prices: Constant[Floats]
    lowest: float
    highest: float
    rewards: int
    held_arms: Ints
    held_rewards: Floats
    held_steps: Ints
    record: Record

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        agent: str = "sw-ucb(window=1000, exploration=0.005)",
        n_prices: int = 11,
        horizon: int = 10_000,
        **settings: Any,
    ) -> None:
        super().__init__(action_space, seed)
        n_prices = checks.integer("n_prices", n_prices, at_least=2, at_most=MAX_ARMS)
        horizon = checks.integer("horizon", horizon)
        kind, written = inner_agent(agent)
        told = {"horizon": horizon} if "horizon" in kind.parameters() else {}
        try:
            self.inner = kind(spaces.Discrete(n_prices), seed, **told | written | settings)
        except UnsuitableError:
            raise ValueError(f"agent must choose among arms, and {agent} does not") from None
        self.oracle = self.inner.oracle
        self.prices = np.linspace(self.low, self.high, n_prices)
        self.held_arms, self.held_steps = np.zeros(n_prices, np.int64), np.zeros(n_prices, np.int64)
        self.held_rewards = np.zeros(n_prices)
        self.record = Record()

    @classmethod
    def parameters(cls, **settings: Any) -> dict[str, Any]:
        own = keywords(cls)
        kind, written = inner_agent(settings.get("agent", own["agent"]))
        return kind.parameters() | written | own

    @compiled
    def reveal(self, changed: bool, best_action: float, means: Floats) -> None:
        self.inner.reveal(changed, np.nan, means)

    @compiled
    def advance(self) -> None:
        self.inner.clock = self.clock
        self.inner.advance()

    @compiled
    def choose(self) -> float:
        opening = self.rewards < len(self.prices)
        return self.prices[(self.clock - 1) % len(self.prices) if opening else self.inner.choose()]

    @compiled
    def commit(self, price: float) -> None:
        self.inner.commit(nearest(self.prices, price))

    @compiled
    def learn(self, price: float, reward: float, step: int) -> None:
        self.record.add(step, price, reward)
        arm, count = nearest(self.prices, price), self.rewards
        self.lowest = min(self.lowest, reward) if count else reward
        self.highest = max(self.highest, reward) if count else reward
        self.rewards += 1
        if count >= len(self.prices):
            self.pass_on(arm, reward, step)
            return
        self.held_arms[count], self.held_rewards[count], self.held_steps[count] = arm, reward, step
        if self.rewards == len(self.prices):
            for held in range(self.rewards):
                self.pass_on(self.held_arms[held], self.held_rewards[held], self.held_steps[held])

    @compiled
    def pass_on(self, arm: int, reward: float, step: int) -> None:
        spread = self.highest - self.lowest
        self.inner.learn(arm, (reward - self.lowest) / spread if spread else 0.0, step)
        self.verdicts, self.alarms = self.inner.verdicts, self.inner.alarms

    def carry_over(self, old: Self) -> None:
        old.record.require(old.rewards)
        self.advance()  # The inner agent must know how late the rewards are.
        super().carry_over(old)

    def belief(self) -> dict[str, Any]:
        arm = self.inner.belief().get("best_action")
        return {} if arm is None else {"best_action": float(self.prices[arm])}
