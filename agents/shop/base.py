"""What the agents of a shop share: reading its books, a period at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from agents.periods import Facts, PeriodAgent

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
YEAR = 365.25


class Period(NamedTuple):
    """What happened in one period, by product."""

    day: int
    """Counted from 1970."""
    price: Floats
    units: Floats
    cost: Floats
    promo: Floats
    in_stock: Bools
    """Where this is false, the units say nothing about demand."""
    covariates: Floats
    """Covariates by products. There may be none."""
    truncated: Bools | None = None
    """Where a period without a sale would have left no record."""


class ShopAgent(PeriodAgent):
    """A subclass writes `choose`, and perhaps `begin` and `learn`."""

    observes = (
        *("day", "price", "units", "cost", "promo", "in_stock"),
        *("category", "next_cost", "next_promo", "low", "high"),
    )
    job = "prices a catalogue"

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.n = self.action_space.shape[0]
        self.last_day: int | None = None

    def act(self, observation: Facts) -> Floats:
        for period in self.unread(observation):
            self.learn(period)
        return np.clip(self.choose(observation), observation["low"], observation["high"])

    def unread(self, observation: Facts) -> Iterator[Period]:
        """The periods of the observation that are new: at first, its whole history."""
        days = observation["day"]
        if self.last_day is None:
            self.begin(observation)
        first = 0 if self.last_day is None else np.searchsorted(days, self.last_day, "right")
        for row in range(first, len(days) - 1):
            self.last_day = int(days[row])
            yield Period(
                self.last_day,
                observation["price"][row],
                observation["units"][row],
                observation["cost"][row],
                observation["promo"][row],
                observation["in_stock"][row] > 0,
                observation["covariates"][row] if "covariates" in observation else self.nothing,
                observation["truncated"][row] if "truncated" in observation else None,
            )

    @property
    def nothing(self) -> Floats:
        return np.empty((0, self.n))

    def begin(self, observation: Facts) -> None:
        """Prepare for the shop that the first observation shows."""

    def learn(self, period: Period) -> None:
        """Take in one period."""

    def choose(self, observation: Facts) -> Floats:
        """The coming period's prices, which `act` moves within the allowed ones."""
        raise NotImplementedError


def days_in_period(observation: Facts) -> int:
    return int(observation["day"][-1] - observation["day"][-2])


def time_of_year(day: int) -> tuple[float, float]:
    angle = 2 * np.pi * day / YEAR
    return np.cos(angle), np.sin(angle)


def weekday_pattern(observation: Facts) -> Floats:
    """The shop's units on each weekday, over their mean."""
    if days_in_period(observation) > 1:
        return np.ones(7)
    weekday, units = observation["day"][:-1] % 7, observation["units"].sum(axis=1) + 1
    return (np.bincount(weekday, units / units.mean(), 7) + 1) / (np.bincount(weekday, None, 7) + 1)
