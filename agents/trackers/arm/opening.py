"""An outage from the first step on, as when the tracking starts late. It shows only once over."""

import numpy as np

from agents.compiled import Floats, Struct, inlined
from agents.trackers.arm.beta import log

FALSE_START, FIRST_SALES = 6.0, 60
"""The opening zeros were an outage if their surprise exceeds the first of these, in nats, within
the second's number of sales."""


class Opening(Struct):
    """If an arm's chance of paying has always been the same, each of its sales was as likely to
    fall on any of its pulls. So it is a surprise if they all fall after the opening zeros.
    """

    zeros: Floats
    pulls: Floats
    sales: Floats
    """By arm: its rewards before the first sale of any arm, those since, and the sales in them."""
    sales_left: int
    """How many more sales are tested."""
    first_sale: int
    """Its number among the rewards."""

    def __init__(self, n_arms: int) -> None:
        self.zeros, self.pulls, self.sales = np.zeros((3, n_arms))
        self.sales_left, self.first_sale = FIRST_SALES, -1

    @inlined
    def fresh_start(self, arm: int, reward: float, is_late: bool, number: int) -> int:
        """The number of the reward from which to learn afresh, or -1."""
        if self.sales_left == 0 or is_late:  # Zeros may be fed apart from the rest.
            self.sales_left = 0
            return -1
        if self.first_sale < 0:
            if reward == 0:
                self.zeros[arm] += 1
            else:
                self.first_sale = number
            return -1
        self.pulls[arm] += 1
        if reward == 0:
            return -1
        self.sales[arm] += 1
        self.sales_left -= 1
        if self.sales[arm] * log(1 + self.zeros[arm] / self.pulls[arm]) < FALSE_START:
            return -1
        self.sales_left = 0
        return self.first_sale
