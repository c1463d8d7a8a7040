"""The few numbers that a whole shop shares, from what all its products say about them."""

from typing import NamedTuple

import numpy as np

from agents.shop.base import Floats
from agents.shop.tracker import terms as t
from agents.shop.tracker.priors import Priors

CONFOUNDING = t.CONFOUNDING - t.ELASTICITY
SPREADS = np.geomspace(0.02, 1.2, 16)
"""The candidates for the spread of elasticities, among products or among categories."""


class Factors(NamedTuple):
    mean: Floats
    covariance: Floats
    categories: Floats
    """Each category's elasticity over the shop's."""
    category_variance: Floats
    """Given the other factors."""
    category_shift: Floats
    """Factors by categories: how a category's elasticity makes up for an error in each."""


class Equations(NamedTuple):
    """The normal equations of the shop's factors and, in `links` and `pulls`, of its categories."""

    precision: Floats
    score: Floats
    links: Floats
    """Factors by categories. The first row is also the categories' own precision."""
    pulls: Floats

    def solve(self, prior_mean: Floats, prior_precision: Floats, priors: Priors) -> Factors:
        """Once under the priors; then again, with what that showed of their heavy tails."""
        precision, score = prior_precision.copy(), prior_precision * prior_mean
        first = self.solution(precision, score, priors.category)
        left = self.pulls - first.mean @ self.links
        category = spread(self.links[0], left, priors.category, priors.spread_doubt)
        variance, mean = first.covariance[CONFOUNDING, CONFOUNDING], first.mean[CONFOUNDING]
        evidence = max(1 / variance - precision[CONFOUNDING], 0)
        precision[CONFOUNDING], score[CONFOUNDING] = confounding(evidence, mean / variance, priors)
        return self.solution(precision, score, category)

    def solution(self, prior_precision: Floats, prior_score: Floats, category: float) -> Factors:
        """The categories are eliminated, so the time is linear in their number."""
        doubt = 1 / (self.links[0] + category**-2)
        shift = self.links * doubt
        covariance = np.linalg.inv(self.precision + np.diag(prior_precision) - shift @ self.links.T)
        mean = covariance @ (self.score + prior_score - shift @ self.pulls)
        return Factors(mean, covariance, doubt * self.pulls - mean @ shift, doubt, shift)


def spread(precision: Floats, score: Floats, prior: float, doubt: float) -> float:
    """The root of the posterior mean variance of effects, each seen as score / precision."""
    widened = 1 + SPREADS[:, None] ** 2 * precision
    fit = (SPREADS[:, None] ** 2 * score**2 / widened - np.log(widened)).sum(axis=1)
    log_weight = 0.5 * (fit - (np.log(SPREADS / prior) / doubt) ** 2)
    weight = np.exp(log_weight - log_weight.max())
    return float(np.sqrt(weight @ SPREADS**2 / weight.sum()))


def confounding(precision: float, score: float, priors: Priors) -> tuple[float, float]:
    """The Gaussian prior, as a precision and a score, that acts like a mixture of two.

    In most shops a lasting price does about what a brief one does. In the others, prices rise with
    demand, so that demand seems not to mind them.
    """
    means, spreads = np.array([(0, priors.confounding.shop), priors.confounded]).T
    chances = np.array([1 - priors.confounded_chance, priors.confounded_chance])
    variances = 1 / (precision + spreads**-2)
    centres = variances * (score + means / spreads**2)
    fit = centres**2 / variances - (means / spreads) ** 2 + np.log(variances / spreads**2)
    weight = chances * np.exp(0.5 * (fit - fit.max()))
    weight /= weight.sum()
    mean = weight @ centres
    added = max(1 / (weight @ (variances + (centres - mean) ** 2)) - precision, 0.1)
    return added, mean * (precision + added) - score
