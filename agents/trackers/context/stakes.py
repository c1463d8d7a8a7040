"""Rewards that are a price or 0, where the arms' prices may differ a hundredfold."""

import math

import numpy as np

from agents.compiled import Bools, Floats, Struct, compiled, inlined

FAR = math.log(2)
SURE = 3.0
"""Prices differ if they are that far apart, and so many standard errors more."""
SALES_MEMORY = 8.0
PULLS_KEPT = 0.999
FALSE_START, TESTED_SALES = 6.0, 60
"""The early zeros were an outage if their surprise exceeds this, in nats, within so many sales."""
FLUKE = 100.0
FIRST_SALES = 30
PATIENCE = 20.0
"""After so many sales in all, an arm without one may be the dearest. It is played as if it kept
an even share until it had missed so many sales, and then a share that falls as they grow."""
CLICK_PATIENCE = 2.0
"""The same where rewards look like clicks: sometimes 1, and often 0."""


class Stakes(Struct):
    """A sale is a reward above 0. The zeros before the first are kept apart."""

    differ: bool
    total: float
    zeros: int
    """How many sales there have been, and how many zeros."""
    early_zeros: Floats
    pulls: Floats
    sales: Floats
    """By arm. Once it has sold, the older ones are discounted."""
    logs: Floats
    means: Floats
    squares: Floats
    """By arm: the recent means of a sale's logarithm, of a sale and of its square."""
    scatter: float
    pairs: float
    """The sum of the squared errors of those logarithms, with a first guess, and their number."""

    def __init__(self, n_arms: int) -> None:
        self.pulls, self.sales, self.logs, self.means, self.squares = np.zeros((5, n_arms))
        self.early_zeros, self.scatter, self.pairs = np.zeros(n_arms), 0.3, 0.3

    @compiled
    def forget(self) -> None:
        self.differ, self.total, self.zeros, self.scatter, self.pairs = False, 0.0, 0, 0.3, 0.3
        for arm in range(len(self.pulls)):
            self.early_zeros[arm] = self.pulls[arm] = self.sales[arm] = 0.0

    @inlined
    def explains(self, arm: int, reward: float) -> bool:
        """Whether a reward may be this arm's price, however far it lies from the others'."""
        if not self.sales[arm]:
            return 0 < reward < 1e100 and self.zeros > 0
        return self.differ and 0 <= reward <= 4 * self.means[arm]

    @inlined
    def stands_alone(self, arm: int) -> bool:
        """Whether the arm has one sale, which nothing has contradicted."""
        return self.zeros > 0 and 0 < self.sales[arm] <= 1

    @inlined
    def refutes(self, arm: int, reward: float) -> bool:
        """Whether a second sale shows that the first was wild, and not the arm's price."""
        return self.differ and self.stands_alone(arm) and 0 < FLUKE * reward < self.means[arm]

    @inlined
    def started_late(self, arm: int) -> bool:
        """Whether this arm's sales are too many to have all missed its early zeros by chance."""
        surprise = self.sales[arm] * math.log1p(self.early_zeros[arm] / max(self.pulls[arm], 1.0))
        return self.total <= TESTED_SALES and surprise > FALSE_START

    @compiled
    def change_with(self, arm: int, reward: float) -> bool:
        """Count a reward, and tell whether the prices have just begun or ceased to differ."""
        if reward <= 0 and not self.total:
            self.early_zeros[arm] += reward == 0
            self.zeros |= reward == 0
            return False
        kept, sold = PULLS_KEPT if self.sales[arm] else 1.0, reward > 0
        self.pulls[arm], self.sales[arm] = kept * self.pulls[arm] + 1, kept * self.sales[arm] + sold
        self.total, self.zeros = self.total + sold, self.zeros + (reward == 0)
        if not sold:
            return False
        share, error = 1 / min(self.sales[arm], SALES_MEMORY), math.log(reward) - self.logs[arm]
        if share < 1:
            self.scatter, self.pairs = self.scatter + error * error, self.pairs + 1
        self.logs[arm] += share * error
        self.means[arm] += share * (reward - self.means[arm])
        self.squares[arm] += share * (min(reward, 1e100) ** 2 - self.squares[arm])
        before = self.differ
        self.differ = self.zeros > 0 and self.spread(0.0 if before else SURE) > FAR / (1 + before)
        return self.differ != before

    @inlined
    def spread(self, errors: float) -> float:
        """From the lowest price's logarithm to the highest, with so many standard errors off each.

        It is 0 unless some arm mostly pays nothing.
        """
        lowest, highest, sparse = math.inf, -math.inf, False
        for arm in range(len(self.pulls)):
            sales = self.sales[arm]
            if sales:
                doubt = errors * math.sqrt(self.scatter / self.pairs / min(sales, SALES_MEMORY))
                lowest = min(lowest, self.logs[arm] + doubt)
                highest = max(highest, self.logs[arm] - doubt)
                sparse |= self.differ or 2 * sales < self.pulls[arm]
        return highest - lowest if sparse else 0.0

    @inlined
    def variance(self, arm: int) -> float:
        """Of the arm's reward. One without a sale is taken to have the highest price."""
        rate = (self.sales[arm] + 1) / (self.pulls[arm] + 2)
        if not self.sales[arm]:
            return rate * self.squares.max()
        return rate * (self.squares[arm] - rate * self.means[arm] ** 2)

    @inlined
    def usual_reward(self) -> float:
        """The mean, over the arms that have sold, of what a pull pays."""
        total = count = 0.0
        for arm in range(len(self.pulls)):
            if self.sales[arm]:
                total, count = (
                    total + self.means[arm] * self.sales[arm] / self.pulls[arm],
                    count + 1,
                )
        return total / count

    @inlined
    def owed(self) -> float:
        """How many pulls an arm without a sale should have had by now."""
        if self.total < FIRST_SALES or not self.zeros:
            return 0.0
        rate = self.total / (self.total + self.zeros)
        patience = CLICK_PATIENCE if rate < 0.8 and self.means.max() == 1 else PATIENCE
        return math.sqrt(2 * patience * self.total / len(self.pulls)) / rate

    @inlined
    def is_owed(self, arm: int) -> bool:
        return not self.sales[arm] and self.pulls[arm] < self.owed()

    @compiled
    def neglected(self, available: Bools, awaited: Floats) -> int:
        """An arm that has paid only zeros and is owed a pull, or else -1."""
        owed = self.owed()
        for arm in range(len(available) if owed else 0):
            if available[arm] and not self.sales[arm] and self.pulls[arm] + awaited[arm] < owed:
                return arm
        return -1
