"""What callers get from an agent that sets a price."""

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import ArrayLike

from agents import overrides
from agents.base import Agent, Truth
from agents.compiled import Floats
from agents.live import state
from agents.prices.algorithm import PriceAlgorithm
from agents.prices.range import PriceRange
from agents.protocols import UnsuitableError
from bandit_core import checks


class PriceAgent(Agent, PriceAlgorithm):
    """An agent for a bounded `Box` of shape (1,)."""

    validator: PriceRange

    def __init__(self, action_space: Space, seed: int | None = None) -> None:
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
        self.low, self.high = action_space.low.item(), action_space.high.item()
        self.validator = PriceRange(action_space, self.learnable())

    @overrides.standard
    def act(
        self, observation: object = None, mask: ArrayLike | None = None, truth: Truth | None = None
    ) -> Floats:
        if mask is not None:
            raise TypeError("a mask is for arms; this agent sets a price")
        ledger = self.ledger
        try:  # `with` would take twice as long.
            ledger.lock.acquire()
            if self.oracle:
                self.reveal(*self.read_truth(truth))
            if ledger.unfiled is not None:
                self.filed()
            action = self.validator.blank.copy()
            action[0] = self.call_decide()
            ledger.unfiled = action.item()
            return action
        finally:
            ledger.lock.release()

    def set_range(self, low: float, high: float) -> None:
        """Choose prices from `low` to `high` from now on, and keep what has been learnt.

        Pending decisions stay open. Parameters that were left to follow the range follow it.
        """
        low = checks.number("the lowest price", low)
        high = checks.number("the highest price", high, above=low)
        with self.ledger.lock:
            dtype = self.validator.blank.dtype.type
            moved = self.rebuilt(spaces.Box(low, high, (1,), dtype))
            if moved.validator.describe() == self.validator.describe():
                return
            state.take_over(moved, self, "clock", "rng.state")
            moved.carry_over(self)
            state.take_over(self, moved)
            self.validator, self.settings = moved.validator, moved.settings
