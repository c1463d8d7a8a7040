"""Random play, the yardstick that every learner must beat."""

from typing import Any, Self

from gymnasium import spaces

from agents.arms.base import ArmAgent
from agents.base import Agent
from agents.compiled import Floats, Scratch, compiled
from agents.prices.base import PriceAgent


class RandomAgent(Agent, name="random"):
    """Play uniformly at random, on arms or on prices."""

    def __new__(cls, action_space: Any = None, seed: Any = None, **settings: Any) -> Any:
        kind = cls
        if cls is RandomAgent:
            kind = RandomArm if isinstance(action_space, spaces.Discrete) else RandomPrice
        return super().__new__(kind, action_space, seed, **settings)

    @compiled
    def learn(self, action: float, reward: float, step: int) -> None:
        pass


class RandomArm(RandomAgent, ArmAgent):
    scores: Scratch[Floats]

    @compiled
    def choose(self) -> int:
        while True:
            arm = int(self.rng.uniform() * self.n_arms)
            if self.available[arm]:
                return arm


class RandomPrice(RandomAgent, PriceAgent):
    @compiled
    def choose(self) -> float:
        return self.random_price()

    def carry_over(self, old: Self) -> None:
        """It has learnt nothing."""
