"""When rewards come: after a fixed wait, in batches, or later when they are zero."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from agents.compiled import Bools, Constant, Ints, Scratch, Struct, inlined
from agents.live.ledger import MAX_DELAY
from bandit_core import checks

Lateness = int | Mapping[str, int]
"""A `Delay` as users write it."""


class Delay(NamedTuple):
    """Reward t comes after step ⌈(t + steps + zeros · [reward = 0]) / batch⌉ · batch."""

    steps: int = 0
    batch: int = 1
    zeros: int = 0

    @classmethod
    def of(cls, given: Lateness) -> Self:
        """From a number of steps, or a table such as `{"batch": 500, "zeros": 1500}`."""
        if not isinstance(given, Mapping):
            return cls(checks.integer("delay", given, 0, MAX_DELAY - 1))
        for name in given:
            checks.choice("part of a delay", name, cls._fields)
        least = cls._field_defaults
        delay = cls(
            **{k: checks.integer(f"the delay's {k}", v, least[k]) for k, v in given.items()}
        )
        checks.integer("the longest delay", delay.longest, 0, MAX_DELAY - 1)
        return delay

    @property
    def longest(self) -> int:
        """The most decisions that are made while one waits for its reward."""
        return self.steps + self.zeros + self.batch - 1

    def plain(self) -> int | dict[str, int]:
        """As `of` takes it."""
        return self.steps if self.longest == self.steps else self._asdict()

    def __str__(self) -> str:
        parts = {
            f"{self.steps:,} step{'s' * (self.steps > 1)} late": self.steps,
            f"in batches of {self.batch:,}": self.batch > 1,
            f"with zeros {self.zeros:,} steps later than the rest": self.zeros,
        }
        return ", ".join(part for part, holds in parts.items() if holds)


class Schedule(Struct):
    """Says which rewards fall due. Each has a slot in a ring, where its holder keeps it."""

    steps: Constant[int]
    batch: Constant[int]
    zeros: Constant[int]
    count: int
    """How many rewards it has been told of."""
    is_zero: Bools
    due: Scratch[Ints]

    def __init__(self, delay: Delay) -> None:
        self.steps, self.batch, self.zeros = delay
        self.is_zero = np.zeros(delay.longest + 1, bool)
        self.due = np.zeros(2 * delay.batch, np.int64)

    @inlined
    def next_slot(self) -> int:
        return (self.count + 1) % len(self.is_zero)

    @inlined
    def hold(self, is_zero: bool) -> int:
        """Note a reward in the next slot. Puts the slots that are due in `due`, oldest first, and
        returns how many there are."""
        self.is_zero[self.next_slot()] = is_zero
        self.count += 1
        if self.count % self.batch:
            return 0
        # Every reward up to `oldest` is due by now, and all but the zeros up to `newest`.
        newest, found = self.count - self.steps, 0
        oldest, length = newest - self.zeros, len(self.is_zero)
        for step in range(max(oldest - self.batch, 0) + 1, oldest + 1):
            self.due[found] = step % length
            found += self.is_zero[step % length] or step > newest - self.batch
        for step in range(max(newest - self.batch, oldest, 0) + 1, newest + 1):
            self.due[found] = step % length
            found += not self.is_zero[step % length]
        return found
