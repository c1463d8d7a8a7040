"""A price problem: a curve, a drift and a noise, freely combined."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from bandit_envs import checks, parts
from bandit_envs.arrays import Floats
from bandit_envs.base import MAX_ARMS
from bandit_envs.noise import FOR_PRICES, Sales, make_noise
from bandit_envs.payoff import MEAN, best_columns, machine_code
from bandit_envs.prices import curves, demand
from bandit_envs.prices.drifts import DRIFTS, Drift, Movement, Ramps
from bandit_envs.simulated import Course, SimulatedEnv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CURVES: dict[str, type[curves.Curve]] = {
    "parabola": curves.Parabola,
    "linear": demand.Linear,
    "exponential": demand.Exponential,
    "logit": demand.Logit,
    "constant-elasticity": demand.ConstantElasticity,
    "two-hills": curves.TwoHills,
    "flat-stretch": curves.FlatStretch,
}


class DriftingPriceEnv(SimulatedEnv):
    """A price-profit curve whose peak drifts; by default, that of Berens (2016).

    ## Action
    The price: a `Box` of shape (1,) over `price_range`. A finite price outside it is clipped.

    ## Reward
    The curve's profit at that price, with noise. The defaults give equation 2 of the thesis,
    -0.04 price² + 12 price + 800, with normal noise of standard deviation 5 and the peak moving
    150, 140, 160, 130, 170. Regret is against the best price in range.

    ## Arguments
    A part is a name, or a dict with its parameters: `{"kind": "seasonal", "period": 1000}`.

    - `curve="parabola"`: or `linear`, `exponential`, `logit`, `constant-elasticity` (the demand
      under a profit curve), `two-hills`, `flat-stretch`, or a function of the price.
    - `drift="ramps"`: or `none`, `jumps`, `seasonal`, `random-walk`, `level`, `reshape`, `swap`; a
      list of these, which add up; or a list of ramps `(from, to, shift)`. The thesis' ramps are
      `[(2000, 2400, -10), (3400, 4200, 20), (5200, 6400, -30), (7400, 9000, 40)]`.
    - `noise=5`: a standard deviation, or `heavy-tailed`, `poisson`, `sale`, `purchases`.
    - `price_range=(100, 200)`. Defaults that are measured in prices stretch with it.
    - `peak=150`: where the peak starts.
    - `height`: the profit there; 1,700 for the parabola (100 in the thesis' figures), else 100.
    - `cost=80`: of one unit, for profit curves and sales.
    - `horizon=10_000`. It does not stretch the drift.

    The observation, the end and `info` are those of `BanditEnv` and `SimulatedEnv`.
    """

    def __init__(
        self,
        curve: Any = "parabola",
        drift: Any = "ramps",
        noise: Any = 5,
        price_range: tuple[float, float] = (100, 200),
        peak: float | None = None,
        height: float | None = None,
        cost: float | None = None,
        horizon: int = 10_000,
        render_mode: str | None = None,
    ) -> None:
        low, high = checks.table("price_range", price_range, "(low, high)", 2).tolist()
        checks.positive("the width of price_range", high - low)
        self.price_range = low, high
        super().__init__(self.make_space(), horizon, render_mode)
        self.compose(curve, drift, noise, peak, height, cost)
        self.fixed = not any(part.random for part in self.drifts)

    def compose(
        self, curve: Any, drift: Any, noise: Any, peak: Any, height: Any, cost: Any
    ) -> None:
        low, high = self.price_range
        if cost is None:
            cost = cost_below(low, (high - low) / 5)
        self.noise = make_noise(noise, FOR_PRICES)
        frame = curves.Frame(
            low,
            high,
            cost=checks.number("cost", cost),
            peak=None if peak is None else checks.number("peak", peak),
            height=None if height is None else checks.number("height", height),
            units=self.noise.units if isinstance(self.noise, Sales) else None,
        )
        self.curve: curves.Curve
        if callable(curve):
            self.curve = curves.OwnCurve(frame, curve)
        else:
            self.curve = parts.build("curve", curve, CURVES, frame)
        self.mean, self.compilable = self.curve.mean, self.curve.compilable
        self.drifts = make_drifts(drift, self.curve)

    def make_space(self) -> spaces.Box | spaces.Discrete:
        return spaces.Box(*self.price_range, shape=(1,), dtype=np.float64)

    def begin(self) -> None:
        for drift in self.drifts:
            drift.begin(self.generators)

    def course(self, start: int, steps: int) -> Course:
        movement, *others = (drift.move(start, steps) for drift in self.drifts)
        for other in others:
            movement = Movement(*map(np.add, movement, other))
        fresh = np.zeros(steps + 1, bool)
        fresh[0] = True
        for path in movement:
            if isinstance(path, np.ndarray):
                fresh[1:] |= path[1:] != path[:-1]
        paths = (path[fresh] if isinstance(path, np.ndarray) else path for path in movement)
        states = self.curve.states(int(np.count_nonzero(fresh)), *paths)
        summits = self.curve.summits(states).clip(*self.price_range)
        if summits.shape[1] > 1:
            summits = np.take_along_axis(summits, self.best_of(states, summits)[:, None], axis=1)
        return Course(fresh[1:], states, summits[:, 0])

    def best_of(self, states: Floats, prices: Floats) -> Any:
        """For each state, which of the prices in its row is the best."""
        if self.compilable:
            return best_columns(machine_code(self.mean, MEAN).address, states, prices)
        rows = zip(states.tolist(), prices.tolist(), strict=True)
        return np.argmax(
            [[self.mean(price, state) for price in row] for state, row in rows], axis=1
        )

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
    """The price-profit curve with no drift.

    As `DriftingPriceEnv`, with `drift="none"`.
    """

    def __init__(self, drift: Any = "none", **settings: Any) -> None:
        super().__init__(drift=drift, **settings)


class DriftingPriceDiscreteEnv(DriftingPriceEnv):
    """The drifting curve, played on a grid of prices.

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
        """The best price on the grid is next to one of the curve's hilltops."""
        summits = self.curve.summits(course.states)
        above = self.points.searchsorted(summits).clip(1, self.n_prices - 1)
        nearby = np.hstack([above - 1, above])
        return nearby[np.arange(len(nearby)), self.best_of(course.states, self.points[nearby])]


def cost_below(lowest_price: float, margin: float) -> float:
    """The cost that leaves this margin, but at least half of a positive price."""
    cost = lowest_price - margin
    return max(cost, lowest_price / 2) if lowest_price > 0 else cost


def make_drifts(named: Any, curve: curves.Curve) -> list[Drift]:
    """From one drift, a list of drifts or a list of ramps."""
    if not isinstance(named, list | tuple | np.ndarray):
        return [parts.build("drift", named, DRIFTS, curve)]
    if len(named) == 0:
        return [Drift(curve)]
    if isinstance(named[0], str | Mapping):
        return [parts.build("drift", one, DRIFTS, curve) for one in named]
    return [Ramps(curve, list(named))]
