"""The agent: it turns prices and rewards into the filter's units, and joins the parts."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from gymnasium import Space

from agents.algorithm import State
from agents.compiled import compiled
from agents.live.record import Record
from agents.prices.base import PriceAgent
from agents.trackers.peak.basis import FREQUENCY, WAVES
from agents.trackers.peak.changes import KINDS
from agents.trackers.peak.filter import Filter
from agents.trackers.peak.fitted import FITTED
from agents.trackers.peak.minibatch import MiniBatch
from agents.trackers.peak.opening import Opening
from agents.trackers.peak.optimum import Optimum
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.probes import Probes
from agents.trackers.peak.renames import renamed

GOLDEN = (math.sqrt(5) - 1) / 2
SPREAD = 0.8
"""The first prices are scattered over this share of the range, by steps of the golden ratio."""


class PeakTracker(PriceAgent, name="peak-tracker"):
    """Track the whole profit curve, and probe as far from its peak as is worthwhile. No settings.

    A switching Kalman filter holds the curve, its sideways velocity and the trend of its level. It
    learns the noise, and how often the curve glides, jumps, rises or changes shape. The equations
    and the limits are in docs/peak-tracker.md.

    `belief()` has `best_action`; `uncertainty`, the standard deviation of the best price; and
    `change_probability`, that the curve is gliding or has lately jumped or changed shape.
    """

    state_version = 2
    basis: ClassVar[dict[str, Any]] = {"waves": WAVES, "frequency": FREQUENCY, "kinds": KINDS}
    prior_values: ClassVar[Mapping[str, float]] = FITTED
    """The fitting script tries others, in a subclass."""

    opening: Opening
    batch: MiniBatch
    model: Filter
    optimum: Optimum
    probes: Probes
    phase: float
    side: int
    record: Record

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        priors = Priors(self.prior_values)
        self.opening, self.batch, self.model = Opening(), MiniBatch(), Filter(priors)
        self.optimum, self.probes = Optimum(), Probes(priors)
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
        opening, batch, model, optimum = self.opening, self.batch, self.model, self.optimum
        self.record.add(step, price, reward)
        x = 2 * (price - self.low) / (self.high - self.low) - 1
        refit = opening.due > 0 and opening.add(x, reward)
        if refit:
            opening.fit(model, step)
        elif opening.unit and self.gather(x, opening.in_units(reward), step):
            model.update(batch, optimum.peak, optimum.challenger)
        else:
            return
        batch.clear()
        optimum.locate(model, self.clock)
        self.probes.plan(model, optimum)
        if refit:
            model.local_change.height = model.local_change.latest = model.forecast(optimum.peak)[0]

    @compiled
    def gather(self, x: float, value: float, step: int) -> bool:
        """Put a reward in the mini-batch, and tell whether the filter should now take that in."""
        batch, noise, i = self.batch, self.model.noise, self.batch.find(x)
        if i == batch.size:
            batch.open(x, *self.model.forecast(x))
        sd = math.sqrt(noise.variance + batch.variances[i])
        error = sd * noise.winsorize((value - batch.forecasts[i]) / sd)
        return batch.add(i, error, step, noise.variance) or noise.outlier > 0

    @compiled
    def price_at(self, x: float) -> float:
        return self.clip(self.low + (x + 1) / 2 * (self.high - self.low))

    def migrate(self, state: State, version: int) -> State:
        return renamed(state)

    def belief(self) -> dict[str, Any]:
        return {
            "best_action": self.price_at(self.optimum.peak),
            "uncertainty": self.optimum.uncertainty() * (self.high - self.low) / 2,
            "change_probability": self.model.change_probability(),
        }
