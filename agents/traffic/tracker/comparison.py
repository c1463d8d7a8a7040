"""One period's evidence: the arms' counts against each other, with the shared level left free.

A rate has a Gamma prior and its count is Poisson, once that is scaled by the noise. The last axis
of every array is the arms', and the others broadcast.
"""

import functools
from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats

TINY = 1e-12
ones = functools.cache(np.ones)


def total(values: Floats) -> Floats:
    """Over the arms. For short rows, a product takes half the time of `sum`."""
    *rows, count = values.shape
    return values.reshape(-1, count).dot(ones(count)).reshape(*rows, 1)


class Comparison(NamedTuple):
    expected: Floats
    """The counts that the priors expect, at the level that fits best."""
    worth: Floats
    """How many Poisson counts one count is worth."""
    sharpening: Floats
    """The prior variance of the log rate, over the posterior one, if the level were known."""
    moves: Floats
    """The change in the log rate."""
    precision: Floats
    """Of what the arm tells about the level."""
    level_precision: Floats

    @property
    def leverage(self) -> Floats:
        """How much of the level is the arm's own doing. It is kept just below 1."""
        return self.precision / (self.level_precision * (1 + 1e-9))


def compare(
    counts: Floats, expected: Floats, variances: Floats, scale: float, luck: Floats | float
) -> Comparison:
    """`expected` needs only roughly the right level. `variances` are those of the log rates."""
    trust = 1 / (scale + (luck + variances) * expected)
    expected = expected * (total(trust * counts) / (total(trust * expected) + TINY))
    worth = 1 / (scale + luck * expected)
    weight = variances * worth
    sharpening, damping = 1 + weight * counts, 1 + weight * expected
    precision = worth * expected / damping
    moves = np.log(sharpening / damping)
    return Comparison(expected, worth, sharpening, moves, precision, total(precision) + TINY)


def likelihood(counts: Floats, variances: Floats, fit: Comparison) -> tuple[Floats, Floats]:
    """Half of each arm's deviance; and the log-likelihood, with the level integrated out.

    It is the negative binomial's by Stirling's formula, less what depends on the counts alone.
    """
    surprise = fit.worth * counts * np.log((counts + TINY) / (fit.expected + TINY))
    misfit = surprise - fit.sharpening * fit.moves / variances
    widths = np.log(fit.sharpening) - (counts > 0) * np.log(fit.worth)
    return misfit, -total(misfit + widths / 2) - np.log(fit.level_precision) / 2


def posterior_variances(variances: Floats, fit: Comparison) -> Floats:
    """Quasi-variances: those of two arms add up to that of their difference.

    The doubt about the level moves arms together as far as they have the same gain, so only
    the differences between gains count. For two arms this is exact.
    """
    leverage, gains = fit.leverage, variances * fit.precision
    apart = gains - total(leverage * gains)
    return variances / fit.sharpening + apart * apart / (fit.level_precision * (1 - leverage))
