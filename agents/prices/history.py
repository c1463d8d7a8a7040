"""A starting price, for agents that can learn only from their own probes."""

import numpy as np

from agents.algorithm import History
from agents.prices.parabola import ParabolaFit, highest_point

REMEMBERED = 1000
"""How many of a history's latest rows count."""


def best_price(history: History) -> float:
    """The top of a parabola through pairs of price and reward, within the prices that were tried.

    With too few prices for a parabola, it is the one that paid most on average.
    """
    prices, rewards = np.transpose(history[-REMEMBERED:])
    low, high = prices.min(), prices.max()
    fit = ParabolaFit(low, high)
    for price, reward in zip(prices, rewards, strict=True):
        fit.add(price, reward)
    if fit.determined():
        top = fit.origin + fit.scale * highest_point(*fit.coefficients())
        return float(np.clip(top, low, high))
    return float(max(np.unique(prices), key=lambda price: rewards[prices == price].mean()))
