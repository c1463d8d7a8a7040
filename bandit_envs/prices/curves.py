"""Price-profit curves. Each is placed by its peak, so that any drift can move any curve."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bandit_envs import checks
from bandit_envs.arrays import Floats
from bandit_envs.payoff import HEIGHT, PEAK, SHAPE, State

Path = float | Floats
"""A constant, or a value for each step or state."""


class Frame(NamedTuple):
    """What the environment was given. `None` leaves the choice to the curve."""

    low: float
    high: float
    cost: float
    peak: float | None
    height: float | None
    units: float | None
    """The demand at the peak, if rewards are made of sales."""


class Curve:
    """A subclass gives `mean`, and `shape` if it has numbers of its own.

    A drift moves the peak by `shift` and its profit by `level`, takes `morph` from 0 to 1, and
    multiplies the whole curve by `factor`.
    """

    compilable = True
    default_peak = 0.5
    default_height = 100.0
    amounts: tuple[int, ...] = (HEIGHT,)
    """The columns of a state that, multiplied by a factor, multiply the whole curve by it."""

    def __init__(self, frame: Frame) -> None:
        self.low, self.high, self.cost = frame.low, frame.high, frame.cost
        self.width = frame.high - frame.low
        self.peak = self.low + self.default_peak * self.width if frame.peak is None else frame.peak
        usual = (
            self.default_height if frame.units is None else frame.units * (self.peak - self.cost)
        )
        self.height = usual if frame.height is None else frame.height
        self.depth = abs(self.height)
        """About how much a bad price loses. Drifts of the level are measured against it."""

    @staticmethod
    def mean(price: float, state: State) -> float:
        raise NotImplementedError

    def shape(self, morph: Path) -> tuple[Path, ...]:
        return ()

    def top(self, shift: Path, level: Path) -> tuple[Path, Path]:
        return self.peak + shift, self.height + level

    def states(
        self, count: int, shift: Path, level: Path, morph: Path, factor: Path = 1.0
    ) -> Floats:
        columns = self.cost, *self.top(shift, level), *self.shape(morph)
        states = np.empty((count, len(columns)))
        for place, column in enumerate(columns):
            states[:, place] = column * factor if place in self.amounts else column
        return states

    def summits(self, states: Floats) -> Floats:
        """By state, the prices of the curve's hilltops, in range or not."""
        return states[:, PEAK, None]


class Parabola(Curve):
    """height - curvature · (price - peak)². A morph doubles the curvature."""

    default_height = 1700.0
    amounts = HEIGHT, SHAPE

    def __init__(self, frame: Frame, curvature: float | None = None) -> None:
        super().__init__(frame)
        usual = (400 if frame.units is None else self.depth) / self.width**2
        self.curvature = checks.positive("curvature", usual if curvature is None else curvature)
        self.depth = self.curvature * self.width**2 / 4

    @staticmethod
    def mean(price: float, state: State) -> float:
        return state[HEIGHT] - state[SHAPE] * (price - state[PEAK]) * (price - state[PEAK])

    def shape(self, morph: Path) -> tuple[Path, ...]:
        return (self.curvature * (1 + morph),)


class FlatStretch(Curve):
    """A parabolic hill on a flat floor at a third of its height. A morph halves its `radius`."""

    default_peak = 0.7
    amounts = HEIGHT, SHAPE + 1

    def __init__(self, frame: Frame, radius: float | None = None) -> None:
        super().__init__(frame)
        self.radius = checks.positive("radius", self.width / 4 if radius is None else radius)

    @staticmethod
    def mean(price: float, state: State) -> float:
        distance = (price - state[PEAK]) / state[SHAPE]
        return state[HEIGHT] - state[SHAPE + 1] * min(distance * distance, 1.0)

    def shape(self, morph: Path) -> tuple[Path, ...]:
        return self.radius / (1 + morph), self.depth * 2 / 3


class TwoHills(Curve):
    """The higher of two bells of standard deviation `radius`.

    The second stands `gap` to the right, at `ratio` times the height. A morph swaps their heights.
    """

    default_peak = 0.3
    amounts = HEIGHT, SHAPE + 4

    def __init__(
        self,
        frame: Frame,
        gap: float | None = None,
        radius: float | None = None,
        ratio: float = 0.7,
    ) -> None:
        super().__init__(frame)
        self.gap = checks.number("gap", 0.45 * self.width if gap is None else gap)
        self.radius = checks.positive("radius", 0.12 * self.width if radius is None else radius)
        self.ratio = checks.number("ratio", ratio, 0, 1)

    @staticmethod
    def mean(price: float, state: State) -> float:
        first = (price - state[PEAK]) / state[SHAPE]
        second = (price - state[PEAK] - state[SHAPE + 1]) / state[SHAPE]
        hills = max(
            state[SHAPE + 2] * math.exp(-first * first / 2),
            state[SHAPE + 3] * math.exp(-second * second / 2),
        )
        return state[HEIGHT] + state[SHAPE + 4] * (hills - 1)

    def shape(self, morph: Path) -> tuple[Path, ...]:
        swapped = morph * (1 - self.ratio)
        return self.radius, self.gap, 1 - swapped, self.ratio + swapped, self.depth

    def summits(self, states: Floats) -> Floats:
        return states[:, PEAK, None] + np.array([0, self.gap])


class OwnCurve(Curve):
    """A user's function of the price. A drift slides it sideways and adds to it.

    It is called only with prices in range: beyond that, the end values carry on. Its hilltops are
    found on a grid of 2,001 prices, and then refined.
    """

    compilable = False
    amounts = HEIGHT, SHAPE

    def __init__(self, frame: Frame, function: Callable[[float], float]) -> None:
        from scipy.optimize import minimize_scalar

        if frame.peak is not None or frame.height is not None:
            raise TypeError("a curve that is a function has its own peak and height")
        super().__init__(frame)
        self.function = function
        prices = np.linspace(self.low, self.high, 2001)
        values = np.array([self.value(price) for price in prices])
        tops = [self.low, self.high]
        for i in np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])):
            near, exact = (prices[i], prices[i + 2]), {"xatol": self.width * 1e-10}
            found = minimize_scalar(lambda p: -self.value(p), bounds=near, options=exact)
            tops.append(max(found.x, prices[i + 1], key=self.value))
        self.peak = max(tops, key=self.value)
        self.offsets = np.array(tops) - self.peak
        self.height, self.depth = 0.0, float(np.ptp(values))

    def value(self, price: float) -> float:
        price = float(min(max(price, self.low), self.high))
        return checks.number(f"the curve's value at {price:g}", self.function(price))

    def mean(self, price: float, state: State) -> float:  # type: ignore[override]
        return state[SHAPE] * self.value(price - (state[PEAK] - self.peak)) + state[HEIGHT]

    def shape(self, morph: Path) -> tuple[Path, ...]:
        return (1.0,)

    def summits(self, states: Floats) -> Floats:
        ends = np.broadcast_to([self.low, self.high], (len(states), 2))
        return np.hstack([states[:, PEAK, None] + self.offsets, ends])
