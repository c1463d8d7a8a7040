"""Random play, the yardstick that every learner must beat."""

from typing import Any, Self

from gymnasium import Space, spaces
from numpy.typing import NDArray

from agents.arms.base import ArmAgent
from agents.base import Agent
from agents.compiled import Floats, Scratch, compiled
from agents.periods import Facts, PeriodAgent
from agents.prices.base import PriceAgent


class RandomAgent(Agent, name="random"):
    """Play uniformly at random, on arms, on prices or over whole periods."""

    def __new__(
        cls,
        action_space: Any = None,
        seed: Any = None,
        *,
        observation_space: Any = None,
        **settings: Any,
    ) -> Any:
        if isinstance(action_space, spaces.Box) and isinstance(observation_space, spaces.Dict):
            return RandomPeriod(action_space, seed, observation_space=observation_space, **settings)
        kind = cls
        if cls is RandomAgent:
            kind = RandomArm if isinstance(action_space, spaces.Discrete) else RandomPrice
        return super().__new__(kind, action_space, seed, **settings)

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        super().__init__(action_space, seed)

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


class RandomPeriod(PeriodAgent):
    def act(self, observation: Facts | None = None) -> NDArray:
        space = self.action_space
        return self.rng.uniform(space.low, space.high).astype(space.dtype)
