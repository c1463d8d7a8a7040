"""The decisions that still wait for their rewards."""

import itertools
from typing import Any, NamedTuple

from bandit_core import checks

MAX_DELAY = 1_000_000
"""A decision waits for its reward until this many later ones have been made."""

MATCH_DEPTH = 1000
"""A reward without a decision's number is matched by price among this many open decisions."""


class Decision(NamedTuple):
    number: int
    action: Any
    """An arm's number, or a price as a float."""
    probability: float | None = None
    """The chance that this arm had of being chosen, if it was asked for."""


class Ledger:
    """Open decisions by number, oldest first. `clock` is always the latest decision's number."""

    def __init__(self) -> None:
        self.actions: dict[int, Any] = {}
        self.probabilities: dict[int, float] = {}

    def open(self, number: int, action: Any) -> None:
        self.actions[number] = action
        # Sweeping only when a quarter more have piled up keeps the cost per decision constant.
        if len(self.actions) > MAX_DELAY + MAX_DELAY // 4:
            self.sweep(number)

    def close(self, number: int) -> None:
        self.actions.pop(number, None)
        self.probabilities.pop(number, None)

    def sweep(self, clock: int) -> None:
        for number in list(itertools.takewhile(lambda n: clock - n >= MAX_DELAY, self.actions)):
            self.close(number)

    def decisions(self, clock: int) -> list[Decision]:
        self.sweep(clock)
        return [Decision(n, a, self.probabilities.get(n)) for n, a in self.actions.items()]

    def checked(self, number: Any, clock: int) -> int:
        """The number of a decision that is open, or an error that says why it is not."""
        if type(number) is not int or number < 1:
            number = checks.integer("decision", number)
        if number > clock:
            raise ValueError(f"decision {number} has not been made; the latest is {clock}")
        if clock - number >= MAX_DELAY:
            raise ValueError(f"decision {number} expired after {MAX_DELAY:,} later decisions")
        if number not in self.actions:
            raise ValueError(f"decision {number} already has its reward")
        return number

    def oldest_with(self, action: Any, default: int) -> int:
        recent = itertools.islice(reversed(self.actions.items()), MATCH_DEPTH)
        return min((number for number, chosen in recent if chosen == action), default=default)
