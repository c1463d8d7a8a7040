"""Products borrow strength from their category and their shop.

A product's coefficients have the prior N(base + loadings × factors, own variances). The factors are
the shop's mean of each coefficient, how little margins say about elasticities (across the shop,
and within a category), and each category's elasticity.
The filter is linear, so its posterior holds the likelihood of the prior's mean exactly, and the
prior can be exchanged for a better one at any time without reading the history again.
"""

from dataclasses import dataclass

import numpy as np

from agents.shop.base import Bools, Floats, Ints
from agents.shop.tracker import terms as t
from agents.shop.tracker.belief import Belief
from agents.shop.tracker.factors import CONFOUNDING, Equations, Factors, spread
from agents.shop.tracker.priors import Priors

RELATIVE = [k - t.ELASTICITY for k in (t.ELASTICITY, t.BEND, t.CONFOUNDING, t.PROMO_ELASTICITY)]
"""The pooled coefficients whose size goes with the elasticity's, which is the first."""


@dataclass(frozen=True)
class Pool:
    """The prior that a belief rests on."""

    mean: Floats
    variance: Floats
    """Both are pooled coefficients by products."""
    scale: Floats
    """By product: the size that elasticities are a share of."""
    loadings: Floats
    """Factors by products: how far each moves the coefficient that it belongs to."""
    factors: Factors | None = None


class Pooling:
    def __init__(self, category: Ints, covariates: int, priors: Priors) -> None:
        self.category, self.priors = category, priors
        pooled = [
            *(priors.elasticity, priors.bend, priors.confounding, priors.coupling),
            *(priors.shared_coupling, priors.promo_elasticity, priors.promo),
            *[priors.covariate] * covariates,
        ]
        means, shops, self.own = np.array(pooled).T
        self.prior_mean = np.append(means, [0, 0])
        self.prior_precision = np.append(shops, priors.margin_doubt) ** -2
        self.owner = np.append(np.arange(len(pooled)), [0, 0])
        """By factor: its coefficient."""

    def first(self) -> Pool:
        n = len(self.category)
        variance = np.tile(self.own[:, None] ** 2, n)
        return Pool(0 * variance, variance, np.ones(n), np.ones((len(self.owner), n)))

    def refit(
        self, belief: Belief, pool: Pool, implied: Floats, anchor: Floats, known: Bools
    ) -> Pool:
        """Learn the prior from all products, and move `belief` onto it.

        `implied` is the elasticity that the margin implies at the relative price `anchor`.
        """
        priors, category = self.priors, self.category
        typical = np.exp(np.log(implied) @ known / max(known.sum(), 1))
        scale = np.sqrt(implied * priors.typical_elasticity) / anchor
        loadings = np.ones_like(pool.loadings)
        loadings[RELATIVE], loadings[-2] = scale, (typical - implied) / anchor
        members = np.maximum(np.bincount(category, known), 1)
        usual = np.exp(np.bincount(category, np.log(implied) * known) / members)
        loadings[-1] = (usual[category] - implied) / anchor
        mean = np.zeros_like(pool.mean)
        mean[0] = implied / anchor

        equations = self.equations(belief, pool, mean, loadings)
        factors = equations.solve(self.prior_mean, self.prior_precision, priors)
        mean += loadings[:-2] * factors.mean[:-2, None]
        mean[0] += factors.mean[-2:] @ loadings[-2:] + scale * factors.categories[category]
        shift = (mean - pool.mean) / pool.variance
        belief.mean += np.einsum("jkn,kn->jn", belief.covariance[:, t.POOLED], shift)

        # What each product says of its own elasticity, with the present prior taken out.
        doubt = np.maximum(belief.covariance[t.ELASTICITY, t.ELASTICITY], 1e-12)
        precision = np.maximum(1 / doubt - 1 / pool.variance[0], 0)
        score = (belief.mean[t.ELASTICITY] - mean[0]) / doubt
        own = self.own.copy()
        own[0] = spread(precision * scale**2, score * scale, own[0], priors.spread_doubt)
        own[CONFOUNDING] = np.hypot(own[CONFOUNDING], factors.mean[CONFOUNDING] / 2)
        variance = (own[:, None] * loadings[:-2]) ** 2
        for k in RELATIVE:
            belief.reweigh(t.ELASTICITY + k, mean[k], 1 / variance[k] - 1 / pool.variance[k])
        return Pool(mean, variance, scale, loadings, factors)

    def equations(self, belief: Belief, pool: Pool, base: Floats, loadings: Floats) -> Equations:
        """From the curvature and gradient of each product's log likelihood in its prior mean."""
        precision, diagonal = 1 / pool.variance, np.arange(len(base))
        curvature = -belief.covariance[t.POOLED, t.POOLED] * precision * precision[:, None]
        curvature[diagonal, diagonal] += precision
        gradient = (belief.mean[t.POOLED] - pool.mean) * precision
        gradient += np.einsum("jkn,kn->jn", curvature, pool.mean - base)
        weighted = curvature[self.owner][:, self.owner] * loadings
        return Equations(
            precision=np.einsum("jkn,jn->jk", weighted, loadings),
            score=(gradient[self.owner] * loadings).sum(axis=1),
            links=np.array([np.bincount(self.category, row * loadings[0]) for row in weighted[0]]),
            pulls=np.bincount(self.category, gradient[0] * loadings[0]).astype(float),
        )

    def effects(self, pool: Pool, covariance: Floats) -> tuple[Floats, Floats, Factors]:
        """How a sum of terms, given its `covariance`, moves with its category and the factors."""
        factors = pool.factors
        assert factors is not None
        effects = (covariance[t.POOLED] / pool.variance)[self.owner] * pool.loadings
        shifts = factors.category_shift.take(self.category, axis=1)
        return effects[0], effects - effects[0] * shifts, factors

    def shared_variance(self, pool: Pool, covariance: Floats) -> Floats:
        """By product: what doubt about the factors adds to the variance of such a sum."""
        own_category, effects, factors = self.effects(pool, covariance)
        variance = own_category**2 * factors.category_variance[self.category]
        return variance + ((factors.covariance @ effects) * effects).sum(axis=0)

    def total_variance(self, pool: Pool, covariance: Floats) -> float:
        """The same for its total over all products."""
        own_category, effects, factors = self.effects(pool, covariance)
        variance = np.bincount(self.category, own_category) ** 2 @ factors.category_variance
        return variance + effects.sum(axis=1) @ factors.covariance @ effects.sum(axis=1)
