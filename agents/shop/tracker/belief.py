"""A Gaussian belief about each product's coefficients."""

from dataclasses import dataclass

import numpy as np

from agents.shop.base import Floats


@dataclass
class Belief:
    mean: Floats
    """Coefficients by products."""
    covariance: Floats
    """Coefficients by coefficients by products."""

    def copy(self) -> "Belief":
        return Belief(self.mean.copy(), self.covariance.copy())

    def value(self, terms: Floats) -> Floats:
        return np.einsum("kn,kn->n", self.mean, terms)

    def along(self, terms: Floats) -> tuple[Floats, Floats]:
        """The covariance of each coefficient with a sum of terms, and that sum's variance."""
        covariance = np.einsum("jkn,kn->jn", self.covariance, terms)
        return covariance, np.einsum("kn,kn->n", covariance, terms)

    def observe(self, covariance: Floats, error: Floats, precision: Floats) -> None:
        """Kalman's update. `precision` is that of the error, and 0 where nothing was seen."""
        gain = covariance * precision
        self.mean += gain * error
        self.covariance -= gain[:, None] * covariance

    def reweigh(self, coefficient: int, prior_mean: Floats, extra_precision: Floats) -> None:
        """Make a coefficient's prior tighter or, with a negative precision, wider."""
        covariance = self.covariance[coefficient].copy()
        precision = extra_precision / (1 + extra_precision * covariance[coefficient])
        self.observe(covariance, prior_mean - self.mean[coefficient], precision)
