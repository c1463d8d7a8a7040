"""A shop's records of its last periods."""

import numpy as np

from bandit_envs.arrays import Floats

FIELDS = ("price", "units", "cost", "promo", "in_stock")


class Books:
    """A ring of periods, in which each new one takes the place of the oldest."""

    def __init__(self, periods: int, products: int) -> None:
        self.rows, self.oldest = np.empty((len(FIELDS), periods, products)), 0

    def add(self, *values: np.ndarray) -> None:
        """One period, in the order of `FIELDS`."""
        self.rows[:, self.oldest] = values
        self.oldest = (self.oldest + 1) % self.rows.shape[1]

    def window(self) -> dict[str, Floats]:
        """A copy, from the oldest period on."""
        return dict(zip(FIELDS, np.roll(self.rows, -self.oldest, axis=1), strict=True))
