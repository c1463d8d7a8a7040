"""What shops do without a model."""

import numpy as np
from gymnasium import Space

from agents.periods import Facts
from agents.shop.base import Floats, ShopAgent
from bandit_core import checks


class HoldPrice(ShopAgent, name="hold-price"):
    """Keeps today's prices, as long as they cover the cost."""

    def begin(self, observation: Facts) -> None:
        self.prices = observation["price"][-1].copy()

    def choose(self, observation: Facts) -> Floats:
        return self.prices


class ConstantMarkup(ShopAgent, name="constant-markup"):
    """Charges cost × (1 + `markup`). With None, each product keeps the markup that it has today."""

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
        markup: float | None = None,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.markup = None if markup is None else checks.number("markup", markup, 0, 1000)

    def begin(self, observation: Facts) -> None:
        today = observation["price"][-1] / np.maximum(observation["cost"][-1], 1e-12)
        self.factor = today if self.markup is None else 1 + self.markup

    def choose(self, observation: Facts) -> Floats:
        return observation["next_cost"] * self.factor
