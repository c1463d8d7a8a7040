"""The base of agents that set a price."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from agents.base import Agent, UnsuitableError, as_scalar
from agents.compiled import Floats, compiled
from bandit_core import checks


class PriceAgent(Agent):
    """An agent for a bounded `Box` of shape (1,). `choose` returns a float in [low, high]."""

    action_type = float

    low: float
    high: float

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        if not (
            isinstance(action_space, spaces.Box)
            and action_space.shape == (1,)
            and np.dtype(action_space.dtype).kind == "f"
            and -1e100 < action_space.low.item() < action_space.high.item() < 1e100
        ):
            raise UnsuitableError(
                f"{type(self).__name__} sets a price, so it needs a bounded Box action space of "
                f"floats with shape (1,), not {action_space}"
            )
        super().__init__(action_space, seed)
        self.low, self.high = self._range = action_space.low.item(), action_space.high.item()
        self._blank = np.zeros(1, action_space.dtype)

    def act(
        self, observation: Any = None, mask: Any = None, truth: Mapping[str, Any] | None = None
    ) -> Floats:
        if mask is not None:
            raise TypeError("a mask is for arms; this agent sets a price")
        if self.oracle:
            self._read(truth)
        if self._unfiled is not None:
            self._filed()
        action = self._blank.copy()
        action[0] = self._decide()
        self._unfiled = action.item()
        return action

    @compiled
    def clip(self, price: float) -> float:
        return min(max(price, self.low), self.high)

    @compiled
    def random_price(self) -> float:
        return self.clip(self.low + self.rng.uniform() * (self.high - self.low))

    def _checked(self, action: Any) -> float:
        low, high = self._range
        price = action.item() if type(action) is np.ndarray and action.size == 1 else action
        if type(price) is float and low <= price <= high:
            return price
        if isinstance(price, list | tuple) and len(price) == 1:
            price = price[0]
        return checks.number("price", as_scalar(price), at_least=low, at_most=high)

    def _match(self, action: Any) -> int:
        """The latest decision if it has this price, or else the oldest open one that has. Failing
        both, the latest, whose price the caller has changed (by rounding it, say)."""
        ledger, decision = self._filed(), self.clock
        if ledger.actions.get(decision) != action:
            decision = ledger.oldest_with(action, default=decision)
        ledger.close(decision)
        return decision
