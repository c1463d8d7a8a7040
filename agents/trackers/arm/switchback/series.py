"""The rewards of the latest steps, in the order of their steps whichever order they came in."""

import numpy as np

from agents.compiled import Floats, Ints, Struct, inlined, jit

LENGTH = 1024


class Series(Struct):
    """A ring. The *pair* of a step is its reward and that of the step before.

    A further reward of the newest step, as from `observe`, gets a step of its own.
    """

    steps: Ints
    arms: Ints
    rewards: Floats
    newest: int
    inserted: int
    """By how many steps the series is thereby ahead of the agent's clock."""

    def __init__(self) -> None:
        self.steps, self.arms = np.zeros((2, LENGTH), dtype=np.int64)
        self.rewards = np.zeros(LENGTH)

    @inlined
    def clear(self) -> None:
        self.steps.fill(0)
        self.newest = self.inserted = 0

    @inlined
    def add(self, arm: int, reward: float, step: int) -> int:
        """Returns the reward's step in the series, or 0 if it is too old or that step is taken."""
        self.inserted += step + self.inserted == self.newest
        step += self.inserted
        i = slot(step)
        if step <= self.steps[i]:
            return 0
        self.steps[i], self.arms[i], self.rewards[i] = step, arm, reward
        self.newest = max(self.newest, step)
        return step

    @inlined
    def oldest(self) -> int:
        """The first step whose pair could be held."""
        return max(self.newest - LENGTH, 0) + 2

    @inlined
    def has_pair(self, step: int) -> bool:
        return (
            step > 1 and self.steps[slot(step)] == step and self.steps[slot(step - 1)] == step - 1
        )

    @inlined
    def arm(self, step: int) -> int:
        return self.arms[slot(step)]

    @inlined
    def reward(self, step: int) -> float:
        return self.rewards[slot(step)]

    @inlined
    def is_silent(self, step: int) -> bool:
        """Whether both rewards of the pair are 0, as when the shop is closed."""
        return self.reward(step) == 0 and self.reward(step - 1) == 0

    @inlined
    def rise(self, step: int, effects: Floats, unit: float) -> float:
        """By how much the pair's second reward exceeds its first, beyond what the arms explain."""
        explained: float = unit * (effects[self.arm(step)] - effects[self.arm(step - 1)])
        return self.reward(step) - self.reward(step - 1) - explained


@jit
def slot(step: int) -> np.uint64:
    return np.uint64(step) % np.uint64(LENGTH)
