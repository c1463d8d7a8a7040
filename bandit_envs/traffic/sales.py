"""What a day's conversions are worth, and when they are heard of."""

import math

import numpy as np
from numpy.random import Generator

from bandit_envs.arrays import Floats, Ints

ORDER = 50.0
"""The mean value of an order, for an average arm."""
EXACT_ORDERS = 2000
"""A total over more orders than this is drawn from a lognormal with its mean and variance."""


def waits(lag: float) -> Floats:
    """By whole days from 0: the chance that a conversion takes so long. It is geometric with a mean
    of `lag`, and is cut off at four times that."""
    chances = (lag / (1 + lag)) ** np.arange(math.ceil(4 * lag) + 1)
    return chances / chances.sum()


def revenue(orders: Ints, skew: float, rng: Generator) -> Floats:
    """The totals of so many lognormal orders with a mean of 1. `skew` is the sd of their logs."""
    counts = orders.ravel()
    few = np.where(counts <= EXACT_ORDERS, counts, 0)
    values = rng.lognormal(-(skew**2) / 2, skew, few.sum())
    exact = np.bincount(np.repeat(np.arange(len(few)), few), values, len(few))
    variance = np.log1p(np.expm1(skew**2) / np.maximum(counts, 1))
    rough = (counts - few) * rng.lognormal(-variance / 2, np.sqrt(variance))
    return (exact + rough).reshape(orders.shape)


class Pipeline:
    """Conversions, or revenue, on the way."""

    def __init__(self, days: int, shape: tuple[int, ...]) -> None:
        self.coming = np.zeros((days, days, *shape))
        """By the day of arrival, as a ring, and by how long ago the visit will then have been."""

    def arrivals(self, day: int, by_wait: Floats | Ints) -> Floats:
        """Take today's, by how long they will wait. Returns the arrivals, by how long they did."""
        ages = np.arange(len(self.coming))
        self.coming[(day + ages) % len(ages), ages] = by_wait
        return self.coming[day % len(ages)].copy()
