"""A Kalman filter for each kind of change that may have been the latest, and their weights.

It is an interacting multiple-model filter. Belief 0 holds that nothing has happened lately. Each
other one is fed, at its kind's rate, with the overall belief as that change would leave it, and
passes its weight on to belief 0 once the change is certain.
"""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.trackers.peak.basis import SIZE, TREND, VELOCITY, differentiate, dot, terms
from agents.trackers.peak.changes import KINDS, Changes
from agents.trackers.peak.gaussians import CHANGED, GLIDING, Gaussians
from agents.trackers.peak.local_change import LocalChange
from agents.trackers.peak.minibatch import MiniBatch
from agents.trackers.peak.noise import Noise
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.rates import Rates

COMBINED = len(KINDS)
SPARE = COMBINED + 1
TINY = 1e-30
RECENT = 200.0
"""How many steps a change counts as recent, on average."""


class Filter(Struct):
    priors: Constant[Priors]
    beliefs: Gaussians
    """One for each kind of change, then their mixture (COMBINED) and a SPARE."""
    weights: Floats
    rates: Rates
    local_change: LocalChange
    changes: Changes
    noise: Noise
    time: float
    """The step that the beliefs are about."""
    scores: Scratch[Floats]
    squares: Scratch[Floats]
    along: Scratch[Floats]
    slopes: Scratch[Floats]

    def __init__(self, priors: Priors) -> None:
        self.priors = priors
        self.beliefs, self.changes, self.noise = (
            Gaussians(SPARE + 1),
            Changes(priors),
            Noise(priors),
        )
        self.rates, self.local_change, self.weights = (
            Rates(priors),
            LocalChange(priors),
            np.zeros(COMBINED),
        )
        self.scores, self.squares = np.zeros(COMBINED), np.zeros(COMBINED)
        self.along, self.slopes = np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def restart(self, step: int) -> None:
        """Start from the COMBINED belief, with no change in sight."""
        self.time = step
        for k in range(COMBINED):
            self.beliefs.merge(k, COMBINED, 1.0)
            self.weights[k] = TINY if k else 1.0

    @compiled
    def forecast(self, x: float) -> tuple[float, float]:
        """The mean and the variance of the curve at `x`."""
        beliefs = self.beliefs
        terms(x, self.along)
        return dot(self.along, beliefs.means[COMBINED]), beliefs.variance(COMBINED, self.along)

    @compiled
    def update(self, batch: MiniBatch, peak: float, challenger: float) -> None:
        elapsed = max(batch.time() - self.time, 0.0)
        steps = max(elapsed, batch.count)
        self.time += elapsed
        self.mix(steps, peak, batch.excess_variance(self.noise.variance))
        self.add_local_change(batch, peak, challenger, steps)
        self.predict(elapsed)
        self.observe(batch)
        self.reweigh(steps)
        self.combine()
        squares = min(dot(self.weights, self.squares), batch.size * self.noise.threshold**2)
        least = 1e-8 * (self.changes.cubic + self.changes.waves) + TINY
        self.noise.learn(batch.scatter + squares * self.noise.variance, batch.count, least)
        self.changes.adapt_prior(self.beliefs, COMBINED, steps)

    @compiled
    def mix(self, steps: float, peak: float, excess_variance: float) -> None:
        """Allow for a change of each kind during these steps."""
        beliefs, weights, total = self.beliefs, self.weights, self.rates.total()
        calm = max(math.exp(-total * steps), TINY)
        weights[0] *= calm
        for k in range(1, COMBINED):
            pace = weights[k] ** 2 / self.priors.settling + 1 / self.priors.lingering
            settled = weights[k] * calm * -math.expm1(-steps * pace)
            weights[0] += settled
            beliefs.merge(0, k, settled / weights[0])
            fresh = (1 - calm) * self.rates.per_step[k] / total
            weights[k] = weights[k] * calm - settled + fresh
            beliefs.merge(SPARE, COMBINED, 1.0)
            self.changes.apply(
                k,
                beliefs,
                SPARE,
                peak,
                self.noise.variance,
                excess_variance,
                self.local_change.volatility,
            )
            beliefs.merge(k, SPARE, min(fresh / weights[k], 1.0))

    @compiled
    def add_local_change(
        self, batch: MiniBatch, peak: float, challenger: float, steps: float
    ) -> None:
        """Allow for the challenger's height to have moved on its own."""
        local_change, i = self.local_change, batch.find(challenger)
        variance = local_change.process_variance(
            self.beliefs.means[COMBINED], peak, challenger, steps
        )
        if challenger != peak:
            for k in range(COMBINED):
                self.beliefs.add_variance(k, local_change.direction, variance)
            if i < batch.size:
                noise = self.noise.variance / batch.counts[i]
                local_change.adapt(batch.errors[i], batch.variances[i], noise)

    @compiled
    def predict(self, steps: float) -> None:
        beliefs = self.beliefs
        kept, recent = math.exp(-steps / self.priors.persistence), math.exp(-steps / RECENT)
        for k in range(COMBINED):
            beliefs.predict(k, self.priors.persistence * (1 - kept))
            beliefs.scale(k, VELOCITY, TREND, kept)
            beliefs.indicators[k, GLIDING] *= kept
            beliefs.indicators[k, CHANGED] *= recent

    @compiled
    def observe(self, batch: MiniBatch) -> None:
        """Update each belief, and score it by the log of a Student's t density of its errors."""
        along = self.along
        differentiate(self.beliefs.means[COMBINED], self.slopes)
        for k in range(COMBINED):
            self.scores[k] = self.squares[k] = 0.0
        for i in range(batch.size):
            terms(batch.points[i], along)
            lead = max(batch.steps[i] - self.time, -self.priors.persistence)
            along[VELOCITY], along[TREND] = -lead * dot(along, self.slopes), lead
            value, noise = (
                batch.forecasts[i] + batch.errors[i],
                self.noise.variance / batch.counts[i],
            )
            degrees = self.noise.degrees(batch.counts[i])
            for k in range(COMBINED):
                square, variance = self.beliefs.observe(k, along, value, noise)
                self.scores[k] -= (
                    math.log(variance) + (degrees + 1) * math.log1p(square / degrees)
                ) / 2
                self.squares[k] += square

    @compiled
    def reweigh(self, steps: float) -> None:
        """Apply Bayes' rule, and learn the rates from what each weight gains."""
        weights, scores, top, total = self.weights, self.scores, -math.inf, 0.0
        for score in scores:
            top = max(top, score)
        for k in range(COMBINED):
            scores[k] = weights[k] * math.exp(scores[k] - top)
            total += scores[k]
        for k in range(COMBINED):
            weight = scores[k] / total + TINY
            scores[k], weights[k] = weight - weights[k], weight
        self.rates.learn(scores, steps)

    @compiled
    def combine(self) -> None:
        total = 0.0
        for k in range(COMBINED):
            total += self.weights[k]
            self.beliefs.merge(COMBINED, k, self.weights[k] / total)

    def change_probability(self) -> float:
        gliding, changed = self.beliefs.indicators[:COMBINED].T
        return float(np.clip(self.weights @ (1 - (1 - gliding) * (1 - changed)), 0, 1))
