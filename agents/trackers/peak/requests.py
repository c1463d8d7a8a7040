"""The prices that were asked for, and what they reveal about the rewards that come back."""

import numpy as np

from agents.compiled import Floats, Struct, compiled

ROOM = 2048
LATE_ZEROS = 8
"""Zeros are taken to come late when `late_zeros` reaches this, and until it is back at 0."""
DELAY_MEMORY = 8.0
WAIT_KEPT = 0.99
"""At each sale, so that one straggler does not delay all others for ever."""


class Requests(Struct):
    prices: Floats
    rewards: Floats
    """Rings, by step. A reward that has not come is 0, and then the price is the one asked for."""
    first: int
    last: int
    """The latest unbroken stretch of steps on which a price was asked for."""
    rung: float
    """The distance between the prices that can be charged; 0 if any can."""
    charged: float
    """The latest price that was not the one asked for."""
    answered: int
    """The latest step whose reward has come."""
    wait: float
    """The most steps by which a recent sale has been behind that one."""
    sale_delay: float
    """How many decisions have lately been made while a sale was on its way, on average."""
    late_zeros: int
    """How many zeros out of order took longer than that, less three for each that did not."""
    prompt_zeros: bool
    """Whether a zero has ever come in order."""
    imputed_from: int
    """While zeros come late: the first step that has not yet been learnt from. Otherwise 0."""

    def __init__(self) -> None:
        self.prices, self.rewards, self.first = np.zeros(ROOM), np.zeros(ROOM), 1

    @compiled
    def add(self, step: int, price: float) -> None:
        self.first = self.first if step == self.last + 1 else step
        self.prices[step % ROOM], self.rewards[step % ROOM], self.last = price, 0.0, step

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
        behind, self.answered = self.answered - step, max(self.answered, step)
        if reward != 0:
            self.sale_delay += (
                (self.last - step - self.sale_delay) / DELAY_MEMORY * self.knows(step)
            )
            self.wait = max(WAIT_KEPT * self.wait, behind if behind < ROOM // 2 else 0)
        elif behind <= 0:
            self.prompt_zeros = True
        else:
            gain = 1 if self.last - step > self.sale_delay else -3
            self.late_zeros = min(max(self.late_zeros + gain, 0), 4 * LATE_ZEROS)
            if not self.late_zeros:
                self.imputed_from = 0
            elif self.late_zeros >= LATE_ZEROS and not self.imputed_from:
                self.imputed_from = self.answered + 1 if self.prompt_zeros else self.first
                return True
        return False

    @compiled
    def keep(self, step: int, price: float, reward: float) -> None:
        if self.knows(step):
            self.prices[step % ROOM], self.rewards[step % ROOM] = price, reward

    @compiled
    def release(self) -> tuple[int, int]:
        """The first and the last of the steps that can now be learnt from, while zeros come late.

        Their sales must have come by now, so the rest of them are zeros.
        """
        first = max(self.imputed_from, self.first, self.last - ROOM + 1)
        self.imputed_from = max(first, self.answered - int(self.wait) + 1)
        return first, self.imputed_from - 1
