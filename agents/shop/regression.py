"""An online quasi-Poisson regression of each product's units, which the model-based rivals use."""

import numpy as np

from agents.periods import Facts
from agents.shop.base import Floats, Period, days_in_period, time_of_year
from bandit_core import checks

LEVEL, SLOPE, PROMO, COSINE, SINE, WEEKDAYS = range(6)
TERMS = WEEKDAYS + 7
CURVES = ("power", "exponential")


class Regression:
    """Log demand is linear in the price or its logarithm, a promotion, the year and the weekday.

    An extended Kalman filter fits it, with each product's dispersion from its Pearson residuals.

    Args:
        curve: `power` is the log-log regression; `exponential` is linear in the price.
        elasticity: Where its size starts. With None, where today's price would be the best.
        doubt: The standard deviation of that start.
        level_drift, elasticity_drift: The standard deviations of their daily moves.
    """

    def __init__(
        self,
        curve: str,
        elasticity: float | None,
        doubt: float,
        level_drift: float,
        elasticity_drift: float,
    ) -> None:
        self.is_power = checks.choice("curve", curve, CURVES) == "power"
        if elasticity is not None:
            elasticity = checks.number("elasticity", elasticity, above=1, at_most=100)
        self.elasticity, self.doubt = (
            elasticity,
            checks.number("doubt", doubt, above=0, at_most=100),
        )
        drifts = {"level_drift": level_drift, "elasticity_drift": elasticity_drift}
        self.drifts = np.array([checks.number(name, sd, 0, 1) for name, sd in drifts.items()])

    def begin(self, observation: Facts) -> None:
        self.days, self.today = days_in_period(observation), observation["price"][-1].copy()
        n, units, in_stock = len(self.today), observation["units"], observation["in_stock"]
        self.mean = np.zeros((n, TERMS))
        self.mean[:, LEVEL] = np.log((units.sum(axis=0) + 1) / (in_stock.sum(axis=0) + 0.1))
        margin = 1 - observation["cost"][-1] / self.today
        self.mean[:, SLOPE] = self.elasticity or 1 / np.clip(margin, 1 / 6, 0.9)
        spreads = [1, self.doubt, 0.5, 0.2, 0.2, *[0.2 * (self.days == 1)] * 7]
        self.covariance = np.tile(np.diag(np.square(spreads)), (n, 1, 1))
        self.dispersion, self.seen = np.full(n, 2.0), np.full(n, 5.0)

    def learn(self, period: Period) -> None:
        terms, ratio = np.zeros_like(self.mean), period.price / self.today
        terms[:, [LEVEL, WEEKDAYS + period.day % 7]] = 1
        terms[:, SLOPE] = -np.log(ratio) if self.is_power else 1 - ratio
        terms[:, PROMO], terms[:, [COSINE, SINE]] = period.promo, time_of_year(period.day)
        self.covariance[:, [LEVEL, SLOPE], [LEVEL, SLOPE]] += self.days * self.drifts**2
        along = np.einsum("njk,nk->nj", self.covariance, terms)
        expected = np.exp(np.clip((self.mean * terms).sum(axis=1), -7, 30))
        error = np.minimum(period.units / expected - 1, 3 + 5 / expected)
        precision = period.in_stock / ((along * terms).sum(axis=1) + self.dispersion / expected)
        self.mean += along * (precision * error)[:, None]
        self.covariance -= (along * precision[:, None])[:, :, None] * along[:, None]
        self.seen = np.minimum(self.seen + period.in_stock, 100)
        pearson = np.minimum(error**2 * precision, 10)
        self.dispersion *= 1 + period.in_stock * (pearson - 1) / self.seen

    def best(self, cost: Floats, draws: Floats | float = 0) -> Floats:
        """The best prices, with each slope moved by so many of its standard deviations."""
        slope = self.mean[:, SLOPE] + draws * np.sqrt(self.covariance[:, SLOPE, SLOPE])
        if self.is_power:
            best = cost * (1 + 1 / np.maximum(slope - 1, 0.05))
        else:
            best = cost + self.today / np.maximum(slope, 0.05)
        return np.clip(best, self.today / 2, self.today * 2)
