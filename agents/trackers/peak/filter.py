"""A Kalman filter for each kind of change that may have been the latest, and their weights.

It is an interacting multiple-model filter. Belief 0 holds that nothing has happened lately. Each
other one is fed, at its kind's rate, with the overall belief as that change would leave it, and
passes its weight on to belief 0 once the change is certain.
"""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.basis import (
    COUPLING,
    LEVEL,
    SCALING,
    SIZE,
    TREND,
    VELOCITY,
    differentiate,
    dot,
    terms,
)
from agents.trackers.peak.changes import KINDS, Changes
from agents.trackers.peak.gaussians import CHANGED, GLIDING, Gaussians
from agents.trackers.peak.height import Height
from agents.trackers.peak.local_change import LocalChange
from agents.trackers.peak.minibatch import PRICES, MiniBatch
from agents.trackers.peak.noise import Noise
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.rates import SLOW, Rates

COMBINED = len(KINDS)
SPARE = COMBINED + 1
TINY = 1e-30
SCALING_STEP = 0.05
"""The depth follows the height in steps of this many sizes, which saves time."""
NOISELESS = 0.02
"""Less noise than this, in sizes, is as good as none."""
SPARSE_DEGREES = 100.0
RECENT = 200.0
"""How many steps a change counts as recent, on average."""


class Filter(Struct):
    priors: Constant[Priors]
    beliefs: Gaussians
    """One for each kind of change, then their mixture (COMBINED) and a SPARE."""
    weights: Floats
    rates: Rates
    height: Height
    local_change: LocalChange
    changes: Changes
    noise: Noise
    time: float
    """The step that the beliefs are about."""
    changed_at: float
    """The step at which a change last became more likely than not."""
    scores: Scratch[Floats]
    squares: Scratch[Floats]
    along: Scratch[Floats]
    slopes: Scratch[Floats]

    def __init__(self, priors: Priors) -> None:
        self.priors, self.beliefs, self.weights = priors, Gaussians(SPARE + 1), np.zeros(COMBINED)
        self.changes, self.rates, self.noise = Changes(priors), Rates(priors), Noise(priors)
        self.height, self.local_change = Height(priors), LocalChange(priors)
        self.scores, self.squares = np.zeros(COMBINED), np.zeros((PRICES, COMBINED))
        self.along, self.slopes = np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def restart(self, step: int) -> None:
        """Start from the COMBINED belief, with no change in sight."""
        never_inline()
        self.time = step
        covariance, size = self.beliefs.covariances[COMBINED], self.changes.size()
        self.beliefs.means[COMBINED, COUPLING] = self.priors.coupling_mean / size
        self.beliefs.means[COMBINED, SCALING] = self.priors.scaling_mean / size
        covariance[COUPLING, COUPLING] = (self.priors.coupling_sd / size) ** 2
        covariance[SCALING, SCALING] = (self.priors.scaling_sd / size) ** 2
        for k in range(COMBINED):
            self.beliefs.copy(k, COMBINED)
            self.weights[k] = TINY if k else 1.0

    @compiled
    def set_level(self, peak: float, height: float) -> None:
        terms(peak, self.along)
        for k in range(SPARE):
            mean = self.beliefs.means[k]
            mean[LEVEL], mean[TREND] = mean[LEVEL] + height - dot(self.along, mean), 0.0

    @compiled
    def forecast(self, x: float) -> tuple[float, float]:
        """The mean and the variance of the curve at `x`."""
        never_inline()
        beliefs = self.beliefs
        terms(x, self.along)
        return dot(self.along, beliefs.means[COMBINED]), beliefs.variance(COMBINED, self.along)

    @compiled
    def update(
        self, batch: MiniBatch, peak: float, challenger: float, locality: float, sale_share: float
    ) -> None:
        """`locality` is how far the challenger may be unaffected by a move of the peak's height."""
        elapsed = max(batch.time() - self.time, 0.0)
        steps = max(elapsed, batch.count) if batch.time() >= self.time else 1.0
        # Sparse sales leave every weight in doubt, even while all is calm.
        doubt = 0.5 * sale_share
        was_calm = self.weights[0] > doubt
        self.time += elapsed
        pace = self.pace(sale_share)
        terms(peak, self.along)
        height = dot(self.along, self.beliefs.means[COMBINED])
        rise, moved = self.height.follow(height, steps, self.changes.size(), self.noise.variance)
        self.deepen(height)
        self.mix(steps * pace, pace, peak, batch.excess_variance() * (sale_share == 1))
        self.add_local_change(batch, peak, challenger, moved * pace * locality)
        self.predict(elapsed, rise * pace, pace)
        self.observe(batch, sale_share < 1)
        self.reweigh(steps * pace)
        self.combine()
        self.learn_noise(batch)
        self.changes.adapt_prior(self.beliefs, COMBINED, steps)
        if was_calm and self.weights[0] <= doubt:
            self.changed_at = self.time

    @compiled
    def pace(self, sale_share: float) -> float:
        """How much time a step takes. One in which a visitor seldom buys is short."""
        return min(sale_share / self.priors.sparse_share, 1.0) ** self.priors.sparse_calm

    @compiled
    def is_noiseless(self) -> bool:
        return math.sqrt(self.noise.variance) < NOISELESS * self.changes.size()

    @compiled
    def deepen(self, height: float) -> None:
        """Let the depth follow the height, once that has moved by enough to matter."""
        rise, size = height - self.height.scaled, self.changes.size()
        if abs(rise) > max(SCALING_STEP * size, 0.2 * math.sqrt(self.noise.variance)):
            self.height.scaled, rise = height, min(max(rise, -3 * size), 3 * size)
            for k in range(SPARE):
                self.beliefs.deepen(k, self.along, rise, size, self.priors.scaling_noise / size)

    @compiled
    def learn_noise(self, batch: MiniBatch) -> None:
        least = 1e-8 * (self.changes.cubic + self.changes.waves) + TINY
        self.noise.fade(batch.count)
        for i in range(batch.size):
            if batch.counts[i]:
                most = 16 * self.noise.dilution()
                between = min(dot(self.weights, self.squares[i]), most) * batch.noises[i]
                squares = batch.squares[i] + between * min(batch.counts[i], 1.0)
                self.noise.learn(batch.points[i], squares, batch.counts[i], least)

    @compiled
    def mix(self, steps: float, pace: float, peak: float, excess_variance: float) -> None:
        """Allow for a change of each kind during these steps."""
        beliefs, weights, total = self.beliefs, self.weights, self.rates.total()
        calm = max(math.exp(-total * steps), TINY)
        weights[0] *= calm
        for k in range(1, COMBINED):
            settling = weights[k] ** 2 / self.priors.settling + 1 / self.priors.lingering
            settled = weights[k] * calm * -math.expm1(-steps * settling)
            weights[0] += settled
            beliefs.merge(0, k, settled / weights[0])
            fresh = (1 - calm) * self.rates.per_step[k] / total
            weights[k] = weights[k] * calm - settled + fresh
            beliefs.copy(SPARE, COMBINED)
            self.changes.apply(
                k,
                beliefs,
                SPARE,
                peak,
                self.noise.variance,
                excess_variance,
                self.height.volatility,
                pace,
            )
            beliefs.merge(k, SPARE, min(fresh / weights[k], 1.0))

    @compiled
    def add_local_change(
        self, batch: MiniBatch, peak: float, challenger: float, moved: float
    ) -> None:
        """Allow for the challenger's height to have moved on its own."""
        local_change, i = self.local_change, batch.find(challenger)
        if challenger != peak:
            variance = local_change.process_variance(peak, challenger, moved, self.changes.spectrum)
            for k in range(COMBINED):
                self.beliefs.add_variance(k, local_change.direction, variance)
            if i < batch.size and batch.counts[i]:
                noise = batch.noises[i] / batch.counts[i]
                local_change.adapt(batch.errors[i], batch.variances[i], noise)

    @compiled
    def predict(self, steps: float, rise: float, pace: float) -> None:
        beliefs = self.beliefs
        loosening = (
            (self.priors.coupling_sd / self.changes.size()) ** 2
            * steps
            / self.priors.coupling_memory
        )
        wander = self.priors.wander**2 * self.rates.per_step[SLOW] * steps * pace
        wander += self.priors.sparse_wander**2 * steps * (1 - pace)
        diffusion = max(
            self.height.diffusion - self.priors.least_diffusion * self.noise.variance, 0.0
        )
        diffusion *= self.priors.level_diffusion * steps * pace
        kept, recent = math.exp(-steps / self.priors.persistence), math.exp(-steps / RECENT)
        for k in range(COMBINED):
            beliefs.predict(k, self.priors.persistence * (1 - kept), rise, wander)
            beliefs.covariances[k, COUPLING, COUPLING] += loosening
            beliefs.covariances[k, LEVEL, LEVEL] += diffusion
            beliefs.scale(k, VELOCITY, TREND, kept)
            beliefs.indicators[k, GLIDING] *= kept
            beliefs.indicators[k, CHANGED] *= recent

    @compiled
    def observe(self, batch: MiniBatch, sparse: bool) -> None:
        """Update each belief, and score it by the log of a Student's t density of its errors.

        Sparse sales are scored as nearly normal. Most of their errors lie below the mean, so heavy
        tails would favour whichever belief expects least.
        """
        along = self.along
        differentiate(self.beliefs.means[COMBINED], self.slopes)
        for k in range(COMBINED):
            self.scores[k] = 0.0
        for i in range(batch.size):
            if not batch.counts[i]:
                continue
            for j in range(len(along)):
                along[j] = batch.regressors[i, j]
            value = dot(along, self.beliefs.means[COMBINED]) + batch.errors[i]
            lead = max(batch.steps[i] - self.time, -self.priors.persistence)
            along[VELOCITY], along[TREND] = -lead * dot(along, self.slopes), lead * along[LEVEL]
            noise = batch.noises[i] / batch.counts[i]
            degrees = SPARSE_DEGREES if sparse else self.noise.degrees(batch.counts[i])
            for k in range(COMBINED):
                square, variance = self.beliefs.observe(k, along, value, noise)
                self.scores[k] -= (
                    math.log(variance) + (degrees + 1) * math.log1p(square / degrees)
                ) / 2
                self.squares[i, k] = square

    @compiled
    def reweigh(self, steps: float) -> None:
        """Apply Bayes' rule, and learn the rates from what each weight gains."""
        weights, scores, top, total = self.weights, self.scores, -math.inf, 0.0
        for score in scores:
            top = max(top, score)
        for k in range(COMBINED):
            scores[k] = weights[k] * math.exp(scores[k] - top)
            total += scores[k]
        if not total > 0:
            return
        for k in range(COMBINED):
            weight = scores[k] / total + TINY
            scores[k], weights[k] = weight - weights[k], weight
        self.rates.learn(scores, steps, self.height.diffusion / self.noise.variance)

    @compiled
    def combine(self) -> None:
        total = self.weights[0]
        self.beliefs.copy(COMBINED, 0)
        for k in range(1, COMBINED):
            total += self.weights[k]
            self.beliefs.merge(COMBINED, k, self.weights[k] / total)

    def change_probability(self) -> float:
        gliding, changed = self.beliefs.indicators[:COMBINED].T
        return float(np.clip(self.weights @ (1 - (1 - gliding) * (1 - changed)), 0, 1))
