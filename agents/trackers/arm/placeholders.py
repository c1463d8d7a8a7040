"""Placeholders that come singly among sound rewards, where they could pass for jackpots."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled, inlined, jit

FAR_BELOW, FAR_ABOVE = 2.0, 20.0
"""A negative and a positive reward are far if they lie this many widths outside the range."""

ABSURD, HUGE = 1e4, 1e6
"""No prize or penalty is both so many widths out and so large."""

PERSISTENT = 4
"""An arm that gives the value this many times in a row means it."""

TELLING = 7.0
"""The arms differ in how often they give it once the evidence exceeds this, in nats, plus one for
each arm that has given it."""


class Placeholders(Struct):
    """A far value is a placeholder if it is a row of nines, or is absurd and comes again.

    It counts all the same if it tells the arms apart: if it may be one arm's price, if an arm
    gives nothing else, or if some arms give it more often than others.
    """

    value: float
    """The latest reward that looked like one."""
    arm: int
    repeats: int
    """The arm that gave it last, and how many times in a row."""
    may_be_price: bool
    """Whether it may have been that arm's first sale, and no other arm has given it."""
    sightings: Floats
    pulls: Floats
    """By arm, since the value first came: how often the arm gave it, and all its rewards."""

    def __init__(self, n_arms: int) -> None:
        self.sightings, self.pulls = np.zeros((2, n_arms))

    @inlined
    def spot(self, arm: int, reward: float, lowest: float, highest: float, is_first: bool) -> bool:
        """Whether a reward is one, given the sound range and whether it may be a first sale."""
        self.pulls[arm] += 1
        beyond, width = max(lowest - reward, reward - highest), highest - lowest
        is_far = beyond > (FAR_BELOW if reward < 0 else FAR_ABOVE) * width > 0
        is_absurd = beyond > ABSURD * width and abs(reward) >= HUGE
        if is_far and (is_absurd or (is_all_nines(reward) and not is_in_cents(reward, highest))):
            return self.judge(arm, reward, is_first)
        if arm == self.arm:
            self.repeats = 0
        return False

    @compiled
    def judge(self, arm: int, reward: float, is_first: bool) -> bool:
        again = reward == self.value
        if again:
            self.sightings[arm] += 1
        else:
            self.sightings.fill(0.0)
            self.pulls.fill(0.0)
        if not again or arm != self.arm:
            self.repeats, self.may_be_price = 0, is_first and reward > 0 and not again
        self.value, self.arm, self.repeats = reward, arm, self.repeats + 1
        is_meant = self.may_be_price or self.repeats >= PERSISTENT or self.evidence() > TELLING
        return (again or is_all_nines(reward)) and not is_meant

    @inlined
    def evidence(self) -> float:
        """The log-likelihood ratio of a Poisson rate for each arm against one for all."""
        sightings = pulls = evidence = 0.0
        for arm in range(len(self.pulls)):
            own = self.sightings[arm]
            sightings, pulls = sightings + own, pulls + self.pulls[arm]
            if own > 0:
                evidence += own * math.log(own / self.pulls[arm]) - 1
        return evidence - sightings * math.log(sightings / pulls) if sightings else 0.0


@jit
def is_in_cents(value: float, other: float) -> bool:
    """Beside a price such as 199, a row of nines is one too."""
    return value > 0 and other > 100 and other % 100 == 99


@jit
def is_all_nines(value: float) -> bool:
    """9999 and longer, or -999 and longer. A shorter one is too often a price or a refund."""
    if -999 < value < 9999 or abs(value) > 1e15:
        return False
    return abs(value) + 1 == 10.0 ** math.floor(math.log10(abs(value) + 2))
