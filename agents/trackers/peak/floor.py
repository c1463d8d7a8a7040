"""The lowest price worth asking. Below the cost, losses may dwarf the profit."""

import math

from agents.compiled import Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.sample import Sample
from agents.trackers.peak.window import Window

DWARF = 2.0
"""A loss is heavy if it lies this many times deeper than any parabola through the profits goes."""
PRESSURE = 30
"""The floor is lowered after this many more rewards with the peak on it than off it."""
RETREATS = 3
"""So many times it is lowered half way to the heavy loss, and the next time all the way."""


class Floor(Struct):
    """No smooth curve fits both such losses and the peak, so the window leaves them out."""

    price: float
    loss_price: float
    """The highest price that is known to make a loss, if the floor has been raised."""
    pressure: int
    retreats: int
    """How many more times it can be lowered."""
    cheapest: float
    limit: float
    """The lowest price that has been tried, and the lowest that may be tried next."""

    def __init__(self, low: float) -> None:
        self.price, self.cheapest, self.limit = low, math.inf, low

    @compiled
    def reset(self, low: float) -> None:
        self.price, self.cheapest, self.limit, self.retreats = low, math.inf, low, 0

    @compiled
    def descend(self, price: float, reward: float, low: float) -> bool:
        """Note a price that was tried, and tell whether it is the lowest yet.

        With elastic demand, one step far below the cost can lose the profit of thousands. So in a
        range that reaches below half of the lowest price so far, the next goes no lower than that
        half, and hardly lower at all after a loss. A price that found no buyer sets no limit.
        """
        if price >= self.cheapest:
            return False
        self.cheapest, self.limit = price, low
        if reward != 0 and 0 <= low < price / 2:
            self.limit = price * (0.5 if reward > 0 else 0.9)
        return True

    @compiled
    def rises(self, sample: Sample, window: Window) -> bool:
        """If the sample's lowest prices lose heavily, rise towards the first that does not.

        Losses and profits are those of a step, so a sparse sale counts for its share.
        """
        never_inline()
        points, rewards, worst, best = sample.points, sample.rewards, 0, 0
        for i in range(sample.size):
            worst = i if rewards[i] < rewards[worst] else worst
            best = i if rewards[i] > rewards[best] else best
        if not rewards[worst] < 0 < rewards[best]:
            return False
        line, safe, lost = min(sample.lowest_from(points[best]), 0.0), math.inf, -math.inf
        for i in range(sample.size):
            safe = min(safe, points[i]) if rewards[i] >= line and rewards[i] != 0 else safe
        above, last = 0, sample.span(True)[1]
        for i in range(sample.size):
            above += points[i] >= safe
            lost = max(lost, points[i]) if points[i] < safe and rewards[i] != 0 else lost
        if above < 3 or not points[worst] < safe < last:
            return False
        sale_share = sample.sale_share(safe, last)
        profit, loss = rewards[best] * sale_share, -rewards[worst] * sample.sale_share(-2.0, lost)
        depth = profit - min(sample.lowest_from(safe), 0.0)
        reach = (last + safe - 2 * points[worst]) / (last - safe)
        if profit + loss < DWARF * depth * reach**2:
            return False
        self.loss_price = max(window.price(lost), self.price)
        self.price = max(window.price(lost + sale_share * (safe - lost) / 2), self.price)
        self.pressure, self.retreats = 0, RETREATS + 1
        return True

    @compiled
    def falls(self, pressed: bool, low: float) -> bool:
        """Count a reward, and give way if the peak has long `pressed` on a raised floor."""
        self.pressure = max(self.pressure + (1 if pressed and self.retreats else -1), 0)
        if self.pressure < PRESSURE:
            return False
        self.pressure, self.retreats = 0, self.retreats - 1
        self.cheapest = math.inf
        self.descend(self.price, 1.0, low)
        self.price = (self.price + self.loss_price) / 2 if self.retreats else low
        return True
