"""Arms whose orders differ far in size, as when they are prices.

The priors take arms to be alike in conversions and alike in orders. An arm at ten times the price
is neither, but may well earn alike. So its visits and its revenue are both divided by its price,
which leaves the revenue per visit as it was.
"""

import numpy as np

from agents.traffic.base import Floats, Period
from agents.traffic.tracker.comparison import TINY

FAR = np.log(1.5)
SURE = 3.0
"""The prices are set anew when one is off by that much, and by so many standard errors more."""
ORDER_NOISE, GUESS_WEIGHT = 1.5, 0.3
"""A first guess at the variance of the logarithm of an order, and how many periods it is worth."""
PATIENCE = 20.0
"""An arm without an order may be the dearest. It keeps an even share until the best converting arm
would have had so many orders from its visits, and then a share that falls as they grow."""


class Prices:
    """Arrays are by arm. An arm's price is the geometric mean of its orders, relative to others."""

    def __init__(self, n_arms: int) -> None:
        self.relative = np.ones(n_arms)
        self.differ = False
        self.visits, self.orders, self.periods = np.zeros((3, n_arms))
        self.logs, self.squares = np.zeros((2, n_arms))
        """The sums, over orders, of the logarithm of the period's mean order, and of its square."""

    def change_with(self, period: Period) -> bool:
        """Count a period, and tell whether the prices have been set anew."""
        if period.conversions is None or period.revenue is None:
            return False
        orders, revenue = period.conversions.sum(axis=0), period.revenue.sum(axis=0)
        orders = orders * (revenue > 0)
        logs = np.log((revenue + TINY) / (orders + TINY))
        self.visits += period.visits.sum(axis=0) * orders.any()
        self.orders, self.periods = self.orders + orders, self.periods + (orders > 0)
        self.logs, self.squares = self.logs + orders * logs, self.squares + orders * logs**2
        known = self.orders > 0
        if known.sum() < 2:
            return False
        counts, means = self.orders[known], self.logs[known] / self.orders[known]
        scatter = max((self.squares[known] - counts * means**2).sum(), 0)
        noise = (scatter + GUESS_WEIGHT * ORDER_NOISE) / (
            (self.periods[known] - 1).sum() + GUESS_WEIGHT
        )
        errors, surest = means - np.log(self.relative[known]), counts.argmax()
        chance = SURE * np.sqrt(noise * (1 / counts + 1 / counts[surest]))
        if (abs(errors - errors[surest]) <= FAR + chance).all():
            return False
        prices = np.full(len(known), np.exp(means.max()))
        prices[known] = np.exp(means)
        self.relative = prices / np.average(prices, weights=prices * self.orders)
        self.differ = True
        return True

    def level(self, period: Period) -> Period:
        """The period as it would be if all arms had one price."""
        if not self.differ or period.revenue is None:
            return period
        return period._replace(
            visits=period.visits / self.relative, revenue=period.revenue / self.relative
        )

    def least_shares(self) -> Floats:
        """In even shares. They are 0 but for arms that have had visits and no order."""
        missed = self.visits * (self.orders / (self.visits + TINY)).max()
        return PATIENCE / np.maximum(missed, PATIENCE) * (self.orders == 0) * (missed > 0)
