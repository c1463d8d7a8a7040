"""Units sold, as a noisy reading of log demand."""

from typing import NamedTuple

import numpy as np

from agents.shop.base import Bools, Floats, Period
from agents.shop.tracker.priors import Priors


class Reading(NamedTuple):
    error: Floats
    """Of the forecast of log demand."""
    noise: Floats
    """The variance that it would have if demand were known."""
    zero_surprise: Floats
    """Minus the log probability of no sale."""


class Counts:
    """The variance of units is a product's own factor × (mean + dispersion × mean²)."""

    def __init__(self, n: int, priors: Priors) -> None:
        self.priors = priors
        self.factor, self.weight = np.ones(n), np.full(n, priors.noise_weight)
        self.precision = np.zeros(n)
        """What a recent period's units typically say about log demand."""

    def read(self, period: Period, log_mean: Floats, doubt: Floats) -> Reading:
        """The conjugate update of a gamma-Poisson model, as the error that would cause it.

        `doubt` is the variance of `log_mean`.
        """
        extra = self.factor * self.priors.dispersion * (1 + period.promo)
        units, mean = period.units, np.exp(np.minimum(np.maximum(log_mean, -7), 40))
        if period.truncated is not None:
            units = np.maximum(units - period.truncated, 0)
            mean = np.where(period.truncated, after_first_sale(mean, extra), mean)
        spread, counting = doubt + extra, self.factor / mean
        expected = np.log1p(spread / counting)
        error = (np.log1p(spread * units / self.factor) - expected) * (1 + counting / spread)
        # The logarithm of a noisy count is too low by half its variance.
        return Reading(error + 0.5 * np.minimum(spread, 0.3), extra + counting, expected / spread)

    def learn(self, noise: Floats, precision: Floats, standard_error: Floats, used: Bools) -> None:
        """Errors that are mostly doubt about demand, or from rare sales, count for little."""
        telling = (noise * precision) ** 2 / (2 + noise)
        self.weight += telling + 0.01 * (self.priors.noise_weight - self.weight)
        self.factor *= 1 + telling / self.weight * (standard_error * standard_error - 1)
        np.maximum(self.factor, 0.02, out=self.factor)
        self.precision += used * (1 / noise - self.precision) * np.where(self.precision, 0.1, 1)


def after_first_sale(mean: Floats, dispersion: Floats) -> Floats:
    """The mean of a negative binomial count less one, in periods with a sale."""
    return np.maximum(mean / -np.expm1(-np.log1p(dispersion * mean) / dispersion) - 1, 1e-4)
