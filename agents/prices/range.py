"""The validator for prices."""

import math
from typing import Any, cast

import numpy as np
from gymnasium import Space, spaces

from agents.compiled import Floats
from agents.live.decision import Action, Decision
from agents.live.validation import as_scalar
from bandit_core import checks

SLIP = 0.5
"""A charged price this many widths outside the range is taken for a slip, of the unit perhaps."""


class PriceRange:
    """Any finite price may have been played. The algorithm learns from those that it can take."""

    def __init__(self, space: spaces.Box, learnable: tuple[float, float]) -> None:
        self.space: Space = space
        self.low, self.high = space.low.item(), space.high.item()
        self.learnable = learnable
        self.blank: Floats = np.zeros(1, cast(Any, space.dtype))

    def describe(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high, "dtype": self.blank.dtype.name}

    def restore(self, described: dict[str, Any]) -> None:
        pass

    def checked(self, action: Any) -> float:
        price = action.item() if type(action) is np.ndarray and action.size == 1 else action
        if type(price) is float and self.low <= price <= self.high:
            return price
        if isinstance(price, list | tuple) and len(price) == 1:
            price = price[0]
        price = checks.number("price", as_scalar(price))
        # The bound 29.99 is a little less than that in float32.
        inside = min(max(price, self.low), self.high)
        return (
            inside if abs(price - inside) <= np.finfo(self.blank.dtype).eps * abs(inside) else price
        )

    def confirm(self, action: Action, decision: Decision | None) -> None:
        reach = SLIP * (self.high - self.low)
        near = self.low - reach < action < self.high + reach
        if not near and (decision is None or abs(action - decision.action) >= reach):
            raise ValueError(
                f"the price {action:g} is far outside the range of {self.low:g} to {self.high:g}"
            )

    def may_be_rounded(self, action: Action, chosen: Action) -> bool:
        """It has few digits, which the price of another decision would not have."""
        shortened = round(action, 4), float(f"{action:.4g}"), chosen
        return any(
            math.isclose(action, price, rel_tol=1e-12) or action == float(np.float32(price))
            for price in shortened
            if abs(price) < 1e38
        )

    def teaches(self, action: Action) -> bool:
        return self.learnable[0] <= action <= self.learnable[1]

    def label(self, action: Action) -> str:
        return f"the price {action:g}"
