"""Placeholders that come singly among sound rewards, where they could pass for jackpots."""

import math

from agents.compiled import Struct, inlined, jit

FAR_BELOW, FAR_ABOVE = 2.0, 20.0
"""A negative and a positive reward are far if they lie this many widths outside the range."""

ABSURD = 1000.0
"""No jackpot lies further out than this."""

PERSISTENT = 4
"""An arm that gives the value this many times in a row means it."""

TELLING = 7.0
"""A value is one arm's own once the surprise that no other has given it exceeds this, in nats."""

VARIED = 0.8
"""Amounts vary if more than this share of them differ from the one before."""


class Placeholders(Struct):
    """A far value is a placeholder if it is a row of nines. So is one that comes again exactly,
    unless the other rewards take few values too, as clicks do beside a fixed prize.

    It still counts if it belongs to one arm, or if an arm gives nothing else.
    """

    value: float
    """The latest reward that was far."""
    arm: int
    """The arm that gave it."""
    repeats: int
    """How many of that arm's latest rewards in a row were far."""
    sightings: int
    pulls: int
    rewards: int
    """Since another arm or another value was far: the value's further sightings, that arm's
    rewards, and the rewards of all arms."""
    may_be_price: bool
    """Whether it was that arm's first sale."""
    amount: float
    variety: float
    """The latest sound reward other than 0, and the share of those that differ from the last."""

    @inlined
    def spot(self, arm: int, reward: float, lowest: float, highest: float, unpaid: bool) -> bool:
        """Whether to pass over a reward, given the range so far and whether the arm has paid."""
        self.pulls, self.rewards = self.pulls + (arm == self.arm), self.rewards + 1
        if not is_far(reward, lowest, highest):
            if arm == self.arm:
                self.repeats = 0
            if reward != 0:
                self.variety += ((reward != self.amount) - self.variety) / 8
                self.amount = reward
            return False
        again = reward == self.value
        if again and arm == self.arm:
            self.sightings, self.repeats = self.sightings + 1, self.repeats + 1
        else:
            self.value, self.arm, self.repeats = reward, arm, 1
            self.sightings, self.pulls, self.rewards = 0, 1, 1
            self.may_be_price = unpaid and reward > 0 and not again
        surprise = self.sightings * math.log(self.rewards / self.pulls)
        is_meant = self.may_be_price or surprise > TELLING or self.repeats >= PERSISTENT
        return not is_meant and self.resembles(reward, lowest, highest, again)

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
    if -99 < value < 9999 or abs(value) > 1e15:
        return False
    return abs(value) + 1 == 10.0 ** math.floor(math.log10(abs(value) + 2))
