"""The agent: it turns prices and rewards into the filter's units, and joins the parts."""

import math
from typing import Any

from gymnasium import Space

from agents.compiled import compiled
from agents.prices.base import PriceAgent
from agents.trackers.peak.filter import Filter
from agents.trackers.peak.opening import Opening
from agents.trackers.peak.pool import PRICES, Pool
from agents.trackers.peak.probes import Probes

GOLDEN = (math.sqrt(5) - 1) / 2
FARTHEST = 1e30
"""Rewards are kept within this many units of the first ones, so that no variance overflows."""


class PeakTracker(PriceAgent, name="peak-tracker"):
    """Track the whole profit curve, and probe as far from its peak as doubt warrants. No settings.

    A switching Kalman filter holds the curve, its sideways velocity and the trend of its level. It
    learns the noise, and how often the curve glides, jumps, rises or changes shape. The equations
    and the limits are in docs/peak-tracker.md.

    `belief()` has `best_action`; `uncertainty`, the standard deviation of the best price; and
    `change_probability`, that the curve is gliding or has lately jumped or changed shape.
    """

    opening: Opening
    pool: Pool
    model: Filter
    probes: Probes
    phase: float
    side: int

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        self.opening, self.pool, self.model, self.probes = Opening(), Pool(), Filter(), Probes()
        self.probes.uncertainty = 1 / math.sqrt(3)

    @compiled
    def advance(self) -> None:
        """Decisions come in pairs, one on each side. A random order defeats rhythms in demand."""
        self.side = int(2 * self.rng.uniform()) if self.clock % 2 else 1 - self.side
        if not self.opening.unit:
            self.phase = (self.rng.uniform() if self.clock == 1 else self.phase + GOLDEN) % 1

    @compiled
    def choose(self) -> float:
        x = self.probes.pick(self.side, self.rng) if self.opening.unit else 2 * self.phase - 1
        return self.price_at(x)

    @compiled
    def learn(self, price: float, reward: float, step: int) -> None:
        opening, pool, model = self.opening, self.pool, self.model
        x = 2 * (price - self.low) / (self.high - self.low) - 1
        if opening.due and opening.add(x, reward):
            opening.fit(model, step)
            self.replan()
        elif opening.unit:
            if pool.find(x) == PRICES:
                self.absorb()
            i = pool.find(x)
            if i == pool.size:
                pool.open(x, *model.forecast(x))
            value = min(max((reward - opening.origin) / opening.unit, -FARTHEST), FARTHEST)
            sd = math.sqrt(model.noise.variance + pool.doubts[i])
            error = sd * model.noise.tame((value - pool.forecasts[i]) / sd)
            if pool.add(i, error, step, model.noise.variance) or model.noise.outlier:
                self.absorb()

    @compiled
    def absorb(self) -> None:
        self.model.absorb(self.pool, self.probes.peak)
        self.replan()

    @compiled
    def replan(self) -> None:
        self.pool.clear()
        self.probes.plan(self.model, self.clock)

    @compiled
    def price_at(self, x: float) -> float:
        return self.clip(self.low + (x + 1) / 2 * (self.high - self.low))

    def belief(self) -> dict[str, Any]:
        return {
            "best_action": self.price_at(self.probes.peak),
            "uncertainty": self.probes.uncertainty * (self.high - self.low) / 2,
            "change_probability": self.model.change_probability(),
        }
