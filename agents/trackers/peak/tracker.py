"""The agent: it turns prices and rewards into the filter's units, and joins the parts."""

import math
from typing import Any

from gymnasium import Space

from agents.compiled import compiled
from agents.live.record import Record
from agents.prices.base import PriceAgent
from agents.trackers.peak.filter import Filter
from agents.trackers.peak.opening import Opening
from agents.trackers.peak.pool import Pool
from agents.trackers.peak.probes import Probes
from agents.trackers.peak.summit import Summit

GOLDEN = (math.sqrt(5) - 1) / 2
SPREAD = 0.8
"""The first prices are scattered over this share of the range, by steps of the golden ratio."""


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
    summit: Summit
    probes: Probes
    phase: float
    side: int
    record: Record

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        self.opening, self.pool, self.model = Opening(), Pool(), Filter()
        self.summit, self.probes = Summit(), Probes()
        self.record = Record()

    @compiled
    def advance(self) -> None:
        """Decisions come in pairs, one on each side. A random order defeats rhythms in demand."""
        self.side = int(2 * self.rng.uniform()) if self.clock % 2 else 1 - self.side
        if not self.opening.unit:
            self.phase = (self.rng.uniform() if self.clock == 1 else self.phase + GOLDEN) % 1

    @compiled
    def choose(self) -> float:
        x = (
            self.probes.pick(self.side, self.rng)
            if self.opening.unit
            else SPREAD * (2 * self.phase - 1)
        )
        return self.price_at(x)

    @compiled
    def learn(self, price: float, reward: float, step: int) -> None:
        opening, pool, model, summit = self.opening, self.pool, self.model, self.summit
        self.record.add(step, price, reward)
        x = 2 * (price - self.low) / (self.high - self.low) - 1
        refit = opening.due > 0 and opening.add(x, reward)
        if refit:
            opening.fit(model, step)
        elif opening.unit and self.gather(x, opening.in_units(reward), step):
            model.absorb(pool, summit.peak, summit.rival)
        else:
            return
        pool.clear()
        summit.survey(model, self.clock)
        self.probes.plan(model, summit)
        if refit:
            model.locality.height = model.locality.latest = model.forecast(summit.peak)[0]

    @compiled
    def gather(self, x: float, value: float, step: int) -> bool:
        """Put a reward in the pool, and tell whether the filter should now take the pool in."""
        pool, noise, i = self.pool, self.model.noise, self.pool.find(x)
        if i == pool.size:
            pool.open(x, *self.model.forecast(x))
        sd = math.sqrt(noise.variance + pool.doubts[i])
        error = sd * noise.tame((value - pool.forecasts[i]) / sd)
        return pool.add(i, error, step, noise.variance) or noise.outlier > 0

    @compiled
    def price_at(self, x: float) -> float:
        return self.clip(self.low + (x + 1) / 2 * (self.high - self.low))

    def belief(self) -> dict[str, Any]:
        return {
            "best_action": self.price_at(self.summit.peak),
            "uncertainty": self.summit.uncertainty() * (self.high - self.low) / 2,
            "change_probability": self.model.change_probability(),
        }
