"""The first rewards, kept whole, and what can be said of them without a model."""

import math

import numpy as np

from agents.compiled import Floats, Scratch, Struct, compiled
from agents.compiled.hints import never_inline

ROOM = 160
CELL = 1 / 16
"""Ties are counted together if their points are this close."""
NARROW = 0.6
"""Sales whose points span less than this may mean that the other prices find no buyers."""
CROWD = 8
"""Until the range is explored, no more rewards than this are kept from one price."""
ABSURD = 300.0
"""In median absolute deviations. A reward this far out is left out."""
FARTHEST = 1e30
"""No reward counts as more units than this, so that no variance overflows."""


class Sample(Struct):
    """A tie is a zero, or a reward that repeats the last: no sale, or else a placeholder."""

    size: int
    points: Floats
    rewards: Floats
    counts: Floats
    ties: Floats
    """By entry; the last is 1 for an entry of ties, and otherwise 0."""
    previous: float
    tied: bool
    """The previous reward, and whether it was a tie."""
    runs: int
    """How many separate runs of ties there have been. An outage is one; sparse sales make many."""
    origin: float
    unit: float
    """The filter sees (reward - origin) / unit."""
    weights: Scratch[Floats]
    """The counts, but 0 for entries that are not believed."""

    def __init__(self) -> None:
        self.points, self.rewards, self.counts, self.ties, self.weights = np.zeros((5, ROOM))

    @compiled
    def clear(self) -> None:
        self.size, self.runs, self.tied = 0, 0, False

    @compiled
    def add(self, x: float, reward: float) -> None:
        tied = reward == 0 or (self.size > 0 and reward == self.previous)
        self.runs += tied and not (self.tied and reward == self.previous)
        self.previous, self.tied = reward, tied
        if tied and reward != 0 and self.runs < 2 and not self.ties[self.size - 1]:
            self.retract(reward)
        for i in range(self.size if tied else 0):
            if self.ties[i] and self.rewards[i] == reward and abs(self.points[i] - x) < CELL:
                self.counts[i] += 1
                self.points[i] += (x - self.points[i]) / self.counts[i]
                return
        if self.size == ROOM:
            self.remove(self.points[0] - CELL, self.points[0] + CELL)
        i, self.size = self.size, self.size + 1
        self.points[i], self.rewards[i], self.counts[i], self.ties[i] = x, reward, 1.0, tied

    @compiled
    def retract(self, reward: float) -> None:
        """Take back the last entry if it has turned out to be the first of some placeholders."""
        last = self.size - 1
        if last >= 0 and self.rewards[last] == reward and self.counts[last] == 1:
            self.size = last

    @compiled
    def recurs(self, i: int) -> bool:
        """Whether entry i is the lowest or the highest, and another price paid exactly the same."""
        never_inline()
        twin = below = above = False
        for j in range(self.size):
            twin |= self.rewards[j] == self.rewards[i] and self.points[j] != self.points[i]
            below |= self.rewards[j] < self.rewards[i]
            above |= self.rewards[j] > self.rewards[i]
        return twin and not (below and above)

    @compiled
    def thin(self, x: float) -> None:
        """Forget what was seen near `x` if there is much of it: a long history at one price."""
        crowd = 0
        for i in range(self.size):
            crowd += abs(self.points[i] - x) < CELL and not self.ties[i]
        if crowd >= CROWD:
            self.remove(x - CELL, x + CELL)

    @compiled
    def remove(self, left: float, right: float) -> None:
        never_inline()
        kept = 0
        for i in range(self.size):
            if not left < self.points[i] < right:
                self.points[kept], self.rewards[kept] = self.points[i], self.rewards[i]
                self.counts[kept], self.ties[kept] = self.counts[i], self.ties[i]
                kept += 1
        self.size = kept

    @compiled
    def ties_between(self, left: float, right: float) -> float:
        never_inline()
        count = 0.0
        for i in range(self.size):
            count += self.ties[i] * self.counts[i] * (left <= self.points[i] <= right)
        return count

    @compiled
    def rescale(self, left: float, right: float) -> None:
        """Keep the entries from `left` to `right`, and call those points -1 and 1."""
        for i in range(self.size):
            self.points[i] = 2 * (self.points[i] - left) / (right - left) - 1
        self.remove(-math.inf, -1.001)
        self.remove(1.001, math.inf)

    @compiled
    def tally(self) -> tuple[int, float]:
        """How many rewards are not ties, and how many are."""
        never_inline()
        distinct, tied = 0, 0.0
        for i in range(self.size):
            distinct, tied = distinct + (not self.ties[i]), tied + self.ties[i] * self.counts[i]
        return distinct, tied

    @compiled
    def span(self, with_ties: bool) -> tuple[float, float]:
        never_inline()
        left, right = math.inf, -math.inf
        for i in range(self.size):
            if with_ties or not self.ties[i]:
                left, right = min(left, self.points[i]), max(right, self.points[i])
        return left, right

    @compiled
    def median(self, centre: float, absolute: bool) -> float:
        """The upper median of reward - centre, or of its size, among the first nine non-ties."""
        never_inline()
        values, count = self.weights, 0
        for i in range(self.size):
            if count < 9 and not self.ties[i]:
                gap, place = self.rewards[i] - centre, count
                gap, count = abs(gap) if absolute else gap, count + 1
                while place > 0 and values[place - 1] > gap:
                    values[place], place = values[place - 1], place - 1
                values[place] = gap
        return values[count // 2]

    @compiled
    def find_units(self) -> bool:
        """Set the weights and the units, and tell whether the rewards vary enough to have any.

        The unit is their range; from six on, without the lowest and the highest, which may be wild.
        """
        distinct, tied = self.tally()
        centre = self.median(0.0, False)
        reach = ABSURD * self.median(centre, True) or math.inf
        sparse, outage = self.runs >= 3 and tied > 0.2 * distinct, self.runs < 3 and tied >= 8
        lowest = low = math.inf
        highest = high = -math.inf
        total = 0.0
        for i in range(self.size):
            reward, believed = self.rewards[i], abs(self.rewards[i] - centre) <= reach
            if self.ties[i]:
                believed = not outage and (
                    believed or (sparse and (reward == 0 or tied > distinct))
                )
            elif not sparse and self.size >= 8:
                believed = believed and not self.recurs(i)
            self.weights[i] = self.counts[i] * believed
            total += self.weights[i]
            for _ in range(min(int(self.weights[i]), 2)):
                lowest, low = min(lowest, reward), min(low, max(lowest, reward))
                highest, high = max(highest, reward), max(high, min(highest, reward))
        low, high = (low, high) if total >= 6 else (lowest, highest)
        if total < 4 or not high > low:
            return False
        self.origin, self.unit = (low + high) / 2, high - low
        return True

    @compiled
    def in_units(self, reward: float) -> float:
        return min(max((reward - self.origin) / self.unit, -FARTHEST), FARTHEST)
