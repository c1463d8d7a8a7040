"""A Kalman filter for each kind of change that may have been the latest, and their weights.

It is an interacting multiple-model filter. Belief 0 holds that nothing has happened lately. Each
other one is fed, at its kind's rate, with the overall belief as that change would leave it, and
passes its weight on to belief 0 once the change is certain.
"""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.trackers.peak.basis import SIZE, TREND, VELOCITY, differentiate, dot, terms
from agents.trackers.peak.changes import KINDS, Changes
from agents.trackers.peak.gaussians import GLIDING, STIRRED, Gaussians
from agents.trackers.peak.locality import Locality
from agents.trackers.peak.noise import Noise
from agents.trackers.peak.pool import Pool
from agents.trackers.peak.rates import Rates

OVERALL = len(KINDS)
SPARE = OVERALL + 1
TINY = 1e-30

PERSISTENCE = 4000.0
"""Velocity and trend fade over this many steps."""
SETTLING = 50.0
LINGERING = 20_000.0
"""How many steps a change keeps a belief of its own: when certain, and when doubtful."""
RECENT = 200.0
"""How many steps a change counts as recent, on average."""


class Filter(Struct):
    beliefs: Gaussians
    """One for each kind of change, then their mixture (OVERALL) and a SPARE."""
    weights: Floats
    rates: Rates
    locality: Locality
    changes: Changes
    noise: Noise
    time: float
    """The step that the beliefs are about."""
    scores: Floats
    squares: Floats
    along: Floats
    slopes: Floats

    def __init__(self) -> None:
        self.beliefs, self.changes, self.noise = Gaussians(SPARE + 1), Changes(), Noise()
        self.rates, self.locality, self.weights = Rates(), Locality(), np.zeros(OVERALL)
        self.scores, self.squares = np.zeros(OVERALL), np.zeros(OVERALL)
        self.along, self.slopes = np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def restart(self, step: int) -> None:
        """Start from the OVERALL belief, with no change in sight."""
        self.time = step
        for k in range(OVERALL):
            self.beliefs.blend(k, OVERALL, 1.0)
            self.weights[k] = TINY if k else 1.0

    @compiled
    def forecast(self, x: float) -> tuple[float, float]:
        """The mean and the variance of the curve at `x`."""
        beliefs = self.beliefs
        terms(x, self.along)
        return dot(self.along, beliefs.means[OVERALL]), beliefs.variance(OVERALL, self.along)

    @compiled
    def absorb(self, pool: Pool, peak: float, rival: float) -> None:
        elapsed = max(pool.time() - self.time, 0.0)
        steps = max(elapsed, pool.count)
        self.time += elapsed
        self.branch(steps, peak, pool.shock(self.noise.variance))
        self.unsettle(pool, peak, rival, steps)
        self.drift(elapsed)
        self.observe(pool)
        self.reweigh(steps)
        self.merge()
        squares = min(dot(self.weights, self.squares), pool.size * self.noise.limit**2)
        least = 1e-8 * (self.changes.cubic + self.changes.waves) + TINY
        self.noise.learn(pool.scatter + squares * self.noise.variance, pool.count, least)
        self.changes.measure(self.beliefs, OVERALL, steps)

    @compiled
    def branch(self, steps: float, peak: float, shock: float) -> None:
        """Allow for a change of each kind during these steps."""
        beliefs, weights, total = self.beliefs, self.weights, self.rates.total()
        calm = max(math.exp(-total * steps), TINY)
        weights[0] *= calm
        for k in range(1, OVERALL):
            pace = weights[k] ** 2 / SETTLING + 1 / LINGERING
            settled = weights[k] * calm * -math.expm1(-steps * pace)
            weights[0] += settled
            beliefs.blend(0, k, settled / weights[0])
            fresh = (1 - calm) * self.rates.per_step[k] / total
            weights[k] = weights[k] * calm - settled + fresh
            beliefs.blend(SPARE, OVERALL, 1.0)
            self.changes.apply(
                k, beliefs, SPARE, peak, self.noise.variance, shock, self.locality.unrest
            )
            beliefs.blend(k, SPARE, min(fresh / weights[k], 1.0))

    @compiled
    def unsettle(self, pool: Pool, peak: float, rival: float, steps: float) -> None:
        """Allow for the rival's height to have moved on its own."""
        locality, i = self.locality, pool.find(rival)
        variance = locality.doubt(self.beliefs.means[OVERALL], peak, rival, steps)
        if rival != peak:
            for k in range(OVERALL):
                self.beliefs.widen(k, locality.lift, variance)
            if i < pool.size:
                noise = self.noise.variance / pool.counts[i]
                locality.review(pool.errors[i], pool.doubts[i], noise)

    @compiled
    def drift(self, steps: float) -> None:
        beliefs = self.beliefs
        kept, recent = math.exp(-steps / PERSISTENCE), math.exp(-steps / RECENT)
        for k in range(OVERALL):
            beliefs.drift(k, PERSISTENCE * (1 - kept))
            beliefs.scale(k, VELOCITY, TREND, kept)
            beliefs.marks[k, GLIDING] *= kept
            beliefs.marks[k, STIRRED] *= recent

    @compiled
    def observe(self, pool: Pool) -> None:
        """Update each belief, and score it by the log of a Student's t density of its errors."""
        along = self.along
        differentiate(self.beliefs.means[OVERALL], self.slopes)
        for k in range(OVERALL):
            self.scores[k] = self.squares[k] = 0.0
        for i in range(pool.size):
            terms(pool.places[i], along)
            lead = max(pool.steps[i] - self.time, -PERSISTENCE)
            along[VELOCITY], along[TREND] = -lead * dot(along, self.slopes), lead
            value, noise = pool.forecasts[i] + pool.errors[i], self.noise.variance / pool.counts[i]
            degrees = self.noise.degrees(pool.counts[i])
            for k in range(OVERALL):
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
        for k in range(OVERALL):
            scores[k] = weights[k] * math.exp(scores[k] - top)
            total += scores[k]
        for k in range(OVERALL):
            weight = scores[k] / total + TINY
            scores[k], weights[k] = weight - weights[k], weight
        self.rates.learn(scores, steps)

    @compiled
    def merge(self) -> None:
        total = 0.0
        for k in range(OVERALL):
            total += self.weights[k]
            self.beliefs.blend(OVERALL, k, self.weights[k] / total)

    def change_probability(self) -> float:
        gliding, stirred = self.beliefs.marks[:OVERALL].T
        return float(np.clip(self.weights @ (1 - (1 - gliding) * (1 - stirred)), 0, 1))
