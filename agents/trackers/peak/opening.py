"""Find the units of reward, the noise and the size of the curve, from the first rewards."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.baseline import Baseline, Whitener
from agents.trackers.peak.basis import FIRST_WAVE, LEVEL, SIZE, terms
from agents.trackers.peak.filter import COMBINED, SPARE, Filter
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.sample import NARROW, ROOM, Sample

FIRST = 4
FIRST_SPARSE = 6
LAST = 64
"""The first fit waits for FIRST rewards that are not ties; for FIRST_SPARSE if there are ties; and
for twice that if the window may yet narrow. Other fits follow, until there are LAST."""
EXPLORED = 0.9
"""Rewards whose points span this much have explored the range."""
SIZES = (1.0, 4.0, 16.0, 64.0, 256.0)
"""Of the cubic, in standard deviations of the noise."""
WILD = 6.0
SETTLED = 15
"""A lone reward this many units out is cut back, and left out once there are SETTLED rewards."""


class Opening(Struct):
    """The sample is fitted afresh under each of a few priors, and the results are averaged."""

    priors: Constant[Priors]
    sample: Sample
    due: int
    """At how many rewards that are not ties to fit next; 0 when the opening is over."""
    fitted: bool
    explored: bool
    """Until then the opening cannot end: one price, however long held, tells nothing of a curve."""
    regressors: Scratch[Floats]
    values: Scratch[Floats]

    def __init__(self, priors: Priors) -> None:
        self.priors, self.sample, self.due = priors, Sample(), FIRST
        self.regressors, self.values = np.zeros((ROOM, SIZE)), np.zeros(ROOM)

    @compiled
    def restart(self) -> None:
        self.sample.clear()
        self.due, self.fitted, self.explored = FIRST, False, False

    @compiled
    def add(self, x: float, reward: float, scattered: bool) -> bool:
        """Keep a reward, and tell whether it is time to fit.

        `scattered` says that enough scattered prices have been answered, whatever was charged.
        """
        never_inline()
        sample = self.sample
        if not self.explored:
            sample.thin(x)
        sample.add(x, reward)
        if not self.explored:
            left, right = sample.span(True)
            if right - left >= EXPLORED or scattered:
                self.explored, self.due = True, FIRST
        if sample.tied:
            return False
        distinct, tied = sample.tally()
        left, right = sample.span(False)
        least = 0 if tied < 2 else FIRST_SPARSE * (2 if right - left < NARROW else 1)
        if distinct < max(self.due, least) or not sample.find_units():
            return False
        last = distinct >= LAST and self.explored
        self.due = 0 if last else min(distinct * 3 // 2, LAST) if distinct < LAST else ROOM
        return True

    @compiled
    def fit(self, into: Filter, baseline: Baseline, whitener: Whitener) -> float:
        """Set the combined belief, the noise and the curve's size; return the share of zeros."""
        never_inline()
        noise, changes, priors, total = into.noise, into.changes, self.priors, -math.inf
        count, tied = self.prepare(baseline, whitener)
        sale_share = max(1 - tied, 1e-3) if tied > 0.3 else 1.0
        into.beliefs.clear(COMBINED)
        noise.variance = changes.cubic = changes.waves = 0.0
        for prior in range(2 * len(SIZES)):
            size, roughness = (
                SIZES[prior // 2],
                priors.rough_waves if prior % 2 else priors.smooth_waves,
            )
            cubic = size**2 * sale_share
            waves = cubic * roughness**2
            evidence, variance = self.fit_one(into, cubic, waves, count)
            evidence -= priors.size_decay * math.log(size)
            total = np.logaddexp(total, evidence)
            share = math.exp(evidence - total)
            into.beliefs.merge(COMBINED, SPARE, share)
            noise.variance = (1 - share) * noise.variance + share * variance
            changes.cubic = (1 - share) * changes.cubic + share * variance * cubic
            changes.waves = (1 - share) * changes.waves + share * variance * waves
        noise.restart(count / 2, 2 + 1 / sale_share)
        self.fitted = True
        return tied

    @compiled
    def prepare(self, baseline: Baseline, whitener: Whitener) -> tuple[float, float]:
        """Set the regressors and values. Returns how many rewards count, and the share of zeros."""
        sample, count, tied = self.sample, 0.0, 0.0
        weights, quick = sample.weights, baseline.is_quick()
        whitener.restart()
        for i in range(sample.size):
            row, value = self.regressors[i], sample.in_units(sample.rewards[i])
            if abs(value) > WILD and sample.size >= SETTLED:
                weights[i] = 0.0
            terms(sample.points[i], row)
            value = min(max(value, -WILD), WILD)
            if quick and weights[i]:
                value = whitener.innovations(row, value)
                weights[i] = whitener.advance(row, value, baseline.chosen)
            self.values[i] = value
            count += max(weights[i], 1.0) if weights[i] > 0 else 0.0
            tied += weights[i] * (sample.rewards[i] == 0)
        return count, 0.0 if quick or sample.runs < 3 else tied / count

    @compiled
    def fit_one(
        self, into: Filter, cubic: float, waves: float, count: float
    ) -> tuple[float, float]:
        """Put the posterior under one prior in SPARE; return its log evidence and its noise.

        The prior is in units of the noise, so the noise's own variance integrates out.
        """
        never_inline()
        beliefs, weights = into.beliefs, self.sample.weights
        mean, covariance = beliefs.means[SPARE], beliefs.covariances[SPARE]
        beliefs.clear(SPARE)
        for i in range(len(mean)):
            covariance[i, i] = into.changes.spectrum[i] * (cubic if i < FIRST_WAVE else waves)
        covariance[LEVEL, LEVEL] = 100 * cubic
        squares, logs = 1e-12, -math.log(cubic)  # As if the level's prior were the same in all.
        for i in range(self.sample.size):
            if weights[i] > 0:
                row, value = self.regressors[i], self.values[i]
                square, variance = beliefs.observe(SPARE, row, value, 1 / weights[i])
                squares, logs = squares + square, logs + math.log(variance)
        noise = squares / max(count - 2, 1.0)
        for i in range(len(mean)):
            for j in range(len(mean)):
                covariance[i, j] *= noise
        expected = -self.priors.first_curvature * math.sqrt(cubic * noise)
        pull = expected / (into.changes.spectrum[2] * cubic * noise)
        for i in range(
            len(mean)
        ):  # What the posterior gains from a prior mean that bends downwards.
            mean[i] += covariance[i, 2] * pull
        return -(logs + (count - 1) * math.log(squares)) / 2, noise
