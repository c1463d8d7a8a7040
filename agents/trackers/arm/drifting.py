"""Worlds whose means move a little on every step: at random, or smoothly with a trend."""

import numpy as np

from agents.compiled import Constant, Floats, Ints, Scratch, inlined
from agents.trackers.arm.beta import exp_minus, one_minus_exp, vectorised
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.world import N_RATES, RATES, World

LEVEL, SLOPE, LEVEL_VARIANCE, COVARIANCE, SLOPE_VARIANCE = range(5)


class Drifting(World):
    """A Kalman filter for each arm and rate, of a mean that wanders about the prior's.

    The process is Matérn 3/2 if it is `smooth`, and otherwise Ornstein-Uhlenbeck, whose slope is
    idle. Time is in units of 1/rate and variances are in units of the prior's, so ignorance is
    the identity matrix. A variance p stands for as many rewards as would have left that much.
    """

    smooth: Constant[bool]
    times: Ints
    """By arm: the step that its states refer to."""
    states: Floats
    """By arm, entry and rate."""
    counts: Scratch[Floats]
    totals: Scratch[Floats]
    """Scratch space for `predict`."""

    def __init__(self, priors: Priors, n_arms: int, share: float, *, smooth: bool) -> None:
        super().__init__(priors, share, N_RATES)
        self.smooth = smooth
        self.times = np.zeros(n_arms, dtype=np.int64)
        self.states = np.zeros((n_arms, 5, N_RATES))
        self.states[:, [LEVEL_VARIANCE, SLOPE_VARIANCE]] = 1
        self.counts, self.totals = np.zeros(N_RATES), np.zeros(N_RATES)

    @inlined
    def ahead(
        self, arm: int, h: int, steps: int, centre: float
    ) -> tuple[float, float, float, float, float]:
        """The state after `steps`: x → Ax about the centre, and P - I → A(P - I)Aᵀ."""
        state, time = self.states[arm], RATES[h] * steps
        kept, trend = exp_minus(time), time if self.smooth else 0.0
        a, b, c, d = kept * (1 + trend), kept * trend, -kept * trend, kept * (1 - trend)
        p, q, r = state[LEVEL_VARIANCE, h] - 1, state[COVARIANCE, h], state[SLOPE_VARIANCE, h] - 1
        level, slope = state[LEVEL, h] - centre if p < 0 else 0.0, state[SLOPE, h]
        u, v = a * p + b * q, a * q + b * r
        return (
            centre + a * level + b * slope,
            c * level + d * slope,
            min(max(1 + a * u + b * v, 1e-12), 1.0),
            c * u + d * v,
            1 + c * (c * p + d * q) + d * (c * q + d * r),
        )

    @vectorised
    def observe(
        self, arm: int, value: float, step: int, scale: Scale, trials: float, population: Population
    ) -> None:
        state, counts, totals = self.states[arm], self.counts, self.totals
        steps, late = max(step - self.times[arm], 0), max(self.times[arm] - step, 0)
        self.times[arm] += steps
        centre, noise = scale.floor + scale.span * population.mean, population.size / trials
        for h in range(N_RATES):
            level, slope, p, q, r = self.ahead(arm, h, steps, centre)
            counts[h], totals[h] = noise * (1 / p - 1), noise * (level / p - centre)
            noise_now = noise + 2 * one_minus_exp(
                RATES[h] * late
            )  # The mean has moved since a late reward.
            gain = 1 / (p + noise_now)
            state[LEVEL, h] = level + p * gain * (value - level)
            state[SLOPE, h] = slope + q * gain * (value - level)
            state[LEVEL_VARIANCE, h] = p * noise_now * gain
            state[COVARIANCE, h] = q * noise_now * gain
            state[SLOPE_VARIANCE, h] = r - q * q * gain
        self.predict(counts, totals, value, scale, trials, population, len(counts))
        for h in range(N_RATES):
            self.posterior[h] *= self.likelihoods[h]

    @vectorised
    def forecast(
        self,
        arm: int,
        now: int,
        scale: Scale,
        trials: float,
        population: Population,
        mixture: Mixture,
    ) -> None:
        steps = max(now - self.times[arm], 0)
        centre, noise = scale.floor + scale.span * population.mean, population.size / trials
        for h in range(N_RATES):
            if self.posterior[h] > 1e-4:
                level, _, p, _, _ = self.ahead(arm, h, steps, centre)
                count, total = noise * (1 / p - 1), noise * (level / p - centre)
                mixture.add(
                    self.posterior[h],
                    count,
                    total,
                    population.size,
                    self.priors.drift_lifetime * p / RATES[h],
                    0.0,
                )
