"""How quickly levels and elasticities move, learned from runs of errors."""

import numpy as np

from agents.shop.base import Floats
from agents.shop.tracker.priors import Priors

MEMORIES = np.array([[0.75], [0.9], [0.98]])
"""Of the errors that show a jump, a moving level, and a moving elasticity."""
QUIET = np.array([1e3, 10])
"""Evidence for the two rates that is small beside these moves them little."""


class Drift:
    """A filter that moves too slowly makes errors of one sign; one that is too quick alternates.

    The rates are the shop's, and follow that correlation over all products. A product whose own
    recent errors are too large for them has jumped.
    """

    def __init__(self, n: int, period: int, priors: Priors) -> None:
        self.priors = priors
        self.rates = period * np.array([priors.level_drift, priors.elasticity_drift]) ** 2
        """The variances of a period's moves."""
        self.bounds = self.rates / 10, self.rates * 30
        self.errors, self.runs = np.zeros((2, 3, n))
        self.spread = np.zeros(2)

    def watch(self, error: Floats, level_signal: Floats, elasticity_signal: Floats) -> None:
        """`error` is in standard deviations, and so are the effects of a unit move of each."""
        errors = self.errors
        errors[0], errors[1], errors[2] = error, error * level_signal, error * elasticity_signal
        scores = errors[1:] * self.runs[1:]
        self.runs *= MEMORIES
        self.runs += errors
        self.spread = np.maximum(0.98 * self.spread, (scores * scores).sum(axis=1))
        steps = self.priors.adaptation * scores.sum(axis=1) / np.sqrt(self.spread + QUIET)
        self.rates = np.minimum(
            np.maximum(self.rates * np.exp(steps), self.bounds[0]), self.bounds[1]
        )

    def jumps(self) -> Floats:
        """By product: the variance of a jump of its level, in units of a period's noise."""
        run = self.runs[0] ** 2 * (1 - MEMORIES[0, 0] ** 2)
        return self.priors.jump * np.maximum(run - self.priors.jump_threshold**2, 0)
