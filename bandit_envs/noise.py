"""How a mean becomes a reward."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bandit_core.machine_code import cached
from bandit_envs import checks, parts
from bandit_envs.arrays import Floats
from bandit_envs.payoff import COST, State


@cached
def normals(rng: np.random.Generator, sd: float, count: int) -> Floats:
    """The same numbers as NumPy's `rng.normal`, in a third of the time."""
    return rng.normal(0.0, sd, count)


class Noise:
    """One random number is drawn for each step, before any action is known."""

    def variates(self, rng: np.random.Generator, steps: int) -> Floats:
        return rng.random(steps)

    @staticmethod
    def reward(mean: float, point: float, state: State, variate: float) -> float:
        raise NotImplementedError


class Gaussian(Noise):
    """The mean plus normal noise of standard deviation `sd`."""

    def __init__(self, sd: float = 5) -> None:
        self.sd = checks.number("sd", sd, at_least=0)

    def variates(self, rng: np.random.Generator, steps: int) -> Floats:
        return normals(rng, self.sd, steps)

    @staticmethod
    def reward(mean: float, point: float, state: State, variate: float) -> float:
        return mean + variate


class Bernoulli(Noise):
    """1 with the chance given by the mean, and otherwise 0."""

    @staticmethod
    def reward(mean: float, point: float, state: State, variate: float) -> float:
        return 1.0 if variate < mean else 0.0


class HeavyTailed(Gaussian):
    """The mean plus `scale` times Student's t with `degrees` of freedom."""

    def __init__(self, scale: float = 5, degrees: float = 3) -> None:
        self.scale = checks.number("scale", scale, at_least=0)
        self.degrees = checks.number("degrees", degrees, at_least=1.5)

    def variates(self, rng: np.random.Generator, steps: int) -> Floats:
        return self.scale * rng.standard_t(self.degrees, steps)


class Purchases(Noise):
    """Profit per visit: nothing, except for a `rate` of visits that spend an exponential amount."""

    def __init__(self, rate: float = 0.1) -> None:
        self.rate = checks.number("rate", rate, 1e-9, 1)

    def variates(self, rng: np.random.Generator, steps: int) -> Floats:
        return np.maximum(rng.standard_exponential(steps) + math.log(self.rate), 0) / self.rate

    @staticmethod
    def reward(mean: float, point: float, state: State, variate: float) -> float:
        return mean * variate


class Sales(Noise):
    """The margin, price - cost, times a random number of units whose mean is profit / margin.

    `units` is that mean at the first peak, unless the curve is given a `height` of its own.
    """

    units: float


class Poisson(Sales):
    """A Poisson number of units; above a mean of 100, its skewed normal approximation."""

    def __init__(self, units: float = 10) -> None:
        self.units = checks.positive("units", units)

    def variates(self, rng: np.random.Generator, steps: int) -> Floats:
        return normals(rng, 1.0, steps)

    @staticmethod
    def reward(mean: float, point: float, state: State, variate: float) -> float:
        margin = point - state[COST]
        if margin == 0:
            return mean
        demand = abs(mean / margin)
        if demand > 100:
            units = (demand + math.sqrt(demand) * variate + (variate * variate - 1) / 6 + 0.5) // 1
        else:
            units, chance = 0.0, math.exp(-demand)
            rest = math.erfc(-variate / math.sqrt(2)) / 2 - chance
            while rest > 0 and (chance > 1e-17 or units < demand):
                units += 1
                chance *= demand / units
                rest -= chance
        return math.copysign(margin, mean) * units


class SingleSale(Sales):
    """One customer, who buys or does not. A demand above 1 is rounded up or down at random."""

    def __init__(self, units: float = 0.2) -> None:
        self.units = checks.positive("units", checks.number("units", units, at_most=1))

    @staticmethod
    def reward(mean: float, point: float, state: State, variate: float) -> float:
        margin = point - state[COST]
        if margin == 0:
            return mean
        return math.copysign(margin, mean) * ((abs(mean / margin) + variate) // 1)


ANY_WORLD: dict[str, type[Noise]] = {
    "gaussian": Gaussian,
    "heavy-tailed": HeavyTailed,
    "purchases": Purchases,
}
FOR_ARMS = {"bernoulli": Bernoulli} | ANY_WORLD
FOR_PRICES = ANY_WORLD | {"poisson": Poisson, "sale": SingleSale}


def make_noise(named: Any, kinds: Mapping[str, type[Noise]]) -> Noise:
    """A number is the standard deviation of Gaussian noise."""
    if isinstance(named, str | Mapping):
        return parts.build("noise", named, kinds)
    return Gaussian(checks.number("noise", named, at_least=0))
