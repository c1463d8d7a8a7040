"""Outages: spells in which every reward is reported as 0, as when the tracking is down."""

import numpy as np

from agents.compiled import Floats, Struct, inlined
from agents.trackers.arm.beta import log

UNLIKELY, WITNESSED = 14.0, 3.0
"""Zeros in a row are an outage once their surprise, in nats, exceeds the first of these, and
that of the arms other than the one that gave the most exceeds the second."""

MEMORY = 200
"""An arm's chance of paying is measured on about this many of its rewards."""

LONGEST = 5000
"""After this many zeros in a row, they count again."""

PROBE_EVERY = 4


class Outage(Struct):
    """The zeros of an outage do not count. Meanwhile the former leader is played, and the other
    arms in turn now and then, in case it was no outage.

    Those zeros still lower the arms' chances of paying, so a lasting fall is soon believed.
    """

    seen: Floats
    paid: Floats
    """By arm: how many rewards it has had lately, and how many of them were not zero."""
    surprises: Floats
    """By arm: that of its zeros in the present streak."""
    surprise: float
    leader: int
    """The sum of those, and the arm with the most."""
    length: int
    newest: int
    """The zeros in the streak, and the latest step of any reward."""

    def __init__(self, n_arms: int) -> None:
        self.seen, self.paid, self.surprises = np.zeros((3, n_arms))

    @inlined
    def under_way(self) -> bool:
        witnessed = self.surprise - self.surprises[self.leader] > WITNESSED
        return self.surprise > UNLIKELY and witnessed and self.length < LONGEST

    @inlined
    def note(self, arm: int, reward: float, step: int) -> None:
        """Only a step's successor extends a streak, since zeros may be fed apart from the rest."""
        if reward == 0 and step == self.newest + 1:
            surprise = -log(1 - self.paid[arm] / (self.seen[arm] + 1))
            self.surprises[arm] += surprise
            self.surprise, self.length = self.surprise + surprise, self.length + 1
            if self.surprises[arm] > self.surprises[self.leader]:
                self.leader = arm
        elif self.length:
            self.surprises.fill(0.0)
            self.surprise, self.length = 0.0, 0
        self.newest = max(self.newest, step)
        self.seen[arm] += 1 - self.seen[arm] / MEMORY
        self.paid[arm] += (reward != 0) - self.paid[arm] / MEMORY

    @inlined
    def arm_to_play(self, step: int) -> int:
        return self.leader if step % PROBE_EVERY else step // PROBE_EVERY % len(self.seen)
