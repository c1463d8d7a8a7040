"""How many of each arm's rewards are still on their way."""

import numpy as np

from agents.compiled import Floats, Ints, Struct, inlined


class Pending(Struct):
    """A reward is given up for lost once it trails those that came by twice the usual delay."""

    counts: Floats
    latest: Ints
    """By arm: the step of its latest pull."""
    newest: int
    """The latest step whose reward has come."""
    delay: float
    """A running mean of how late rewards come."""

    def __init__(self, n_arms: int) -> None:
        self.counts = np.zeros(n_arms)
        self.latest = np.zeros(n_arms, dtype=np.int64)

    @inlined
    def count(self, arm: int) -> float:
        return min(self.counts[arm], max(self.latest[arm] - self.newest + 2 * self.delay, 0.0))

    @inlined
    def open(self, arm: int, step: int) -> None:
        self.counts[arm], self.latest[arm] = self.count(arm) + 1, step

    @inlined
    def close(self, arm: int, step: int, now: int) -> None:
        self.counts[arm] = max(self.counts[arm] - 1, 0.0)
        self.newest = max(self.newest, step)
        self.delay += (now - step - self.delay) / 64 if self.delay > 1e-9 else (now - step) / 64
