"""Placeholders that come singly among sound rewards, where they could pass for jackpots."""

import math

from agents.compiled import Struct, inlined, jit

NOBODY = -1

FAR_BELOW, FAR_ABOVE = 2.0, 20.0
"""A negative and a positive reward are far if they lie this many widths outside the range."""

ABSURD = 1000.0
"""No jackpot lies further out than this."""

PERSISTENT = 4
"""An arm that gives the value this many times in a row means it."""

VARIED = 0.8
"""Amounts vary if more than this share of them differ from the one before."""


class Placeholders(Struct):
    """A far value is a placeholder if it is a row of nines. So is one that comes again exactly,
    unless the other rewards take few values too, as clicks do beside a fixed prize.

    It still counts if it may be one arm's price, or if an arm gives nothing else.
    """

    value: float
    """The latest reward that was far."""
    owner: int
    """The arm that alone has given it, and had paid nothing before."""
    repeater: int
    repeats: int
    """The arm that gave it last, and how many of that arm's latest rewards in a row were far."""
    amount: float
    variety: float
    """The latest sound reward other than 0, and the share of those that differ from the last."""

    def __init__(self) -> None:
        self.owner = self.repeater = NOBODY

    @inlined
    def spot(self, arm: int, reward: float, lowest: float, highest: float, unpaid: bool) -> bool:
        """Whether to pass over a reward, given the range so far and whether the arm has paid."""
        if not is_far(reward, lowest, highest):
            if arm == self.repeater:
                self.repeats = 0
            if reward != 0:
                self.variety += ((reward != self.amount) - self.variety) / 8
                self.amount = reward
            return False
        is_new = reward != self.value
        if is_new or arm != self.owner:
            self.owner = arm if is_new and unpaid and reward > 0 else NOBODY
        self.repeats = self.repeats + 1 if arm == self.repeater else 1
        self.value, self.repeater = reward, arm
        is_meant = arm == self.owner or self.repeats >= PERSISTENT
        return not is_meant and self.resembles(reward, lowest, highest, not is_new)

    @inlined
    def resembles(self, reward: float, lowest: float, highest: float, again: bool) -> bool:
        if not is_far(reward, lowest, highest):
            return False
        odd = self.variety > VARIED or is_beyond(reward, lowest, highest, ABSURD)
        return (again and odd) or is_all_nines(reward)


@jit
def is_far(reward: float, lowest: float, highest: float) -> bool:
    return is_beyond(reward, lowest, highest, FAR_BELOW if reward < 0 else FAR_ABOVE)


@jit
def is_beyond(reward: float, lowest: float, highest: float, widths: float) -> bool:
    return max(lowest - reward, reward - highest) > widths * (highest - lowest) > 0


@jit
def is_all_nines(value: float) -> bool:
    """9999 and longer, or -99 and longer. A shorter one is too often a price."""
    if -99 < value < 9999:
        return False
    return abs(value) + 1 == 10.0 ** math.floor(math.log10(abs(value) + 2))
