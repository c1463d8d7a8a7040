"""Sliding windows of rewards. Each keeps its owner's `pulls` and `totals` up to date."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Ints, Struct, compiled, inlined
from bandit_core import checks

MAX_REWARDS = 20_000_000
"""How many rewards a window may hold, over all arms."""


def window_length(window: int | None, horizon: int, n_changes: float) -> int:
    """By default 2 sqrt(T ln T / Υ), the tuning of Garivier and Moulines."""
    if window is None:
        return max(int(2 * math.sqrt(horizon * math.log(horizon) / n_changes)), 1)
    return checks.integer("window", window, at_most=MAX_REWARDS)


class Window(Struct):
    length: Constant[int]

    @compiled
    def slide(self, pulls: Floats, totals: Floats, clock: int) -> None:
        """Drop what is too old for the decision numbered `clock`."""

    @compiled
    def add(self, pulls: Floats, totals: Floats, arm: int, reward: float, step: int) -> None:
        raise NotImplementedError


class StepWindow(Window):
    """The rewards of the last `length` steps, and never more than `length` of them.

    They lie in a ring in the order of their steps, so one that came late still leaves on time.
    """

    arms: Ints
    rewards: Floats
    steps: Ints
    first: int
    size: int
    earliest: int

    def __init__(self, length: int) -> None:
        self.length = length
        self.arms, self.steps = np.zeros(length, np.int64), np.zeros(length, np.int64)
        self.rewards = np.zeros(length)

    @inlined
    def slot(self, place: int) -> int:
        slot = self.first + place
        return slot if slot < self.length else slot - self.length

    @compiled
    def slide(self, pulls: Floats, totals: Floats, clock: int) -> None:
        self.earliest = clock - self.length
        while self.size and self.steps[self.first] < self.earliest:
            self.drop_oldest(pulls, totals)

    @compiled
    def add(self, pulls: Floats, totals: Floats, arm: int, reward: float, step: int) -> None:
        if step < self.earliest:
            return
        if self.size == self.length:
            if step < self.steps[self.first]:
                return
            self.drop_oldest(pulls, totals)
        arms, rewards, steps, place = self.arms, self.rewards, self.steps, self.size
        while place and steps[self.slot(place - 1)] > step:
            old, new = self.slot(place - 1), self.slot(place)
            arms[new], rewards[new], steps[new] = arms[old], rewards[old], steps[old]
            place -= 1
        new = self.slot(place)
        arms[new], rewards[new], steps[new] = arm, reward, step
        self.size += 1
        pulls[arm] += 1
        totals[arm] += reward

    @inlined
    def drop_oldest(self, pulls: Floats, totals: Floats) -> None:
        arm = self.arms[self.first]
        pulls[arm] -= 1
        totals[arm] = totals[arm] - self.rewards[self.first] if pulls[arm] else 0.0
        self.first, self.size = self.slot(1), self.size - 1
        if self.first == 0:  # Add up afresh each lap, or a huge reward's rounding error would stay.
            for arm in range(len(totals)):
                totals[arm] = 0.0
            for slot in range(self.size):
                totals[self.arms[slot]] += self.rewards[slot]


class PullWindow(Window):
    """The last `length` rewards of each arm, however old, in the order in which they came."""

    rewards: Floats
    slots: Ints

    def __init__(self, n_arms: int, length: int) -> None:
        if n_arms * length > MAX_REWARDS:
            raise ValueError(f"window is too long: {n_arms:,} arms share {MAX_REWARDS:,} rewards")
        self.length = length
        self.rewards, self.slots = np.zeros((n_arms, length)), np.zeros(n_arms, np.int64)

    @inlined
    def swap(self, arm: int, reward: float) -> float:
        """Store a reward, and return the one from `length` pulls before."""
        slot = self.slots[arm]
        oldest: float = self.rewards[arm, slot]
        self.rewards[arm, slot] = reward
        self.slots[arm] = slot + 1 if slot + 1 < self.length else 0
        return oldest

    @compiled
    def add(self, pulls: Floats, totals: Floats, arm: int, reward: float, step: int) -> None:
        totals[arm] += reward - self.swap(arm, reward)
        pulls[arm] = min(pulls[arm] + 1, self.length)
