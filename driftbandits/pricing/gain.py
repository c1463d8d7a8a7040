"""What the new prices are expected to earn over the last ones, and what their tests cost."""

from typing import NamedTuple

import numpy as np

from agents.shop.base import Floats
from agents.shop.tracker.outlook import Z_90
from driftbandits.pricing.advice import Advice


class Gain(NamedTuple):
    """In one period, over the products that are priced."""

    value: float
    low: float
    high: float
    by_product: Floats


def gain_over_holding(advice: Advice, prices: Floats) -> Gain:
    """The 90% interval is from the doubt about the elasticities, by the delta method."""
    outlook = advice.outlook
    new, old = (advice.at(p, outlook.profit) for p in (prices, advice.last))
    slope = old * advice.at(advice.last, outlook.distance) - new * advice.at(
        prices, outlook.distance
    )
    reach = Z_90 * np.sqrt(outlook.total_variance(advice.matching.to_products(slope, 0)))
    value = float(np.nansum(new - old))
    return Gain(value, value - reach, value + reach, new - old)


def probing_cost(advice: Advice) -> float:
    """Of a test's two sides on average, against the best guess itself."""
    profit = advice.outlook.profit
    sides = (advice.at(advice.best * np.exp(side * advice.probe), profit) for side in (1, -1))
    tested = advice.ruling.price != advice.ruled(advice.best).price
    return float(np.nansum((advice.at(advice.best, profit) - sum(sides) / 2) * tested))
