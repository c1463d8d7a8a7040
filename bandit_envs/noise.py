"""How a mean becomes a reward."""

import numba
import numpy as np

from bandit_envs import checks
from bandit_envs.arrays import Floats
from bandit_envs.payoff import State


@numba.njit(cache=True)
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

    def __init__(self, sd: float) -> None:
        self.sd = checks.number("noise", sd, low=0)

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
