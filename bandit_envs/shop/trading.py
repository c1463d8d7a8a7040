"""A shop at work: its past, its rules, what it sells and what it could have earned."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_envs.arrays import Floats
from bandit_envs.shop.books import Books
from bandit_envs.shop.products import Products
from bandit_envs.shop.world import YEAR, Market, World

FIRST_DAY = 19_723
"""1 January 2024, a Monday, counted from 1970."""
RANGE = 2.0
"""A price may lie this factor below or above the one that the shop starts from."""
REVIEWS_A_YEAR, REVIEW_SIZE = 2, 0.02
"""How often and how far the shop moved a regular price in the past."""


@dataclass(frozen=True)
class Habits:
    """How the shop is run. `CatalogueEnv` describes the fields."""

    period: int
    history: int
    horizon: int
    max_change: float | None
    season_pricing: float
    launches: float


class Shop:
    def __init__(
        self, products: Products, market: Market, habits: Habits, rng: np.random.Generator
    ) -> None:
        self.products, self.habits, n = products, habits, len(products.price)
        world_rng, self.sales_rng = rng.spawn(2)
        start = FIRST_DAY + 7 * int(rng.integers(52))
        self.world = World(products, market, start, habits.period, world_rng)
        self.books = Books(habits.history, n)
        is_new = rng.random(n) < habits.launches
        self.launch = np.where(is_new, rng.integers(habits.horizon // 2 + 1, size=n), -np.inf)
        self.clock = -habits.history - 1
        self.replay_history(rng)
        self.ideal = self.prices
        self.open()

    def replay_history(self, rng: np.random.Generator) -> None:
        """Almost fixed prices, cut for promotions and perhaps raised in the high season."""
        habits, n = self.habits, len(self.products.price)
        reviewed = rng.random((habits.history, n)) < REVIEWS_A_YEAR * habits.period / YEAR
        reviewed[-1] = False
        moves = reviewed * rng.normal(0, REVIEW_SIZE, reviewed.shape)
        discount = np.zeros(n)
        for offset in moves[::-1].cumsum(axis=0)[::-1]:
            self.advance(drift=False)
            world = self.world
            discount = np.where(discount > 0, discount, rng.uniform(0.1, 0.3, n)) * world.promo
            factor = np.exp(offset + habits.season_pricing * world.season)
            self.prices = self.products.price * factor.clip(1 / RANGE, RANGE)
            self.sell(self.prices * (1 - discount))

    def advance(self, drift: bool) -> None:
        self.clock += 1
        # With no promotion in the last period of the history, the last prices are regular ones.
        self.world.advance(drift, promote=self.clock != -1)
        self.offered = (self.launch <= self.clock) & ~self.world.sold_out

    def open(self) -> None:
        """Start a period: find the prices that are allowed, and the best ones."""
        self.advance(drift=True)
        self.low, self.high = self.allowed(self.prices)
        self.best = self.world.best(*self.allowed(None), self.offered)
        self.ideal = self.world.best(*self.allowed(self.ideal), self.offered)

    def allowed(self, last: Floats | None) -> tuple[Floats, Floats]:
        """Within the range and a step of the last prices, unless the cost is higher."""
        low, high = self.products.price / RANGE, self.products.price * RANGE
        if last is not None and (step := self.habits.max_change) is not None:
            low, high = (np.clip(end, last * (1 - step), last * (1 + step)) for end in (low, high))
        return np.maximum(low, self.world.cost), np.maximum(high, self.world.cost)

    def sell(self, prices: Floats) -> tuple[Floats, Floats]:
        """The mean and the drawn units, which go into the books."""
        mean, world = self.world.demand(prices, self.offered), self.world
        variance = np.maximum(self.products.dispersion**2, 1e-12)
        # A generator for each period keeps later draws apart from the prices played in this one.
        rng = self.sales_rng.spawn(1)[0]
        units = rng.poisson(mean * rng.gamma(1 / variance, variance)).astype(float)
        self.books.add(prices, units, world.cost, world.promo, self.offered)
        return mean, units

    def trade(self, prices: Floats) -> tuple[float, dict[str, Any]]:
        """Play a period. Return its profit and its truth."""
        world = self.world
        self.prices = np.clip(prices, self.low, self.high)
        mean, units = self.sell(self.prices)
        earned = mean * (self.prices - world.cost)
        possible = world.demand(self.ideal, self.offered) * (self.ideal - world.cost)
        # Prices that happen to be nearer a new optimum than the ideal path were allowed, too.
        missed = possible - earned
        if world.market.substitutes:
            missed = np.bincount(self.products.category, missed)
        regret = float(np.maximum(missed, 0).sum())
        truth = {
            "regret": regret,
            "expected_reward": float(earned.sum()),
            "best_reward": float(earned.sum()) + regret,
            "best_action": self.ideal.tolist(),
            "best_price": self.best.tolist(),
        }
        profit = float(units @ (self.prices - world.cost))
        self.open()
        return profit, truth

    def observation(self) -> dict[str, np.ndarray]:
        world = self.world
        return self.books.window() | {
            "day": world.day + self.habits.period * np.arange(-self.habits.history, 1),
            "category": self.products.category.copy(),
            "next_cost": world.cost.copy(),
            "next_promo": world.promo.astype(float),
            "low": self.low.copy(),
            "high": self.high.copy(),
        }
