"""The prices that were asked for, and what they reveal about the rewards that come back."""

import numpy as np

from agents.compiled import Floats, Struct, compiled

ROOM = 2048
LATE_ZEROS = 8
"""After this many zeros out of order, and no sale among them, zeros are taken to come late."""


class Requests(Struct):
    prices: Floats
    """A ring, by step."""
    first: int
    last: int
    """The latest unbroken stretch of steps on which a price was asked for."""
    rung: float
    """The distance between the prices that can be charged; 0 if any can."""
    charged: float
    """The latest price that was not the one asked for."""
    answered: int
    """The latest step whose reward has come."""
    late_zeros: int
    prompt_zeros: bool
    """Whether a zero has ever come in order."""
    imputed_from: int
    """While zeros come late: from this step on, they are counted before they come."""

    def __init__(self) -> None:
        self.prices, self.first = np.zeros(ROOM), 1

    @compiled
    def add(self, step: int, price: float) -> None:
        self.first = self.first if step == self.last + 1 else step
        self.prices[step % ROOM], self.last = price, step

    @compiled
    def knows(self, step: int) -> bool:
        return max(self.first, self.last - ROOM + 1) <= step <= self.last

    @compiled
    def compare(self, step: int, charged: float) -> None:
        """Learn the rung from the smallest recent move between prices that were rounded."""
        if not self.knows(step):
            return
        if charged == self.prices[step % ROOM]:
            self.rung *= 0.99
            return
        move = abs(charged - self.charged)
        if move > 0 and self.charged:
            self.rung = min(move, 1.05 * self.rung) if self.rung > move / 20 else move
        self.charged = charged

    @compiled
    def note_order(self, step: int, reward: float) -> bool:
        """Note when a reward has come, and tell whether that shows that zeros come late."""
        if reward != 0 and (step < self.answered or not self.knows(step)):
            self.late_zeros = self.imputed_from = 0
        elif reward == 0 and step >= self.answered:
            self.prompt_zeros = True
        elif reward == 0:
            self.late_zeros += 1
            if self.late_zeros == LATE_ZEROS:
                self.imputed_from = self.answered + 1
                return True
        return False

    @compiled
    def first_silent(self, step: int) -> int:
        """A sale has come for `step`. The steps from the one returned up to it must be zeros."""
        if not self.imputed_from:
            return step
        return max(self.answered + 1, self.first, self.last - ROOM + 1)
