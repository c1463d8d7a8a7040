"""Curves of the form (price - cost) × demand.

Below, r is the margin as a share of the margin at the peak: (price - cost) / (peak - cost).
"""

import math

import numpy as np

from bandit_envs import checks
from bandit_envs.payoff import COST, HEIGHT, PEAK, SHAPE, State
from bandit_envs.prices.curves import Curve, Frame, Path


class Profit(Curve):
    """As the peak moves, the demand there stays the same, so a dearer peak is a higher one."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        checks.positive("the height of a profit curve", self.height)
        if self.peak <= self.cost:
            raise ValueError(f"the peak, {self.peak:g}, must be above the cost, {self.cost:g}")

    def top(self, shift: Path, level: Path) -> tuple[Path, Path]:
        margin = self.peak - self.cost
        growth = np.maximum(1 + shift / margin, 0.02)
        return self.cost + margin * growth, np.maximum(self.height + level, 0) * growth


class Linear(Profit):
    """Demand in proportion to 2 - r, until it reaches 0."""

    @staticmethod
    def mean(price: float, state: State) -> float:
        r = (price - state[COST]) / (state[PEAK] - state[COST])
        return state[HEIGHT] * r * max(2 - r, 0.0)


class Exponential(Profit):
    """Demand in proportion to exp(-r)."""

    @staticmethod
    def mean(price: float, state: State) -> float:
        r = (price - state[COST]) / (state[PEAK] - state[COST])
        return state[HEIGHT] * r * math.exp(min(1 - r, 30.0))


class Logit(Profit):
    """Demand in proportion to 1 / (k - 1 + exp(k (r - 1))). A morph doubles k, the `steepness`."""

    def __init__(self, frame: Frame, steepness: float = 4) -> None:
        super().__init__(frame)
        self.steepness = checks.number("steepness", steepness, 1.01, 1000)

    @staticmethod
    def mean(price: float, state: State) -> float:
        r, k = (price - state[COST]) / (state[PEAK] - state[COST]), state[SHAPE]
        return state[HEIGHT] * r * k / (k - 1 + math.exp(min(k * (r - 1), 700.0)))

    def shape(self, morph: Path) -> tuple[Path, ...]:
        return (self.steepness * (1 + morph),)


class ConstantElasticity(Profit):
    """Demand in proportion to price^-e, with the elasticity e = peak / (peak - cost)."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        checks.positive("for constant elasticity, the lowest price", self.low)
        checks.positive("for constant elasticity, the cost", self.cost)

    @staticmethod
    def mean(price: float, state: State) -> float:
        margin = state[PEAK] - state[COST]
        log_demand = state[PEAK] / margin * math.log(state[PEAK] / price)
        return state[HEIGHT] * (price - state[COST]) / margin * math.exp(min(log_demand, 30.0))
