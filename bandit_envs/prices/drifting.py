"""The drifting price-profit curve of Berens (2016)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from bandit_envs import checks
from bandit_envs.arrays import Floats
from bandit_envs.base import MAX_ARMS
from bandit_envs.noise import Gaussian
from bandit_envs.payoff import State
from bandit_envs.simulated import Course, SimulatedEnv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

THESIS_RAMPS = ((2000, 2400, -0.1), (3400, 4200, 0.2), (5200, 6400, -0.3), (7400, 9000, 0.4))
"""From, to, and the shift as a share of the price range."""


def parabola(price: float, state: State) -> float:
    peak, height, curvature = state[0], state[1], state[2]
    return height - curvature * (price - peak) * (price - peak)


class DriftingPriceEnv(SimulatedEnv):
    """A price-profit parabola whose peak drifts.

    ## Action
    The price: a `Box` of shape (1,) over `price_range`. A finite price outside it is clipped.

    ## Reward
    `height - curvature · (price - peak_t)²`, plus normal noise. The defaults give equation 2 of the
    thesis, -0.04 price² + 12 price + 800, with the peak moving 150, 140, 160, 130, 170. Regret is
    against the best price in range.

    ## Arguments
    - `price_range=(100, 200)`. The defaults of the next three stretch with it.
    - `peak=150`: where the peak starts.
    - `curvature=0.04`.
    - `drift`: ramps `(from, to, shift)`, each moving the peak evenly over steps `from + 1` to `to`.
      Steps count from 1. The default is the thesis': `[(2000, 2400, -10), (3400, 4200, 20),
      (5200, 6400, -30), (7400, 9000, 40)]`, whatever the horizon.
    - `height=1700`: the profit at the peak. The thesis' figures use 100.
    - `noise=5`: the standard deviation.
    - `horizon=10_000`.

    The observation, the end and `info` are those of `BanditEnv` and `SimulatedEnv`.
    """

    def __init__(
        self,
        price_range: tuple[float, float] = (100, 200),
        peak: float | None = None,
        curvature: float | None = None,
        drift: Sequence[tuple[int, int, float]] | None = None,
        height: float = 1700,
        noise: float = 5,
        horizon: int = 10_000,
        render_mode: str | None = None,
    ) -> None:
        low, high = checks.table("price_range", price_range, "(low, high)", 2).tolist()
        width = checks.positive("the width of price_range", high - low)
        self.price_range = low, high
        super().__init__(self.make_space(), horizon, render_mode)
        self.mean, self.noise = parabola, Gaussian(noise)
        self.peak = checks.number("peak", (low + high) / 2 if peak is None else peak)
        self.height = checks.number("height", height)
        self.curvature = checks.positive(
            "curvature", 400 / width**2 if curvature is None else curvature
        )
        if drift is None:
            drift = [(start, end, share * width) for start, end, share in THESIS_RAMPS]
        self._times, self._shifts = corners(drift)

    def make_space(self) -> spaces.Box | spaces.Discrete:
        return spaces.Box(*self.price_range, shape=(1,), dtype=np.float64)

    def course(self, start: int, steps: int) -> Course:
        times = np.arange(start, start + steps + 1, dtype=float)
        times[0] = max(start, 1)
        shifts = np.interp(times, self._times, self._shifts)
        changed = shifts[1:] != shifts[:-1]
        peaks = self.peak + shifts[np.concatenate([[True], changed])]
        states = np.empty((len(peaks), 3))
        states[:, 0], states[:, 1], states[:, 2] = peaks, self.height, self.curvature
        return Course(changed, states, peaks.clip(*self.price_range))

    def draw(self, axes: "Axes") -> None:
        state, optimum = self.now()
        prices = np.linspace(*self.price_range, 200)
        axes.plot(prices, [self.mean(price, state) for price in prices], color="steelblue")
        axes.axvline(optimum, color="steelblue", linestyle=":", label="best price")
        if self.last is not None:
            action, reward = self.last
            price = action if self.points is None else self.points[int(action)]
            axes.plot(price, reward, "o", color="crimson", label="last reward")
        axes.set(xlabel="price", ylabel="profit", xlim=self.price_range)


class StaticPriceEnv(DriftingPriceEnv):
    """The price-profit parabola with no drift.

    As `DriftingPriceEnv`, with the same arguments apart from `drift`.
    """

    def __init__(self, **settings: Any) -> None:
        if "drift" in settings:
            raise TypeError("StaticPrice-v0 has no drift; use DriftingPrice-v0")
        super().__init__(drift=(), **settings)


class DriftingPriceDiscreteEnv(DriftingPriceEnv):
    """The drifting parabola, played on a grid of prices.

    ## Action
    `Discrete(n_prices)`: one of `n_prices=21` evenly spaced prices, both ends included.

    `info["best_action"]` is the best price on the grid, but regret is against the true optimum, so
    it includes the cost of the grid. All else is as in `DriftingPriceEnv`.
    """

    points: Floats

    def __init__(self, n_prices: int = 21, **settings: Any) -> None:
        self.n_prices = checks.integer("n_prices", n_prices, 2, MAX_ARMS)
        super().__init__(**settings)
        self.points = np.linspace(*self.price_range, self.n_prices)

    def make_space(self) -> spaces.Discrete:
        return spaces.Discrete(self.n_prices)

    def best_actions(self, course: Course) -> Floats:
        return np.interp(course.optima, self.points, np.arange(self.n_prices)).round()


def corners(ramps: Sequence[tuple[int, int, float]]) -> tuple[Floats, Floats]:
    """The steps at which ramps begin or end, and the total shift at each."""
    if isinstance(ramps, list | tuple) and not ramps:
        return np.zeros(1), np.zeros(1)
    table = checks.table("drift", ramps, "a list of (from, to, shift)", None, 3)
    starts, ends, shifts = table.T
    if not ((starts >= 0).all() and (starts < ends).all() and (ends[:-1] <= starts[1:]).all()):
        raise ValueError(
            f"the ramps of drift must be in order and must not overlap: {ramps!r:.200}"
        )
    totals = np.concatenate([[0], shifts.cumsum()])
    return table[:, :2].ravel(), np.column_stack([totals[:-1], totals[1:]]).ravel()
