"""The kinds of change that a curve can undergo, and what each does to a belief about it."""

import math
from typing import NamedTuple

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.trackers.peak.basis import (
    CURVE,
    FIRST_WAVE,
    LEVEL,
    SIZE,
    SPECTRUM,
    TREND,
    VELOCITY,
    dot,
    slide,
    terms,
)
from agents.trackers.peak.gaussians import GLIDING, STIRRED, Gaussians


class Change(NamedTuple):
    """Distances are in halves of the price range."""

    rate: float
    """How often it is expected at first, per step."""
    velocity: float = math.nan
    """The mean of the new velocity, if the old one ends."""
    shift: float = 0
    """The standard deviation of a sudden move sideways."""
    step: float = 0
    """Of a sudden move up or down, in the unit of `Changes.apply`."""
    trend: float = 0
    """Of a new trend in the level, in the same unit per step."""
    stretch: float = 0
    """Of a relative change in the curve's depth."""
    renewal: float = 0
    """The share of the curve's variance that is drawn anew from the prior."""


KINDS = {
    "none": Change(0),
    "glide left": Change(1.6e-4, velocity=-5.5e-4),
    "glide right": Change(1.6e-4, velocity=5.5e-4),
    "halt": Change(7e-4, velocity=0),
    "nudge": Change(1.9e-4, shift=0.16),
    "jump": Change(7.7e-5, shift=0.52, renewal=0.0085),
    "level step": Change(1.3e-4, step=1.1),
    "level trend": Change(7.3e-5, trend=0.0082),
    "reshape": Change(1.9e-4, stretch=0.32, renewal=0.017),
    "new curve": Change(5.8e-5, renewal=0.45),
}
SPEED_SPREAD = 0.85
"""The standard deviation of a new velocity, as a share of its mean."""
UNREST_STEP = 100.0
UNREST_TREND = 0.5
"""The variances of a step and of a new trend grow by these multiples of the level's unrest."""
TREND_KEPT = 0.7
LEAST_WAVES = 0.013
"""New waves have at least this share of the cubic's variance, however smooth the old curve was."""
SIZE_MEMORY = 500.0


class Changes(Struct):
    table: Floats
    """A `Change` in each row."""
    cubic: float
    waves: float
    """The prior variances of the two parts of a curve, which follow those of the present one."""
    left: Floats
    right: Floats

    def __init__(self) -> None:
        self.table = np.array(list(KINDS.values()), float)
        self.left, self.right = np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def measure(self, beliefs: Gaussians, k: int, steps: float) -> None:
        """Let the prior's sizes approach those of belief k."""
        mean, covariance = beliefs.means[k], beliefs.covariances[k]
        cubic = waves = 0.0
        for i in range(1, 3):
            cubic += (mean[i] ** 2 + covariance[i, i]) / SPECTRUM[i] / 2
        for i in range(FIRST_WAVE, CURVE):
            waves += (mean[i] ** 2 + covariance[i, i]) / 2
        share = -math.expm1(-steps / SIZE_MEMORY)
        self.cubic += share * (cubic - self.cubic)
        self.waves += share * (waves - self.waves)

    @compiled
    def apply(
        self,
        kind: int,
        beliefs: Gaussians,
        k: int,
        peak: float,
        noise: float,
        shock: float,
        unrest: float,
    ) -> None:
        """Make belief k what it would be just after a change of this kind.

        Moves of the level are measured in the geometric mean of the noise and a tenth of the
        curve's size. A step may also be as large as `shock`, a variance: steps have heavy tails.
        Both grow with `unrest`, or else quick swings of the level would be taken for new shapes.
        """
        _, velocity, shift, step, trend, stretch, renewal = self.table[kind]
        covariance = beliefs.covariances[k]
        unit_variance = math.sqrt(noise) * math.sqrt(self.cubic + self.waves) / 10
        if not math.isnan(velocity):
            beliefs.scale(k, VELOCITY, VELOCITY, 0.0)
            beliefs.means[k, VELOCITY] = velocity
            covariance[VELOCITY, VELOCITY] = (SPEED_SPREAD * velocity) ** 2
            beliefs.marks[k, GLIDING] = velocity != 0
        if step:
            covariance[LEVEL, LEVEL] += step * step * unit_variance + shock + UNREST_STEP * unrest
        if trend:
            beliefs.scale(k, TREND, TREND, TREND_KEPT)
            covariance[TREND, TREND] += trend * trend * unit_variance + UNREST_TREND * unrest
        if shift:
            self.shift(beliefs, k, shift)
        if renewal:
            self.reshape(beliefs, k, peak, stretch, renewal)
        if shift or renewal:
            beliefs.marks[k, STIRRED] = 1.0

    @compiled
    def shift(self, beliefs: Gaussians, k: int, sd: float) -> None:
        """Match the moments of a move by -√2, 0 or √2 sd, with chances of 1/4, 1/2 and 1/4."""
        mean, left, right = beliefs.means[k], self.left, self.right
        for i in range(len(mean)):
            left[i] = right[i] = mean[i]
        slide(left, -math.sqrt(2) * sd)
        slide(right, math.sqrt(2) * sd)
        for i in range(len(mean)):
            left[i], right[i] = right[i] - left[i], right[i] + left[i] - 2 * mean[i]
            mean[i] += right[i] / 4
        beliefs.widen(k, left, 1 / 8)
        beliefs.widen(k, right, 1 / 16)

    @compiled
    def reshape(
        self, beliefs: Gaussians, k: int, peak: float, stretch: float, renewal: float
    ) -> None:
        """Stretch the curve, and fade it into a new one, both about its height at the peak."""
        mean, covariance, shape = beliefs.means[k], beliefs.covariances[k], self.left
        terms(peak, shape)
        height = dot(shape, mean)
        mean[LEVEL] -= height
        for i in range(CURVE):
            shape[i] = mean[i]
        beliefs.widen(k, shape, stretch * stretch)
        beliefs.scale(k, LEVEL, CURVE - 1, math.sqrt(1 - renewal))
        mean[LEVEL] += height
        waves = self.waves + LEAST_WAVES * self.cubic
        covariance[LEVEL, LEVEL] += renewal * (self.cubic + self.waves)
        for i in range(CURVE):
            covariance[i, i] += renewal * SPECTRUM[i] * (self.cubic if i < FIRST_WAVE else waves)
