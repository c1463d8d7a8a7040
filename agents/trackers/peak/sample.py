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
STRAY = 30.0
"""In median absolute deviations. A reward is left out if it is absurd, or if it strays this far
where another at about its price does not."""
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
    def placeholder(self) -> float:
        """The highest reward, if it recurs and stands far above others that vary. Or else NaN."""
        never_inline()
        top, low, high = 0, math.inf, -math.inf
        for i in range(self.size):
            top = i if self.rewards[i] > self.rewards[top] else top
        reward = self.rewards[top]
        for i in range(self.size):
            if self.rewards[i] != reward:
                low, high = min(low, self.rewards[i]), max(high, self.rewards[i])
        return reward if 0 < 3 * (high - low) < reward - high and self.recurs(top) else math.nan

    @compiled
    def strays(self, i: int, centre: float, reach: float) -> bool:
        """Whether entry i lies out of `reach`, although one at about its price lies well within."""
        never_inline()
        if abs(self.rewards[i] - centre) <= reach:
            return False
        for j in range(self.size):
            near = abs(self.points[j] - self.points[i]) < CELL
            if near and abs(self.rewards[j] - centre) < reach / 8 and not self.ties[j]:
                return True
        return False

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
    def sale_share(self, left: float, right: float) -> float:
        """The share of the rewards from `left` to `right` that are not zeros."""
        never_inline()
        sales = total = 0.0
        for i in range(self.size):
            if left <= self.points[i] <= right:
                sales, total = (
                    sales + self.counts[i] * (self.rewards[i] != 0),
                    total + self.counts[i],
                )
        return sales / max(total, 1.0)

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
    def lowest_from(self, left: float) -> float:
        """The lowest reward at the points from `left` on."""
        never_inline()
        lowest = math.inf
        for i in range(self.size):
            lowest = min(lowest, self.rewards[i]) if self.points[i] >= left else lowest
        return lowest

    @compiled
    def median(self, centre: float, absolute: bool, placeholder: float) -> float:
        """The upper median of reward - centre, or of its size, among the first nine non-ties."""
        never_inline()
        values, count = self.weights, 0
        for i in range(self.size):
            if count < 9 and not self.ties[i] and self.rewards[i] != placeholder:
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
        zeros = 1 - self.sale_share(-math.inf, math.inf)
        placeholder = self.placeholder() if zeros < 0.2 else math.nan
        centre = self.median(0.0, False, placeholder)
        reach = ABSURD * self.median(centre, True, placeholder) or math.inf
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
            if zeros < 0.2 and self.strays(i, centre, reach * STRAY / ABSURD):
                believed = False
            believed = believed and reward != placeholder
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
