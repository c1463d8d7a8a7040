"""The two plans of an ordinary A/B test."""

import numpy as np
from gymnasium import Space

from agents.checks import integer
from agents.traffic.base import Bools, Floats, Period, SplitAgent, shares


class Test:
    """The totals of the test under way. An arm that has not been seen before starts a new one."""

    def __init__(self, shape: tuple[int, ...], days: int) -> None:
        self.days = self.days_left = days
        self.visits, self.outcomes = np.zeros((2, *shape))
        self.known = np.zeros(shape[1], bool)

    def learn(self, period: Period) -> None:
        shown = period.visits.any(axis=0)
        if (shown & ~self.known).any():
            self.known |= shown
            self.days_left, self.visits[:], self.outcomes[:] = self.days, 0, 0
        if self.days_left:
            self.days_left -= 1
            self.visits += period.visits
            self.outcomes += period.outcome


class EvenSplit(SplitAgent[Test], name="even-split"):
    """Give every arm on offer the same share of the traffic."""

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.model = Test(self.shape, 0)

    def weights(self, model: Test, offered: Bools) -> Floats:
        return shares(offered)


class TestThenCommit(SplitAgent[Test], name="test-then-commit"):
    """Split evenly for some `days`, then give all to the winner; test again when an arm arrives."""

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
        days: int = 14,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.model = Test(self.shape, integer("days", days))

    def weights(self, model: Test, offered: Bools) -> Floats:
        if model.days_left or (offered & ~model.known).any():
            return shares(offered)
        rates = np.where(offered, model.outcomes / model.visits.clip(1), -1)
        return shares(rates == rates.max(axis=1, keepdims=True))
