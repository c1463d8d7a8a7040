"""An agent's latest outcomes, from which another model can be fitted afresh."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import Algorithm
from agents.compiled import Floats, Ints, Struct, inlined
from agents.live.state import leaves

CAPACITY = 2048
ENOUGH = 256
"""A record with fewer outcomes than this, and than its agent has learnt, cannot stand for them."""


class Outcomes(NamedTuple):
    """In the order in which they were learnt."""

    steps: Ints
    actions: Floats
    rewards: Floats


class Record(Struct):
    """A ring. An agent keeps one in a field named `record`, and adds to it in `learn`."""

    count: int
    """How many outcomes have ever been added. Outcome n, from 0, is at n modulo the capacity."""
    steps: Ints
    actions: Floats
    rewards: Floats

    def __init__(self) -> None:
        self.steps = np.zeros(CAPACITY, np.int64)
        self.actions, self.rewards = np.zeros(CAPACITY), np.zeros(CAPACITY)

    @inlined
    def add(self, step: int, action: float, reward: float) -> None:
        slot = np.uint64(self.count) % np.uint64(CAPACITY)
        self.steps[slot], self.actions[slot], self.rewards[slot] = step, action, reward
        self.count += 1

    def slots(self) -> Ints:
        return np.arange(max(self.count - CAPACITY, 0), self.count) % CAPACITY

    def outcomes(self) -> Outcomes:
        slots = self.slots()
        return Outcomes(self.steps[slots], self.actions[slots], self.rewards[slots])

    def require(self, rewards: int) -> None:
        """Refuse to stand for this many rewards if too few are held, as after format 1."""
        if self.count < min(rewards, ENOUGH):
            raise ValueError(
                f"the agent would lose what it has learnt, as its record holds only {self.count} "
                f"of its {rewards:,} rewards; feed it {ENOUGH - self.count} more first"
            )

    def restore(self, outcomes: Outcomes, count: int) -> None:
        """Hold the last of these outcomes, as the latest of `count`."""
        fields, kept = leaves(self), min(len(outcomes.steps), CAPACITY)
        fields["count"].set(count if kept == CAPACITY else kept)
        for name, column in outcomes._asdict().items():
            fields[name].get()[self.slots()] = column[len(column) - kept :]


def record_of(algorithm: Algorithm) -> Record | None:
    record = getattr(algorithm, "record", None)
    return record if isinstance(record, Record) else None


def relearn(algorithm: Algorithm, outcomes: Outcomes) -> None:
    """Teach a new algorithm, whose clock has been set, these outcomes as rewards that are late."""
    order = outcomes.steps.argsort(kind="stable")
    for step, action, reward in zip(*(column[order].tolist() for column in outcomes), strict=True):
        algorithm.call_learn(algorithm.action_type(action), reward, step)
