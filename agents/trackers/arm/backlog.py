"""Rewards that wait for the slower ones of their time, if zeros come later than others or sooner.

Until both kinds of a period have come, those at hand are no fair sample of it.
"""

import numpy as np

from agents.compiled import Floats, Ints, Scratch, Struct, compiled, inlined, jit

ARM, STEP, STRIDE, REPEATS, REWARD = range(5)
"""A row stands for REPEATS rewards of an arm, STRIDE steps apart from STEP on."""

NEITHER = -1


class Arrivals(Struct):
    """When each kind of reward comes. Kind 0 is a reward of zero, and kind 1 is any other."""

    arrivals: Ints
    newest: Ints
    lags: Floats
    """By kind: how many have come, their latest step, and how far they trail the newest of all."""

    def __init__(self) -> None:
        self.arrivals, self.newest = np.zeros(2, dtype=np.int64), np.zeros(2, dtype=np.int64)
        self.lags = np.zeros(2)

    @inlined
    def note(self, reward: float, step: int) -> bool:
        """Time an arrival. Returns whether it shows that only the faster kind has come so far."""
        kind, lags = int(reward != 0), self.lags
        behind = max(self.newest[1 - kind] - step, 0)
        self.newest[kind] = max(self.newest[kind], step)
        self.arrivals[kind] += 1
        if behind > 0:
            lags[kind] += (behind - lags[kind]) / min(self.arrivals[kind], 32)
        else:
            lags[kind] = lags[kind] / 2 if lags[kind] > 1 else 0.0
        return self.arrivals[kind] == 1 and self.slower() == kind and step <= 2 * behind

    @inlined
    def slower(self) -> int:
        for kind in range(2):
            if self.lags[kind] > 2 * self.lags[1 - kind] + 2:
                return kind
        return NEITHER

    @inlined
    def complete_until(self) -> float:
        """The step up to which the slower kind has come, or is no longer waited for."""
        kind = self.slower()
        if kind == NEITHER:
            return np.inf
        lag, newest = self.lags[kind], self.newest[1 - kind]
        return max(min(self.newest[kind], newest - 0.5 * lag), newest - 3 * lag)


class Backlog(Arrivals):
    """A queue of bounded size for the faster kind."""

    rows: Floats
    head: int
    tail: int
    """The rows from `head` up to `tail` are in use, oldest first."""
    last_rows: Scratch[Ints]
    """By arm, for `compact`."""

    def __init__(self, n_arms: int) -> None:
        super().__init__()
        self.rows = np.zeros((1024 + 4 * n_arms, 5))
        self.last_rows = np.zeros(n_arms, dtype=np.int64)

    @inlined
    def hold(self, arm: int, reward: float, step: int) -> bool:
        """Keep a reward in its place if it is of the faster kind, and say whether it is."""
        if self.slower() != int(reward == 0):
            return False
        if self.tail == len(self.rows):
            self.compact()
        rows, place = self.rows, self.tail
        while place > self.head and rows[place - 1, STEP] > step:
            for column in range(5):
                rows[place, column] = rows[place - 1, column]
            place -= 1
        row = rows[place]
        row[ARM], row[STEP], row[STRIDE], row[REPEATS], row[REWARD] = arm, step, 0, 1, reward
        self.tail += 1
        return True

    @inlined
    def pop(self, stragglers: float) -> tuple[int, float, int]:
        """The arm, reward and step of a reward that need wait no longer. If none, the arm is -1.

        The slower rewards are on average so many steps behind the newest of their own kind.
        """
        rows = self.rows
        while self.head < self.tail and rows[self.head, REPEATS] == 0:
            self.head += 1
        for i in range(self.head, self.tail):
            row = rows[i]
            step = int(row[STEP] + 0.5)
            if row[REPEATS] > 0 and step + stragglers <= self.complete_until():
                row[STEP] += row[STRIDE]
                row[REPEATS] -= 1
                return int(row[ARM]), row[REWARD], step
            if row[REPEATS] > 0 and row[STRIDE] == 0:
                break
        return -1, 0.0, 0

    @compiled
    def compact(self) -> None:
        """Move the rows to the front. If they fill most of the room, join those of like times."""
        rows, last_rows, kept = self.rows, self.last_rows, 0
        first, last, in_use = np.inf, -np.inf, 0
        for i in range(self.head, self.tail):
            if rows[i, REPEATS] > 0:
                first, last, in_use = (
                    min(first, rows[i, STEP]),
                    max(last, rows[i, STEP]),
                    in_use + 1,
                )
        # Each arm then has so few rows that at least a quarter of the room comes free.
        reach = (last - first) * 2 * len(last_rows) / len(rows)
        crowded = 4 * in_use > 3 * len(rows)
        last_rows.fill(-1)
        for i in range(self.head, self.tail):
            row, arm = rows[i], int(rows[i, ARM])
            if row[REPEATS] == 0:
                continue
            if crowded and last_rows[arm] >= 0 and row[STEP] - rows[last_rows[arm], STEP] <= reach:
                join(rows[last_rows[arm]], row)
            else:
                for column in range(5):
                    rows[kept, column] = row[column]
                last_rows[arm] = kept
                kept += 1
        self.head, self.tail = 0, kept

    @inlined
    def clear(self, pending: Floats) -> None:
        """Drop all rows, and take them off the arms' counts of pending rewards."""
        for i in range(self.head, self.tail):
            arm = int(self.rows[i, ARM])
            pending[arm] = max(pending[arm] - self.rows[i, REPEATS], 0.0)
        self.head = self.tail = 0


@jit
def join(row: Floats, other: Floats) -> None:
    """Spread the rewards of both rows evenly over the steps of both. Their sum is kept."""
    first = min(row[STEP], other[STEP])
    last = max(
        row[STEP] + row[STRIDE] * (row[REPEATS] - 1),
        other[STEP] + other[STRIDE] * (other[REPEATS] - 1),
    )
    row[REPEATS] += other[REPEATS]
    row[REWARD] += (other[REWARD] - row[REWARD]) * other[REPEATS] / row[REPEATS]
    row[STEP], row[STRIDE] = first, (last - first) / (row[REPEATS] - 1)
