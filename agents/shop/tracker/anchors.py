"""What a product's prices say by themselves: which were experiments, and what the shop believes."""

import numpy as np

from agents.shop.base import Bools, Floats, Period
from agents.shop.tracker.priors import Priors

BRIEF = 7
"""A change that is turned round within so many periods is an experiment."""
RESTLESS, FIRST_PERIODS = 0.12, 10
"""Anchors stop once a price turns round in this share of periods, and they rest on so many."""
WIDEST = 20
"""A price counts as at most this factor from the first."""


class Anchors:
    """Each product's usual price, and its price, cost and demand while the shop set the price.

    A shop changes a price for a reason, such as the season, so such a change moves the usual price
    at once. Once a price keeps turning round, it is an experiment or an agent's. It then no longer
    shows what the shop believes: the anchors stay, and the usual price follows slowly.
    """

    def __init__(self, n: int, period: int, priors: Priors) -> None:
        self.priors, self.slowest = priors, min(period / priors.anchor_memory, 1)
        self.first = np.ones(n)
        self.seen, self.weight = np.zeros((2, n))
        """The number of periods with data, and of those that the anchors rest on."""
        self.last, self.usual = np.zeros((2, n))
        """The last regular price and the usual one, both `relative`."""
        self.chosen = np.zeros(n)
        """The usual price, but for the moves of an agent that has taken over from the shop."""
        self.heading, self.restlessness = np.zeros((2, n))
        """The sign of the last change, which fades in `BRIEF` periods; how often it turns."""
        self.changes = np.zeros(n)
        """The mean square of recent changes."""
        self.settled = np.ones(n, bool)
        self.price, self.cost_share, self.levels = np.zeros(n), np.zeros(n), np.zeros((2, n))

    def admit(self, period: Period, new: Bools, levels: Floats) -> None:
        self.first[new] = period.price[new]
        self.cost_share[new] = (period.cost / period.price)[new]
        self.levels[:, new] = levels[:, new]

    def relative(self, price: Floats) -> Floats:
        return np.minimum(np.maximum(price / self.first, 1 / WIDEST), WIDEST) - 1

    def rise(self, levels: Floats) -> Floats:
        """Of log demand since the anchor. A boom is damped; a collapse may be the price's fault."""
        return np.maximum(np.minimum(levels - self.levels, np.tanh(levels - self.levels)), -4)

    def notice(self, u: Floats, regular: Bools) -> tuple[Floats, Floats]:
        """Take in a period's prices. Return their changes, and those with the shop's reasons."""
        change = regular * (u - self.last)
        self.last += change
        turned = change * self.heading < -1e-4
        self.heading = np.where(change == 0, self.heading * 0.01 ** (1 / BRIEF), np.sign(change))
        self.restlessness += 0.08 * (turned - self.restlessness)
        if is_trial := is_scattered(change):
            self.restlessness += 2 * RESTLESS * (change != 0) * (1 - self.restlessness)
        calm, stands_out = self.restlessness < RESTLESS, change * change > 10 * self.changes
        self.changes += 0.1 * (change * change - self.changes)
        self.settled &= calm | (self.weight < FIRST_PERIODS)
        # A price that has wavered from the start is still the shop's.
        is_shops = self.settled | (self.weight < 2 * FIRST_PERIODS)
        reasoned = change * (is_shops & ((calm & ~turned) | stands_out)) * (not is_trial)
        self.usual = np.maximum(self.usual + reasoned, 1 / WIDEST - 1)
        self.chosen = np.where(is_shops, self.usual, self.chosen)
        return change, reasoned

    def follow(self, period: Period, used: Bools, levels: Floats) -> None:
        self.seen += used
        self.usual += (self.last - self.usual) / self.priors.usual_price_memory
        weight = np.where(period.promo == 0, 1, 0.01) * (used & self.settled)
        self.weight += weight
        gain = weight * np.maximum(1 / (self.weight + 1e-12), self.slowest)
        self.price += gain * (self.last - self.price)
        self.cost_share += gain * (np.minimum(period.cost / period.price, 1) - self.cost_share)
        self.levels += gain * (levels - self.levels)

    def implied(self) -> Floats:
        """The elasticity under which the shop's price is the best: one over its margin."""
        return 1 / np.maximum(1 - self.cost_share, 1 / self.priors.largest_implied)


def is_scattered(change: Floats) -> bool:
    """Whether many prices go up and many down at once, as in an experiment and in no season."""
    fewer = min(np.count_nonzero(change > 0.025), np.count_nonzero(change < -0.025))
    return bool(fewer >= max(2, 0.1 * len(change)))
