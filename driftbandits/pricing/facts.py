"""A table and a plan as the observation that `Catalogue-v0` would give an agent."""

import numpy as np

from agents.shop.base import Floats, Ints
from bandit_envs.shop.sales.panel import Panel
from driftbandits.pricing.plan import Plan

USUAL_COST = 0.6
"""As a share of the price. It stands in while a product without a cost teaches the others."""


class Matching:
    """Between the plan's rows and the table's products."""

    def __init__(self, panel: Panel, plan: Plan) -> None:
        place = {name: product for product, name in enumerate(panel.names)}
        self.products: Ints = np.array([place.get(name, -1) for name in plan.names])
        self.known, self.n = self.products >= 0, len(panel.names)

    def to_products(self, values: Floats, otherwise: Floats | float) -> Floats:
        spread = np.full(self.n, np.nan)
        spread[self.products[self.known]] = values[self.known]
        return np.where(np.isnan(spread), otherwise, spread)

    def to_rows(self, values: np.ndarray, otherwise: object = np.nan) -> np.ndarray:
        return np.where(self.known, values[self.products], np.array(otherwise))


def observation(panel: Panel, plan: Plan, matching: Matching) -> dict[str, np.ndarray]:
    """It sets no limits on prices: the rules come afterwards."""
    price = np.nan_to_num(panel.price, nan=1.0)
    next_cost = matching.to_products(plan.column("cost"), panel.cost[-1])
    next_cost = np.where(np.isnan(next_cost), USUAL_COST * price[-1], next_cost)
    next_promo = matching.to_products(plan.column("promo"), 0)
    unit = max(panel.promo.max(), 1)
    facts = {
        "day": panel.calendar.days,
        "price": price,
        "units": panel.units,
        "cost": np.where(np.isnan(panel.cost), next_cost, panel.cost),
        "promo": panel.promo / unit,
        "in_stock": panel.usable,
        "category": panel.category_codes,
        "next_cost": next_cost,
        "next_promo": np.minimum(next_promo / unit, 1),
        "low": np.zeros(matching.n),
        "high": np.full(matching.n, np.inf),
    }
    if panel.truncated is not None:
        facts["truncated"] = panel.truncated
    if panel.covariates:
        scores = [
            standardised(
                past, matching.to_products(plan.column(f"covariate {name}"), np.nan), panel
            )
            for name, past in panel.covariates.items()
        ]
        stacked = np.stack(scores, axis=1)
        facts["covariates"], facts["next_covariates"] = stacked[:-1], stacked[-1]
    return facts


def standardised(past: Floats, coming: Floats, panel: Panel) -> Floats:
    """Around each product's mean, with the coming period last.

    Where the plan is silent, that is the mean of the last four on its weekday.
    """
    present = ~np.isnan(past)
    centre = np.nansum(past, axis=0) / np.maximum(present.sum(axis=0), 1)
    scores = np.nan_to_num(past - centre)
    week = 7 if panel.calendar.period == 1 and len(past) >= 7 else 1
    coming = np.where(np.isnan(coming), scores[-week::-week][:4].mean(axis=0), coming - centre)
    spread = np.sqrt((scores**2).sum() / max(present.sum(), 1)) or 1
    return np.clip(np.vstack([scores, coming]) / (2 * spread), -5, 5)
