"""The kinds of change that a curve can undergo, and what each does to a belief about it."""

import math
from typing import NamedTuple

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.trackers.peak.basis import (
    CURVE,
    FIRST_WAVE,
    LEVEL,
    SIZE,
    TREND,
    VELOCITY,
    dot,
    slide,
    spectrum,
    terms,
)
from agents.trackers.peak.gaussians import CHANGED, GLIDING, Gaussians
from agents.trackers.peak.priors import Priors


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


def kinds(priors: Priors) -> dict[str, Change]:
    """The first is the absence of change."""
    return {
        "none": Change(0),
        "slow left": Change(priors.slow_rate, velocity=-priors.slow_speed),
        "slow right": Change(priors.slow_rate, velocity=priors.slow_speed),
        "fast left": Change(priors.fast_rate, velocity=-priors.fast_speed),
        "fast right": Change(priors.fast_rate, velocity=priors.fast_speed),
        "halt": Change(priors.halt_rate, velocity=0),
        "jump": Change(
            priors.jump_rate,
            shift=priors.jump_size,
            stretch=priors.jump_stretch,
            renewal=priors.jump_renewal,
        ),
        "level step": Change(priors.step_rate, step=priors.step_size),
        "level trend": Change(priors.trend_rate, trend=priors.trend_size),
        "reshape": Change(
            priors.reshape_rate, stretch=priors.reshape_stretch, renewal=priors.reshape_renewal
        ),
        "new curve": Change(priors.new_curve_rate, renewal=priors.new_curve_renewal),
    }


KINDS = list(kinds(Priors()))


class Changes(Struct):
    priors: Constant[Priors]
    table: Constant[Floats]
    """A `Change` in each row."""
    spectrum: Constant[Floats]
    cubic: float
    waves: float
    """The prior variances of the two parts of a curve, which follow those of the present one."""
    left: Scratch[Floats]
    right: Scratch[Floats]

    def __init__(self, priors: Priors) -> None:
        self.priors, self.table = priors, np.array(list(kinds(priors).values()), float)
        self.spectrum = spectrum(priors.linear_variance, priors.cubic_variance, priors.wave_decay)
        self.left, self.right = np.zeros(SIZE), np.zeros(SIZE)

    def prior_variances(self) -> Floats:
        """Of each weight of a new curve."""
        return self.spectrum * np.where(np.arange(SIZE) < FIRST_WAVE, self.cubic, self.waves)

    @compiled
    def size(self) -> float:
        """About how far the curve falls from its top."""
        return math.sqrt(self.cubic + self.waves) + 1e-15

    @compiled
    def adapt_prior(self, beliefs: Gaussians, k: int, steps: float) -> None:
        """Let the prior's sizes approach those of belief k."""
        mean, covariance = beliefs.means[k], beliefs.covariances[k]
        cubic = waves = 0.0
        for i in range(1, 3):
            cubic += (mean[i] ** 2 + covariance[i, i]) / self.spectrum[i] / 2
        for i in range(FIRST_WAVE, CURVE):
            waves += (mean[i] ** 2 + covariance[i, i]) / 2
        share = -math.expm1(-steps / self.priors.size_memory)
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
        excess_variance: float,
        volatility: float,
        pace: float,
    ) -> None:
        """Make belief k what it would be just after a change of this kind.

        Moves of the level are measured in the geometric mean of the noise and a tenth of the
        curve's size. A step may also have `excess_variance`, since steps have heavy tails. Both
        grow with `volatility`, or else quick swings of the level would be taken for new shapes.
        Glides and trends are slowed to this `pace`.
        """
        _, velocity, shift, step, trend, stretch, renewal = self.table[kind]
        covariance, velocity, trend = beliefs.covariances[k], velocity * pace, trend * pace
        unit_variance = math.sqrt(noise) * self.size() / 10
        if not math.isnan(velocity):
            beliefs.scale(k, VELOCITY, VELOCITY, 0.0)
            beliefs.means[k, VELOCITY] = velocity
            covariance[VELOCITY, VELOCITY] = (self.priors.speed_spread * velocity) ** 2
            beliefs.indicators[k, GLIDING] = velocity != 0
        if step:
            covariance[LEVEL, LEVEL] += (
                step * step * unit_variance
                + excess_variance
                + self.priors.step_volatility * volatility
            )
        if trend:
            beliefs.scale(k, TREND, TREND, self.priors.trend_kept)
            covariance[TREND, TREND] += (
                trend * trend * unit_variance + self.priors.trend_volatility * volatility
            )
        if shift:
            self.shift(beliefs, k, shift)
        if renewal:
            self.reshape(beliefs, k, peak, stretch, renewal)
        if shift or renewal:
            beliefs.indicators[k, CHANGED] = 1.0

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
        beliefs.add_variance(k, left, 1 / 8)
        beliefs.add_variance(k, right, 1 / 16)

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
        beliefs.add_variance(k, shape, stretch * stretch)
        beliefs.scale(k, LEVEL, CURVE - 1, math.sqrt(1 - renewal))
        mean[LEVEL] += height
        waves = self.waves + self.priors.least_waves * self.cubic
        covariance[LEVEL, LEVEL] += renewal * (self.cubic + self.waves)
        for i in range(CURVE):
            covariance[i, i] += (
                renewal * self.spectrum[i] * (self.cubic if i < FIRST_WAVE else waves)
            )
