"""A price problem that is drawn anew from each seed."""

from typing import Any

import numpy as np

from bandit_envs import checks
from bandit_envs.draws import Draw
from bandit_envs.prices.drifting import CURVES, DriftingPriceEnv, cost_below


class RandomPriceEnv(DriftingPriceEnv):
    """A curve, units, drift and noise that are all drawn at `reset`, so none can be memorised.

    - The curve is any of the seven, with a random peak, width and cost.
    - The peak stays put, follows ramps, jumps, swings, wanders or is reshaped, at a random pace,
      and may reach a bound. Two hills swap half the time. The level swings half the time.
    - The noise is Gaussian or heavy-tailed, at 2% to 25% of the curve's depth; or Poisson or
      single sales.
    - The curve's depth is from 10 to 1,000, and a parabola's height is unrelated to it. So regret
      differs widely between seeds: compare agents by their ratio to `random` on each seed.

    `realistic=True` also draws what a shop's data has: sparse sales, buyers at one end of the range
    only, a hill that comes back after a calm, a ladder, shared levels and bad spells.

    A space cannot change between episodes, so `price_range=(100, 200)` is an argument, as is
    `horizon=10_000`. `problem` holds the drawn arguments of `DriftingPriceEnv`, which describes all
    the rest.
    """

    def __init__(
        self,
        price_range: tuple[float, float] = (100, 200),
        horizon: int = 10_000,
        render_mode: str | None = None,
        realistic: bool = False,
    ) -> None:
        super().__init__(price_range=price_range, horizon=horizon, render_mode=render_mode)
        self.realistic = checks.flag("realistic", realistic)

    def begin(self) -> None:
        kind = RealisticDraw if self.realistic else PriceDraw
        self.problem = kind(self.generators(1)[0], *self.price_range, self.horizon).problem()
        self.compose(**self.problem)
        super().begin()


class PriceDraw(Draw):
    def __init__(self, rng: np.random.Generator, low: float, high: float, horizon: int) -> None:
        super().__init__(rng, horizon)
        self.low, self.width = low, high - low

    def problem(self) -> dict[str, Any]:
        rng, low, width = self.rng, self.low, self.width
        kind = self.pick([name for name in CURVES if name != "constant-elasticity" or low > 0])
        cost = cost_below(low, width * rng.uniform(0, 0.5))
        peak, depth = low + width * rng.uniform(0.15, 0.85), self.scale(10, 1000)
        noise = self.noise(depth)
        height = None if "units" in noise else depth
        curve: dict[str, Any] = {"kind": kind}
        if kind == "parabola" and height:
            curve["curvature"], height = 4 * depth / width**2, depth * rng.uniform(-5, 20)
        elif kind == "logit":
            curve["steepness"] = self.scale(2, 8)
        elif kind == "flat-stretch":
            curve["radius"] = width * rng.uniform(0.15, 0.4)
        elif kind == "two-hills":
            gap = width * rng.uniform(0.3, 0.5) * (1 if peak < low + width / 2 else -1)
            curve |= {"gap": gap, "radius": abs(gap) * rng.uniform(0.2, 0.4)}
            curve["ratio"] = rng.uniform(0.5, 0.85)
        drifts = [self.drift(peak, peak - cost)]
        if rng.random() < 0.5:
            drifts.append({"kind": "level", "period": self.scale(1000, 10_000)})
        if kind == "two-hills" and rng.random() < 0.5:
            drifts = [{"kind": "swap", "every": round(self.scale(1500, 5000))}, *drifts[1:]]
        return {
            "curve": curve,
            "drift": drifts,
            "noise": noise,
            "peak": peak,
            "height": height,
            "cost": cost,
        }

    def noise(self, depth: float) -> dict[str, Any]:
        kind = self.pick(["gaussian"] * 3 + ["heavy-tailed", "poisson", "sale"])
        if kind in ("poisson", "sale"):
            units = self.scale(2, 100) if kind == "poisson" else self.rng.uniform(0.1, 0.4)
            return {"kind": kind, "units": units}
        return {
            "kind": kind,
            "sd" if kind == "gaussian" else "scale": depth * self.scale(0.02, 0.25),
        }

    def drift(self, peak: float, margin: float) -> dict[str, Any]:
        rng, width = self.rng, self.width
        match kind := self.pick(["none", "ramps", "jumps", "seasonal", "random-walk", "reshape"]):
            case "ramps":
                pace = max(self.scale(500, 2500), self.horizon / 1000)
                count = int(self.horizon / pace) + 1
                draws = rng.random((count, 3))
                times = (pace * (0.05 + draws[:, :2])).cumsum().reshape(count, 2)
                shifts = np.diff(self.low + width * draws[:, 2], prepend=peak)
                return {"kind": kind, "ramps": np.column_stack([times, shifts]).tolist()}
            case "jumps":
                return {"kind": kind, "every": round(self.scale(1000, 5000))}
            case "seasonal":
                amplitude = width * rng.uniform(0.05, 0.3) * rng.choice([-1, 1]).item()
                return {"kind": kind, "amplitude": amplitude, "period": self.scale(2000, 20_000)}
            case "random-walk":
                return {"kind": kind, "sd": width * self.scale(5e-4, 5e-3)}
            case "reshape":
                start, shift = rng.uniform(500, 6000), min(width, margin) * rng.uniform(0.1, 0.3)
                return {
                    "kind": kind,
                    "shift": shift,
                    "steps": (start, start + self.scale(100, 3000)),
                }
        return {"kind": kind}


class RealisticDraw(PriceDraw):
    def problem(self) -> dict[str, Any]:
        problem = super().problem()
        match kind := self.pick(["plain"] * 6 + ["sparse"] * 2 + ["one end", "comeback"]):
            case "sparse":
                problem |= self.sparse()
            case "one end":
                problem |= self.one_end()
            case "comeback":
                problem |= self.comeback()
        if kind != "one end" and self.rng.random() < 0.15:
            problem["ladder"] = self.width / int(self.rng.integers(5, 21))
        height, noise = problem["height"], problem["noise"]
        usual = height or noise["units"] * (problem["peak"] - problem["cost"])
        # Profit comes and goes with the customers; a parabola's height is arbitrary.
        if problem["curve"]["kind"] != "parabola" or height is None:
            problem["drift"] += self.levels()
        return problem | {"noise": [noise, *self.spells(abs(usual))]}

    def sparse(self) -> dict[str, Any]:
        """One visitor a step, who seldom buys."""
        cost = cost_below(self.low, self.width * self.rng.uniform(0.05, 0.3))
        peak = self.low + self.width * self.rng.uniform(0.15, 0.7)
        return {
            "curve": self.demand(),
            "drift": [self.drift(peak, peak - cost)],
            "noise": {"kind": "sale", "units": self.scale(0.02, 0.15)},
            "peak": peak,
            "height": None,
            "cost": cost,
        }

    def one_end(self) -> dict[str, Any]:
        """Only the lowest prices find buyers."""
        return {
            "curve": self.pick([{"kind": "linear"}, {"kind": "logit", "steepness": 6}]),
            "drift": [{"kind": "random-walk", "sd": self.width * self.scale(1e-5, 3e-4)}],
            "noise": {"kind": "poisson", "units": self.scale(1, 30)},
            "peak": self.low + self.width * self.scale(0.03, 0.12),
            "height": None,
            "cost": cost_below(self.low, self.width * self.rng.uniform(0, 0.02)),
        }

    def comeback(self) -> dict[str, Any]:
        side, depth = self.pick([-1, 1]), self.scale(10, 1000)
        gap = self.width * self.rng.uniform(0.3, 0.5)
        hills = {"gap": side * gap, "radius": gap * self.rng.uniform(0.2, 0.4)}
        return {
            "curve": {"kind": "two-hills", "ratio": self.rng.uniform(0.5, 0.85), **hills},
            "drift": [{"kind": "comeback", "calm": self.moment()}],
            "noise": {"kind": "gaussian", "sd": depth * self.scale(0.02, 0.25)},
            "peak": self.low + self.width * (0.5 - side * self.rng.uniform(0.1, 0.35)),
            "height": depth,
        }

    def demand(self) -> dict[str, Any]:
        logit = {"kind": "logit", "steepness": self.scale(2, 8)}
        return self.pick([{"kind": "linear"}, {"kind": "exponential"}, logit])
