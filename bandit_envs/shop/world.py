"""The state of a shop's market, a period at a time. Nothing here depends on the prices played."""

from dataclasses import dataclass

import numpy as np

from bandit_envs.arrays import Bools, Floats
from bandit_envs.shop.curves import Curves
from bandit_envs.shop.products import Products

YEAR = 365.25
MEMORY = 500
"""The days in which a drift is pulled most of the way back to where it began."""
PROMOTION_DAYS, STOCK_OUT_DAYS = 7, 4


@dataclass(frozen=True)
class Market:
    """How the world moves. `CatalogueEnv` describes the fields."""

    traffic: float
    popularity: float
    wander: float
    jumps: float
    sensitivity: float
    together: float
    promotions: float
    stock_outs: float
    cost_changes: float
    substitutes: float


class World:
    def __init__(
        self, products: Products, market: Market, day: int, period: int, rng: np.random.Generator
    ) -> None:
        """`day` counts from 1970, and is that of the period before the first."""
        self.products, self.market, self.rng = products, market, rng
        self.day, self.period = day, period
        self.curves = Curves(products.shape)
        self.n = len(products.price)
        self.categories = int(products.category.max()) + 1
        self.traffic = 0.0
        self.popularity = self.willingness = self.sensitivity = self.cost_level = np.zeros(self.n)
        self.promo = self.sold_out = np.zeros(self.n, bool)

    def advance(self, drift: bool, promote: bool) -> None:
        """Move on a period. Without `drift`, the best prices stay where they are."""
        market, products, rng = self.market, self.products, self.rng
        self.day += self.period
        years, kept = self.period / YEAR, np.exp(-self.period / MEMORY)
        self.traffic = 0.5 * self.traffic + 0.87 * market.traffic * rng.normal()
        self.popularity = kept * self.popularity + market.popularity * years**0.5 * self.noise()
        if drift:
            moves = market.wander * years**0.5 * self.noise() + self.shocks(market.jumps, 0.15)
            self.willingness = kept * self.willingness + moves
            moves = market.sensitivity * years**0.5 * self.noise()
            self.sensitivity = kept * self.sensitivity + moves
            moves = self.shocks(market.cost_changes, 0.1)
            self.cost_level = np.clip(self.cost_level + moves, -0.4, 0.4)
        self.promo = self.spells(self.promo, market.promotions, PROMOTION_DAYS) & promote
        self.sold_out = self.spells(self.sold_out, market.stock_outs, STOCK_OUT_DAYS)

        angle = 2 * np.pi * self.day / YEAR
        self.season = np.array([np.cos(angle), np.sin(angle)]) @ products.season
        level = self.season + self.traffic + self.popularity + self.promo * products.lift
        if self.period == 1:
            level += products.weekdays[(self.day + 3) % 7]
        self.size = products.size * np.exp(level)
        self.reference = products.reference * np.exp(self.willingness)
        self.elasticity = products.elasticity * np.exp(self.sensitivity)
        self.cost = products.cost * np.exp(self.cost_level)

    def noise(self) -> Floats:
        """Standard normal, with the share `together` of its variance common to others."""
        shop, *categories = self.rng.normal(0, 0.5**0.5, 1 + self.categories)
        shared = shop + np.array(categories)[self.products.category]
        together = self.market.together
        return together**0.5 * shared + (1 - together) ** 0.5 * self.rng.normal(size=self.n)

    def shocks(self, a_year: float, size: float) -> Floats:
        """Rare steps up or down. The share `together` of them strikes a category or the shop."""

        def steps(rate: float, count: int) -> Floats:
            happens, side, scale = self.rng.random((3, count))
            return (happens < rate * self.period / YEAR) * np.sign(side - 0.5) * (0.5 + scale)

        groups = steps(a_year * self.market.together / 2, 1 + self.categories)
        shared = groups[-1] + groups[self.products.category]
        return size * (shared + steps(a_year * (1 - self.market.together), self.n))

    def spells(self, on: Bools, share: float, days: float) -> Bools:
        """Spells of about so many days, which take up this share of the time."""
        end = min(self.period / days, 1 - share)
        return self.rng.random(self.n) < np.where(on, 1 - end, end * share / (1 - share))

    def demand(self, prices: Floats, offered: Bools) -> Floats:
        """Mean units. Substitutes crowd each other, as in a nested logit."""
        size = self.size * offered
        alone = size * self.curves.demand(prices / self.reference, self.elasticity)
        if not self.market.substitutes:
            return alone
        crowding = (self.totals(alone) + 1e-12) / (self.totals(size) + 1e-12)
        return alone * crowding**-self.market.substitutes

    def totals(self, values: Floats) -> Floats:
        """By product: the sum over its category."""
        return np.bincount(self.products.category, values).astype(float)[self.products.category]

    def best(self, low: Floats, high: Floats, offered: Bools) -> Floats:
        """The prices that earn most within bounds.

        A sale of a substitute also costs a share of its category's mean margin, which is found
        by iteration.
        """
        cost = self.cost
        for _ in range(30):
            best = self.reference * self.curves.best(cost / self.reference, self.elasticity)
            best = np.clip(best, low, high)
            if not self.market.substitutes:
                break
            units = self.demand(best, offered)
            margin = self.totals(units * (best - self.cost)) / (self.totals(units) + 1e-12)
            cost, before = self.cost + self.market.substitutes * margin, cost
            if np.abs(cost / before - 1).max() < 1e-4:
                break
        return best
