"""What an agent accepts as an action and as a reward."""

from typing import Any, Protocol

import numpy as np
from gymnasium import Space

from agents.live.decision import Action, Decision
from bandit_core import checks

NUMBERS = frozenset({float, int, bool, np.float64, np.int64, np.bool_})
"""Rewards of these types need only a check of their range."""


class Validator(Protocol):
    """The rules of one action space: a roster of arms, or a range of prices."""

    space: Space

    def checked(self, action: object) -> Action:
        """The action as the compiled methods take it, or an error."""

    def confirm(self, action: Action, decision: Decision | None) -> None:
        """Refuse an action that cannot have been played for this decision, or for none."""

    def may_be_rounded(self, action: Action, chosen: Action) -> bool:
        """Whether the action could be the chosen one, as its user rounded it."""

    def teaches(self, action: Action) -> bool:
        """Whether the algorithm can learn from this action."""

    def label(self, action: Action) -> str:
        """The action as a message should call it."""

    def describe(self) -> dict[str, Any]:
        """The action space as plain values, for a saved file."""

    def restore(self, described: dict[str, Any]) -> None:
        """Take up what `describe` said beyond the action space itself."""


def checked_reward(reward: Any, bounds: tuple[float, float]) -> float:
    low, high = bounds
    if type(reward) in NUMBERS and low <= reward <= high:
        return float(reward)
    return checks.number("reward", as_scalar(reward), low, high)


def as_scalar(value: object) -> object:
    """Unwrap a NumPy scalar or an array of one element; count True and False as 1 and 0."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return int(value) if isinstance(value, bool) else value
