"""What the model expects of the coming period, at any price."""

import functools

import numpy as np

from agents.shop.base import Floats
from agents.shop.tracker import terms as t
from agents.shop.tracker.model import DemandModel

STEEPENING = 0.15, 4.0
"""The bounds on κ."""
REACH = np.log(3)
"""The logarithm of the largest margin that is considered, in units of the usual price."""
FLATTEST = 0.2
"""Demand is taken to fall with the price, by at least this elasticity."""
Z_90 = 1.645


class Outlook:
    """Near its usual price, the size of a product's elasticity is e·(price / usual)^κ.

    κ is 0 for constant elasticity, 1 for exponential demand, and 1 + e for linear demand.
    """

    def __init__(
        self, model: DemandModel, day: int, cost: Floats, promo: Floats, covariates: Floats
    ) -> None:
        self.model, self.day = model, day
        self.cost, self.promo, self.covariates = cost, promo, covariates
        self.belief, anchors = model.belief.copy(), model.anchors
        self.pool = model.repool(self.belief)
        self.rise = anchors.rise(model.levels(self.belief, day))
        self.usual = anchors.first * (1 + anchors.usual)
        self.own_variance, self.shared_variance = self.variances(self.usual)
        self.doubt = np.sqrt(self.own_variance + self.shared_variance) + 1e-9
        # The prior is centred on a positive value already, so only an estimate near 0 is raised.
        estimate = self.belief.value(self.slopes(self.usual))
        self.elasticity = mean_above(FLATTEST, estimate, np.minimum(self.doubt, 0.6))
        """e, a positive number."""
        size = np.maximum(self.elasticity, self.pool.scale * (1 + anchors.usual) / 2)
        self.steepening = np.clip(1 - self.belief.mean[t.BEND] / size, *STEEPENING)
        """κ."""
        self.best = self.best_under(self.elasticity, self.steepening)

    def slopes(self, price: Floats) -> Floats:
        u = self.model.anchors.relative(price)
        return t.slopes(u, self.rise, self.promo, len(self.belief.mean))

    def variances(self, price: Floats) -> tuple[Floats, Floats]:
        """Of the elasticity at a price: the product's own part, and that shared with others."""
        covariance, own = self.belief.along(self.slopes(price))
        drift = sum(effects.drift_variance[effects.group] for effects in self.model.shared)
        drift *= (self.pool.scale * price / self.model.anchors.first) ** 2
        return np.maximum(own, 0), drift + self.model.pooling.shared_variance(self.pool, covariance)

    def total_variance(self, weights: Floats) -> float:
        """Of a weighted sum of the elasticities, whose shared errors do not average out."""
        covariance = self.belief.along(self.slopes(self.usual) * weights)[0]
        total = weights**2 @ self.own_variance
        sizes = weights * self.pool.scale * (1 + self.model.anchors.usual)
        for effects in self.model.shared:
            total += np.bincount(effects.group, sizes) ** 2 @ effects.drift_variance
        return float(total + self.model.pooling.total_variance(self.pool, covariance))

    def best_under(self, elasticity: Floats, power: Floats) -> Floats:
        """The price at which the margin is one over the elasticity, by Newton's method."""
        cost = self.cost / self.usual
        # The margin m solves log m + (κ − 1)·log(cost + m) + log e = 0, which rises with log m.
        target = np.log(np.maximum(elasticity, FLATTEST))
        margin = np.minimum(-target, REACH)
        for _ in range(6):
            amount = np.exp(margin)
            price = cost + amount
            excess = margin + (power - 1) * np.log(price) + target
            margin = np.minimum(margin - excess / (1 + (power - 1) * amount / price), REACH)
        return self.usual * (cost + np.exp(margin))

    def elasticity_at(self, price: Floats) -> Floats:
        return self.elasticity * (price / self.usual) ** self.steepening

    def interval(self) -> tuple[Floats, Floats]:
        """The 90% interval of the best price.

        The less the curve bends, the further an error in e moves the best price.
        """
        bend = np.zeros_like(self.belief.mean)
        bend[t.BEND] = 1
        covariance, own = self.belief.along(bend)
        bend_doubt = np.sqrt(own + self.model.pooling.shared_variance(self.pool, covariance))
        flatter = self.steepening - self.model.priors.flatter * bend_doubt / self.elasticity
        near = np.clip(self.best, self.usual / 1.5, self.usual * 1.5)
        doubt = np.sqrt(sum(self.variances(near))) * self.elasticity / self.elasticity_at(near)
        ends = [
            self.best_under(self.elasticity + z * doubt, power)
            for z in (Z_90, -Z_90)
            for power in (self.steepening, np.maximum(flatter, STEEPENING[0]))
        ]
        return np.min(ends, axis=0), np.max(ends, axis=0)

    @functools.cached_property
    def usual_units(self) -> Floats:
        model, usual = self.model, self.model.anchors.usual
        terms = t.values(self.day, usual, model.anchors, self.rise, self.promo, self.covariates)
        return np.exp(
            np.minimum(model.log_demand(self.belief, terms - model.pivot, self.day % 7), 60)
        )

    def distance(self, price: Floats) -> Floats:
        """By how much log demand at a price falls for each unit of e."""
        ratio = np.clip(price / self.usual, 0.05, 20)
        return (ratio**self.steepening - 1) / self.steepening

    def units(self, price: Floats, z: float = 0) -> Floats:
        """Expected units, if e is `z` standard deviations above its estimate."""
        elasticity = np.maximum(self.elasticity + z * self.doubt, FLATTEST)
        return self.usual_units * np.exp(np.minimum(-elasticity * self.distance(price), 10))

    def profit(self, price: Floats, z: float = 0) -> Floats:
        return (price - self.cost) * self.units(price, z)


def mean_above(floor: float, mean: Floats, sd: Floats) -> Floats:
    """That of a normal distribution which is cut off below the floor."""
    from scipy.special import erfcx

    ratio = np.sqrt(2 / np.pi) / erfcx(np.maximum((floor - mean) / sd, -20) / np.sqrt(2))
    return np.maximum(mean + sd * ratio, floor)
