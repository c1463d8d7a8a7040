"""`demand-tracker`'s decisions for a table and a plan, within a shop's rules."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from gymnasium import spaces

from agents.shop.base import Floats
from agents.shop.tracker.tracker import DemandTracker
from bandit_envs.shop.sales.panel import Panel
from driftbandits.pricing import facts
from driftbandits.pricing.plan import Plan
from driftbandits.pricing.rules import Limits, Rules, Ruling, coins_of


class Advice:
    """Arrays are by the plan's rows. Where a row has no estimate, they hold NaN."""

    def __init__(
        self,
        panel: Panel,
        plan: Plan,
        planned: bool,
        rules: Rules,
        seed: int,
        progress: Callable[[], None],
    ) -> None:
        """A discontinued product is priced only if the user has `planned` it."""
        self.panel, self.plan, self.rules = panel, plan, rules
        self.matching = matching = facts.Matching(panel, plan)
        self.rows = rows = matching.to_rows
        self.last = first_known(plan.column("price"), rows(panel.price[-1]))
        self.cost = first_known(plan.column("cost"), rows(panel.cost[-1]))
        if np.isnan(self.cost).all():
            raise ValueError("no product has a cost: give the sales or the plan a column 'cost'")

        observation = facts.observation(panel, plan, matching)
        observation["smallest_move"] = rules.smallest_move(observation["price"][-1])
        prices = spaces.Box(0, 1e30, (matching.n,), np.float64)
        seen = spaces.Dict(dict.fromkeys(DemandTracker.observes, prices))
        self.agent = agent = DemandTracker(prices, seed, observation_space=seen)
        for period in agent.unread(observation):
            agent.learn(period)
            progress()
        chosen = rows(agent.act(observation))

        self.outlook = agent.outlook
        self.gone = rows(panel.discontinued, False) & (not planned)
        self.priced = rows(agent.ready, False) & ~self.gone & ~np.isnan(self.cost)
        self.held = first_known(self.last, self.cost * self.usual_markups())
        self.limits = Limits(self.last, self.cost, plan.column("low"), plan.column("high"))
        self.best, self.probe = self.estimate(self.outlook.best), self.estimate(agent.probes)
        self.ruling = self.ruled(chosen)

    def estimate(self, values: Floats) -> Floats:
        """From the table's products to the rows that are priced."""
        return np.where(self.priced, self.rows(values), np.nan)

    def ruled(self, wanted: Floats, limits: Limits | None = None) -> Ruling:
        wanted = np.where(self.priced, wanted, self.held)
        return self.rules.apply(wanted, limits or self.limits, coins_of(self.held))

    def at(self, prices: Floats, measure: Callable[[Floats], Floats]) -> Floats:
        """One of the outlook's functions of price."""
        return self.estimate(measure(self.matching.to_products(prices, self.outlook.usual)))

    def by_category(self, values: Floats) -> Floats:
        """For each row: the median over its category's products with data, or else the shop's."""
        known = pd.Series(values, self.panel.categories)[self.agent.ready].dropna()
        medians = known.groupby(level=0).median().reindex(self.plan.categories)
        return medians.fillna(known.median() if len(known) else np.nan).to_numpy(float)

    def usual_markups(self) -> Floats:
        """A new product starts at the markup that is best for those like it."""
        if self.matching.known.all() and not np.isnan(self.last).any():
            return np.ones(len(self.last))
        cost = np.where(self.outlook.cost > 0, self.outlook.cost, np.nan)
        markups = np.nan_to_num(
            self.by_category(self.outlook.best / cost), nan=1 / facts.USUAL_COST
        )
        return np.where(self.cost > 0, markups, np.nan)

    def elasticities(self) -> Floats:
        """Negative. A product without data has that of its category."""
        sizes = self.rows(
            np.where(self.outlook.model.anchors.seen, self.outlook.elasticity, np.nan)
        )
        if np.isnan(sizes).any():
            typical = self.agent.priors.typical_elasticity
            sizes = first_known(
                sizes, np.nan_to_num(self.by_category(self.outlook.elasticity), nan=typical)
            )
        return -sizes


def first_known(values: Floats, others: Floats) -> Floats:
    return np.where(np.isnan(values), others, values)
