"""An arm problem that is drawn anew from each seed."""

import math
from typing import Any

import numpy as np

from bandit_envs import checks
from bandit_envs.arms.drifting import DriftingArmsEnv
from bandit_envs.draws import Draw


class RandomArmsEnv(DriftingArmsEnv):
    """Bernoulli arms whose kind of drift, its pace and the range of means are drawn at `reset`.

    The range is all of (0, 1), a random part of it, or like click rates. `problem` holds what was
    drawn. The arguments are `n_arms=5` and `horizon=10_000`; all else is as in `DriftingArmsEnv`.

    `realistic=True` also draws what an experiment's data has: close and still arms, an arm that
    comes back after a calm, shared levels, rewards that are amounts, and bad spells. Rewards may
    then be of any size, and so may regret: compare agents by their ratio on each seed.
    """

    def __init__(
        self,
        n_arms: int = 5,
        horizon: int = 10_000,
        render_mode: str | None = None,
        realistic: bool = False,
    ) -> None:
        super().__init__(n_arms, horizon=horizon, render_mode=render_mode)
        self.realistic = checks.flag("realistic", realistic)
        if self.realistic:
            self.reward_bounds = (-math.inf, math.inf)

    def begin(self) -> None:
        draw = ArmDraw(self.generators(1)[0], self.horizon)
        self.problem = draw.realistic(self.n_arms) if self.realistic else draw.plain()
        self.compose(**self.problem)
        super().begin()


class ArmDraw(Draw):
    def plain(self) -> dict[str, Any]:
        rng = self.rng
        steps = 300 * 30 ** rng.random()  # About how long the best arm stays the best.
        drifts = [
            {"kind": "none"},
            *[{"kind": "switching", "switch_rate": 1 / steps}] * 2,
            *[{"kind": "per-arm-switching", "switch_rate": 0.5 / steps}] * 2,
            {"kind": "sinusoidal", "period": 5 * steps},
            {"kind": "random-walk", "sd": 0.2 / math.sqrt(steps)},
        ]
        width, top = rng.uniform(0.2, 0.8), rng.uniform(0.03, 0.2)
        low = rng.uniform(0, 1 - width)
        ranges = [(0, 1), (0, 1), (low, low + width), (top / 10, top)]
        return {"drift": self.pick(drifts), "mean_range": self.pick(ranges)}

    def realistic(self, n_arms: int) -> dict[str, Any]:
        rng, plain = self.rng, self.plain()
        comeback = {"kind": "comeback", "calm": self.moment(), "lead": rng.uniform(0.1, 0.4)}
        drift = self.pick([*[plain["drift"]] * 4, {"kind": "none"}, comeback])
        rate = self.scale(0.03, 0.3)
        low, high = self.pick([*[plain["mean_range"]] * 2, (rate * rng.uniform(0.3, 0.7), rate)])
        levels = self.levels()
        noise: dict[str, Any] = {"kind": "bernoulli"}
        if rng.random() < 0.35:
            size = self.scale(0.1, 1000)
            low, high = low * size, high * size
            noise = self.amounts(n_arms, low, high)
        elif levels:  # Leave the level room to rise.
            low, high = low * min(0.5 / high, 1), min(high, 0.5)
        spells = self.spells(1 if noise["kind"] == "bernoulli" else high)
        return {"drift": [drift, *levels], "mean_range": (low, high), "noise": [noise, *spells]}

    def amounts(self, n_arms: int, low: float, high: float) -> dict[str, Any]:
        """A noise for means in this range."""
        sd, rate = (high - low) * self.scale(0.2, 2), self.scale(0.03, 0.3)
        prices = high / rate * np.linspace(self.rng.uniform(0.35, 1), 1, n_arms)
        noises: list[dict[str, Any]] = [
            {"kind": "gaussian", "sd": sd},
            {"kind": "heavy-tailed", "scale": sd},
            {"kind": "purchases", "rate": rate},
            {"kind": "sale", "prices": prices.tolist()},
        ]
        return self.pick(noises)
