"""The shapes of demand. Each is 1 at a price of 1, and there has the given elasticity, -e."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bandit_envs.arrays import Floats, Ints

BUYERS = 0.35
"""Under logit demand, the share of visitors who buy at a price of 1."""


class Shape(NamedTuple):
    demand: Callable[[Floats, Floats], Floats]
    """From the price and e."""
    best: Callable[[Floats, Floats], Floats]
    """The most profitable price, from the cost and e."""


def logit_demand(price: Floats, e: Floats) -> Floats:
    utility = np.minimum(e / (1 - BUYERS) * (price - 1), 500)
    return 1 / (BUYERS + (1 - BUYERS) * np.exp(utility))


def logit_best(cost: Floats, e: Floats) -> Floats:
    from scipy.special import wrightomega

    steepness = e / (1 - BUYERS)
    odds = np.log(BUYERS / (1 - BUYERS)) + steepness * (1 - cost)
    return cost + (1 + wrightomega(odds - 1)) / steepness


SHAPES = {
    "power": Shape(lambda p, e: p**-e, lambda c, e: c * e / np.maximum(e - 1, 1e-9)),
    "exponential": Shape(lambda p, e: np.exp(e * (1 - p)), lambda c, e: c + 1 / e),
    "linear": Shape(lambda p, e: np.maximum(1 + e * (1 - p), 0), lambda c, e: (c + 1 + 1 / e) / 2),
    "logit": Shape(logit_demand, logit_best),
}


class Curves:
    """A shape for each product, given by its place in `SHAPES`."""

    def __init__(self, shapes: Ints) -> None:
        members = (np.flatnonzero(shapes == place) for place in range(len(SHAPES)))
        self.groups = [pair for pair in zip(SHAPES.values(), members, strict=True) if len(pair[1])]

    def demand(self, price: Floats, e: Floats) -> Floats:
        result = np.empty(len(e))
        for shape, members in self.groups:
            result[members] = shape.demand(price[members], e[members])
        return result

    def best(self, cost: Floats, e: Floats) -> Floats:
        result = np.empty(len(e))
        for shape, members in self.groups:
            result[members] = shape.best(cost[members], e[members])
        return result
