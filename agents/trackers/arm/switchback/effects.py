"""What each arm adds to the level, as learnt from comparisons of two arms."""

from typing import Any, NamedTuple

import numpy as np

from agents.compiled import Constant, Floats, Ints, Struct, compiled, inlined
from agents.compiled.vectors import root, store, total
from agents.trackers.arm.beta import vectorised
from agents.trackers.arm.switchback.priors import Priors
from agents.trackers.arm.world import N_RATES, RATES, by_rate

DEGREES = 5
"""Errors follow Student's t with this many degrees of freedom, since the level may jump.
Its density falls as the cube of 1 + z²/5."""

GROSS, STRIKES = 6.0, 3
"""An arm is learnt anew once this many of its comparisons in a row were off by this many variances.
One odd reward spoils only two."""


class Comparison(NamedTuple):
    """A measurement of weight · (the arm's effect) + other_weight · (the other's effect)."""

    step: int
    arm: int
    other: int
    weight: float
    other_weight: float
    residual: float
    """By how much it exceeds what the `means` foretold."""


class Effects(Struct):
    """Random walks at eight rates, each followed by a Kalman filter that keeps no covariances.

    The unit is the standard deviation of a comparison's error. So where a level multiplies both
    the noise and the arms' differences, the effects stay as they are.
    """

    priors: Constant[Priors]
    rate_prior: Constant[Floats]
    posterior: Floats
    """By rate."""
    estimates: Floats
    errors: Floats
    """By arm and rate: the effect's mean and its variance."""
    times: Ints
    """By arm: the step that those refer to, or 0 if it has not been compared."""
    strikes: Ints
    """By arm."""
    means: Floats
    variances: Floats
    """By arm: the same over all rates."""
    spread: float
    """The variance of those means."""
    rate: float
    """The expected rate."""

    def __init__(self, priors: Priors, n_arms: int) -> None:
        rates = priors.pace ** -np.arange(N_RATES)
        self.priors, self.rate_prior = priors, rates / rates.sum()
        self.posterior = np.zeros(N_RATES)
        self.estimates, self.errors = np.zeros((2, n_arms, N_RATES))
        self.times, self.strikes = np.zeros((2, n_arms), dtype=np.int64)
        self.means, self.variances = np.zeros((2, n_arms))

    @compiled
    def reset(self) -> None:
        store(self.posterior, by_rate(self.rate_prior))
        self.estimates.fill(0.0)
        self.times.fill(0)
        self.strikes.fill(0)
        self.average()

    @inlined
    def change(self) -> float:
        """The variance by which an effect moves in 1/rate steps: as if it were drawn anew."""
        return 2 * max(self.spread, self.priors.least_spread)

    @inlined
    def first_variance(self) -> float:
        return self.priors.first_variance * (1 + self.spread)

    @inlined
    def variance(self, arm: int, now: int, rate: float) -> float:
        """That of the arm's effect now, if it has moved at this rate since it was compared."""
        if self.times[arm] == 0:
            return self.first_variance()
        moved = min(rate * max(now - self.times[arm], 0), 1.0) * self.change()
        return float(self.variances[arm] + moved)

    @vectorised
    def observe(self, seen: Comparison) -> None:
        self.advance(seen.arm, seen.step)
        self.advance(seen.other, seen.step)
        self.count_strikes(seen)
        weight, other_weight, posterior = seen.weight, seen.other_weight, self.posterior
        residuals = seen.residual - weight * self.offsets(seen.arm)
        residuals = residuals - other_weight * self.offsets(seen.other)
        unknown = weight * weight * by_rate(self.errors[seen.arm])
        unknown += other_weight * other_weight * by_rate(self.errors[seen.other])
        surprises = min(1 + residuals * residuals / (1 + unknown) / DEGREES, 1e30)
        chances = by_rate(posterior) / (root(1 + unknown) * surprises * surprises * surprises)
        kept = (1 - self.priors.renewal) / total(chances)
        store(posterior, kept * chances + self.priors.renewal * by_rate(self.rate_prior))
        doubts = max(surprises * (DEGREES / (DEGREES + 1)), 1.0)
        precisions = 1 / (unknown + self.priors.overlap * doubts)
        self.correct(seen.arm, weight, residuals, precisions)
        self.correct(seen.other, other_weight, residuals, precisions)
        self.average()

    @inlined
    def offsets(self, arm: int) -> Any:
        return by_rate(self.estimates[arm]) - self.means[arm]

    @inlined
    def advance(self, arm: int, step: int) -> None:
        errors, steps = self.errors[arm], max(step - self.times[arm], 0)
        if self.times[arm] == 0:
            errors.fill(self.first_variance())
        else:
            store(errors, by_rate(errors) + self.change() * min(steps * by_rate(RATES), 1.0))
        self.times[arm] += steps

    @inlined
    def count_strikes(self, seen: Comparison) -> None:
        """Student's t alone would for ever refuse a change that is far larger than the spread."""
        square = seen.residual * seen.residual
        gross = square > GROSS * (1 + self.variances[seen.arm] + self.variances[seen.other])
        for arm in (seen.arm, seen.other):
            self.strikes[arm] = self.strikes[arm] + 1 if gross else 0
            if self.strikes[arm] == STRIKES:
                store(self.errors[arm], by_rate(self.errors[arm]) + square)
                self.strikes[arm] = 0

    @inlined
    def correct(self, arm: int, weight: float, residuals: Any, precisions: Any) -> None:
        """Kalman's update. Then a rate that is drawn anew inherits what all rates believed."""
        errors, posterior = by_rate(self.errors[arm]), by_rate(self.posterior)
        gains = weight * errors * precisions
        means, errors = (
            by_rate(self.estimates[arm]) + gains * residuals,
            errors * (1 - weight * gains),
        )
        offsets = means - total(posterior * means)
        overall = total(posterior * (errors + offsets * offsets))
        new = self.priors.renewal * by_rate(self.rate_prior) / posterior
        store(self.estimates[arm], means - new * offsets)
        store(self.errors[arm], (1 - new) * (errors + new * offsets * offsets) + new * overall)

    @vectorised
    def average(self) -> None:
        posterior, first, second, count = by_rate(self.posterior), 0.0, 0.0, 1e-9
        for arm in range(len(self.means)):
            mean = self.means[arm] = total(posterior * by_rate(self.estimates[arm]))
            offsets = self.offsets(arm)
            self.variances[arm] = total(posterior * (by_rate(self.errors[arm]) + offsets * offsets))
            first, second, count = first + mean, second + mean * mean, count + (self.times[arm] > 0)
        self.spread = max(second / count - (first / count) ** 2, 0.0)
        self.rate = total(posterior * by_rate(RATES))
