"""The table of prices, with a reason in each row."""

import numpy as np
import pandas as pd

from driftbandits.pricing.advice import Advice

NEAR = 0.02
"""A price within this share of the best counts as being there."""


def table_of(advice: Advice) -> pd.DataFrame:
    price, outlook = advice.ruling.price, advice.outlook
    low, high = map(advice.estimate, outlook.interval())
    return pd.DataFrame(
        {
            "product": advice.plan.ids,
            "price": price,
            "last_price": advice.last,
            "cost": advice.cost,
            "elasticity": advice.elasticities(),
            "best_price": advice.best,
            "best_low": low,
            "best_high": high,
            "expected_units": advice.at(price, outlook.units),
            "expected_profit": advice.at(price, outlook.profit),
            "rule": advice.ruling.rule.tolist(),
            "reason": reasons(advice),
        }
    )


def reasons(advice: Advice) -> list[str]:
    panel, ruling = advice.panel, advice.ruling
    before = advice.rows(panel.cost[max(len(panel.cost) - 2, 0)])
    rise = advice.cost / np.where(before > 0, before, np.nan) - 1
    plain = advice.ruled(advice.best).price
    texts = []
    for row, priced in enumerate(advice.priced):
        parts = []
        if yielded := [name for name, broken in ruling.broken.items() if broken[row]]:
            parts.append(conflict(ruling.rule[row], yielded))
        if priced:
            if abs(rise[row]) >= 0.005:
                parts.append(f"the cost {'rose' if rise[row] > 0 else 'fell'} {abs(rise[row]):.0%}")
            parts.append(direction(advice.best[row] / advice.last[row] - 1))
            if probe := ruling.price[row] / plain[row] - 1:
                parts.append(f"a test of {probe:+.0%}")
        else:
            parts.append(why_held(advice, row))
        texts.append("; ".join(parts))
    return texts


def conflict(winner: str, yielded: list[str]) -> str:
    if yielded == ["ending"]:
        return "no price with the ending fits the other rules"
    return f"{winner} overrides {' and '.join(yielded)}"


def direction(gap: float) -> str:
    if abs(gap) < NEAR:
        return "the last price is about the best"
    return f"the best price looks {abs(gap):.0%} {'higher' if gap > 0 else 'lower'}"


def why_held(advice: Advice, row: int) -> str:
    product, panel = advice.matching.products[row], advice.panel
    if np.isnan(advice.last[row]):
        if np.isnan(advice.ruling.price[row]):
            return "new product: give it a price or a cost in the plan"
        return "new product: starts at the markup of those like it"
    if product < 0:
        return "new product: starts at the plan's price"
    if advice.gone[row]:
        since = panel.calendar.label(panel.last_seen[product])
        return f"price kept: no row since {since}, so it looks discontinued"
    if np.isnan(advice.cost[row]):
        return "price kept: it has no cost"
    if not advice.agent.has_sold[product]:
        return "price kept: too little data, with no sale yet"
    periods = advice.outlook.model.anchors.seen[product]
    return f"price kept: too little data, on sale in only {periods:.0f} of the periods"
