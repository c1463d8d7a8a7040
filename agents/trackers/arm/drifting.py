"""Worlds whose means move a little on every step: at random, or smoothly with a trend."""

from typing import Any

import numpy as np

from agents.compiled import Constant, Floats, Ints, Scratch, compiled, inlined
from agents.compiled.vectors import store
from agents.trackers.arm.beta import exp_minus, one_minus_exp, vectorised
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.world import N_RATES, RATES, World, by_rate

MEAN, SLOPE, MEAN_VARIANCE, COVARIANCE, SLOPE_VARIANCE = range(5)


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
    lifetimes: Scratch[Floats]
    """By rate, for one arm: the rewards that its state stands for, and how long they matter."""

    def __init__(self, priors: Priors, n_arms: int, *, smooth: bool) -> None:
        super().__init__(priors)
        self.smooth = smooth
        self.times = np.zeros(n_arms, dtype=np.int64)
        self.states = np.zeros((n_arms, 5, N_RATES))
        self.counts, self.totals, self.lifetimes = np.zeros((3, N_RATES))

    @compiled
    def reset(self, step: int) -> None:
        """Know nothing, as of this step."""
        self.times.fill(step)
        self.states.fill(0.0)
        for arm in range(len(self.times)):
            self.states[arm, MEAN_VARIANCE].fill(1.0)
            self.states[arm, SLOPE_VARIANCE].fill(1.0)

    @inlined
    def ahead(self, arm: int, steps: int, centre: float) -> tuple[Any, Any, Any, Any, Any]:
        """By rate, the state after `steps`: x → Ax about the centre, and P - I → A(P - I)Aᵀ."""
        state, time = self.states[arm], by_rate(RATES) * steps
        kept, trend = exp_minus(time), time * (1.0 if self.smooth else 0.0)
        a, b, c, d = kept * (1 + trend), kept * trend, -1 * kept * trend, kept * (1 - trend)
        p, r = by_rate(state[MEAN_VARIANCE]) - 1, by_rate(state[SLOPE_VARIANCE]) - 1
        q, slope = by_rate(state[COVARIANCE]), by_rate(state[SLOPE])
        mean = (p < 0) * (by_rate(state[MEAN]) - centre)
        u, v = a * p + b * q, a * q + b * r
        return (
            centre + a * mean + b * slope,
            c * mean + d * slope,
            min(max(1 + a * u + b * v, 1e-12), 1.0),
            c * u + d * v,
            1 + c * (c * p + d * q) + d * (c * q + d * r),
        )

    @vectorised
    def observe(self, seen: Observation, scale: Scale, population: Population) -> None:
        arm, value = seen.arm, seen.value
        state = self.states[arm]
        steps, late = max(seen.step - self.times[arm], 0), max(self.times[arm] - seen.step, 0)
        self.times[arm] += steps
        centre, noise = scale.floor + scale.span * population.mean, population.size / seen.trials
        # The mean has moved since a late reward, and by the same amount for all of a stale batch.
        alike = 1.0 + late * seen.stale
        mean, slope, p, q, r = self.ahead(arm, steps, centre)
        variance = noise / seen.exposure + 2 * alike * one_minus_exp(by_rate(RATES) * late)
        gain = 1 / (p + variance)
        store(state[MEAN], mean + p * gain * (value - mean))
        store(state[SLOPE], slope + q * gain * (value - mean))
        store(state[MEAN_VARIANCE], p * variance * gain)
        store(state[COVARIANCE], q * variance * gain)
        store(state[SLOPE_VARIANCE], r - q * q * gain)
        if not seen.stale:
            counts, totals = noise * (1 / p - 1), noise * (mean / p - centre)
            likelihoods = self.predict(counts, totals, seen, scale, population, population.size)
            store(self.posterior, by_rate(self.posterior) * likelihoods)

    @compiled
    def rescale(self, factor: float, floor: float) -> None:
        for arm in range(len(self.times)):
            for h in range(N_RATES):
                self.states[arm, MEAN, h] = floor + factor * (self.states[arm, MEAN, h] - floor)
                self.states[arm, SLOPE, h] *= factor

    @compiled
    def change_prior(self, old_centre: float, centre: float, growth: float) -> None:
        """Keep the rewards that each state stands for, as the prior's size grows by a factor.

        Their information P⁻¹ - I is divided by it, so P → M⁻¹P with M = P + (I - P)/growth.
        """
        kept = 1 / growth
        pull = centre - kept * old_centre
        for arm in range(len(self.times)):
            state = self.states[arm]
            p, r = by_rate(state[MEAN_VARIANCE]), by_rate(state[SLOPE_VARIANCE])
            q = by_rate(state[COVARIANCE])
            a, b, d = kept + (1 - kept) * p, (1 - kept) * q, kept + (1 - kept) * r
            mean = kept * by_rate(state[MEAN]) + p * pull
            slope = kept * by_rate(state[SLOPE]) + q * pull
            unit = 1 / (a * d - b * b)
            store(state[MEAN], unit * (d * mean - b * slope))
            store(state[SLOPE], unit * (a * slope - b * mean))
            store(state[MEAN_VARIANCE], min(unit * (d * p - b * q), 1.0))
            store(state[COVARIANCE], unit * kept * q)
            store(state[SLOPE_VARIANCE], min(unit * (a * r - b * q), 1.0))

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
        counts, totals, lifetimes = self.counts, self.totals, self.lifetimes
        mean, _, p, _, _ = self.ahead(arm, steps, centre)
        store(counts, noise * (1 / p - 1))
        store(totals, noise * (mean / p - centre))
        store(lifetimes, self.priors.drift_lifetime * p / by_rate(RATES))
        for h, weight in enumerate(self.posterior):
            if weight > 1e-4:
                mixture.add(weight, counts[h], totals[h], population.size, lifetimes[h], 0.0)
