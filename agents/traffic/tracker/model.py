"""All that the tracker believes. An arm's log rate is a sum of parts, each with its own bank.

Revenue per visit is conversions per visit times revenue per conversion. With several segments, each
of those is what the segments share times what each one adds.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats, Period
from agents.traffic.tracker import worlds
from agents.traffic.tracker.bank import Bank, Belief
from agents.traffic.tracker.comparison import TINY, compare, total
from agents.traffic.tracker.lag import Lag
from agents.traffic.tracker.noise import AMOUNTS, COUNTS, Scatter
from agents.traffic.tracker.prices import Prices
from agents.traffic.tracker.priors import Priors

ORDER_NOISE, VISIT_NOISE = 1.5, 60.0
"""First guesses at the variance of an order's revenue and of a visit's, over its squared mean."""
RELEARNT = 30
"""When the arms' prices are set anew, so many of the latest periods are learnt again."""


class Dispersion(NamedTuple):
    """The variance of a period's outcome is scale · mean + luck · mean², in the outcome's units."""

    scale: float
    luck: float


class Rates:
    """Counts per unit of exposure, by segment and arm."""

    def __init__(
        self, shape: tuple[int, ...], kinds: worlds.Worlds, scatter: Scatter, priors: Priors
    ) -> None:
        self.shared = Bank((1, shape[1]), kinds, scatter, priors)
        tastes = worlds.for_details(priors.taste, priors)
        self.own = Bank(shape, tastes, scatter, priors) if shape[0] > 1 else None

    @property
    def banks(self) -> list[Bank]:
        return [self.shared, self.own] if self.own else [self.shared]

    def learn(
        self, exposure: Floats, counts: Floats, days: float, blur: Floats | float = 0.0
    ) -> None:
        """What the segments share is learnt first, and then each one's own from what is left."""
        if self.own is None:
            self.shared.learn(exposure, counts, days, blur)
            return
        mean_blur = (blur * exposure).sum(axis=0) / (exposure.sum(axis=0) + TINY)
        self.shared.learn(*self.pooled(self.own.belief(), exposure, counts), days, mean_blur)
        self.own.learn(exposure * np.exp(self.shared.belief().means), counts, days, blur)

    def pooled(self, own: Belief, exposure: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """One row of exposures and counts, with the score and the information of all the segments.

        A cell counts for less while its segment's own taste is in doubt. Nor does an arm learn from
        a segment in which it has no rival, though the sums would look as if it had one.
        """
        rates = np.exp(self.shared.belief().means)
        expected = exposure * rates * np.exp(own.means)
        expected *= total(counts) / (total(expected) + TINY)
        fit = compare(counts, expected, own.variances, own.scale, 0.0)
        weights = own.scale / (own.scale + own.variances * fit.expected)
        expected = weights * fit.expected
        score = (weights * counts - expected).sum(axis=0, keepdims=True)
        information = (expected * (1 - fit.leverage)).sum(axis=0, keepdims=True)
        summed = expected.sum(axis=0, keepdims=True)
        apparent = summed * (1 - summed / (total(summed) + TINY))
        summed *= np.minimum((information + TINY) / (apparent + TINY), 1)
        return summed / rates, np.maximum(summed + score, 0)

    def beliefs(self) -> list[Belief]:
        if self.own is None:
            return [self.shared.belief()]
        own = self.own.belief()
        return [self.shared.belief()._replace(traffic=own.traffic.sum(axis=0, keepdims=True)), own]


class Amounts(Rates):
    """Revenue per unit of exposure. It is counted in a unit that makes its noise like a count's."""

    def __init__(
        self, shape: tuple[int, ...], kinds: worlds.Worlds, noise: float, priors: Priors
    ) -> None:
        super().__init__(shape, kinds, AMOUNTS, priors)
        self.noise, self.unit = noise, 0.0
        self.revenue, self.exposure = 0.0, TINY

    @property
    def mean(self) -> float:
        return self.revenue / self.exposure

    def counted(self, exposure: Floats, revenue: Floats) -> Floats:
        self.revenue, self.exposure = self.revenue + revenue.sum(), self.exposure + exposure.sum()
        self.unit = self.unit or self.noise * self.mean
        return revenue * (exposure > 0) / (self.unit or 1)


class Model:
    """Its parts are built from the first period, which shows what is measured."""

    def __init__(self, shape: tuple[int, ...], priors: Priors) -> None:
        self.shape, self.priors = shape, priors
        self.per_visit: Rates | None = None
        self.per_order: Amounts | None = None
        self.lag, self.prices = Lag(shape), Prices(shape[1])
        self.recent: deque[Period] = deque(maxlen=RELEARNT)
        self.exposure = np.zeros(shape)
        """The visits that the last period's outcomes came from."""

    def build(self, period: Period) -> Rates:
        shape, priors, kinds = self.shape, self.priors, worlds.for_arms(self.priors)
        if period.conversions is None:
            return Amounts(shape, kinds, VISIT_NOISE, priors)
        if period.revenue is not None:
            sizes = worlds.for_details(priors.order_spread, priors)
            self.per_order = Amounts(shape, sizes, ORDER_NOISE, priors)
        # Where most visits convert, counts scatter less than Poisson's.
        missed = 1 - period.conversions.sum() / (period.visits.sum() + 1)
        missed = 1.0 if self.prices.differ else missed
        return Rates(shape, kinds, COUNTS._replace(least=COUNTS.least * max(missed, 0.1)), priors)

    def learn(self, period: Period) -> None:
        if self.prices.change_with(period):
            self.per_visit, self.lag = None, Lag(self.shape)
            for earlier in self.recent:
                self.update(self.prices.level(earlier))
        if period.conversions is not None and period.revenue is not None:
            self.recent.append(period)
        self.update(self.prices.level(period))
        self.exposure = self.exposure * self.prices.relative

    def update(self, period: Period) -> None:
        rates = self.per_visit = self.per_visit or self.build(period)
        counts = period.outcome if period.conversions is None else period.conversions
        if isinstance(rates, Amounts):
            counts = rates.counted(period.visits, counts)
        self.exposure, blur = self.exposed(rates, period.visits, counts)
        rates.learn(self.exposure, counts * (self.exposure > 0), period.days, blur)
        if self.per_order:
            self.per_order.learn(
                counts, self.per_order.counted(counts, period.outcome), period.days
            )

    def exposed(
        self, rates: Rates, visits: Floats, counts: Floats
    ) -> tuple[Floats, Floats | float]:
        if not self.lag.hear(visits):
            return visits, 0.0
        means = doubt = np.zeros(1)
        for bank in rates.banks:
            world = bank.chances.argmax()
            scale, luck = bank.noise.scale, bank.noise.luck[world]
            means, doubt = means + bank.means[world], doubt + bank.variances[world] + luck
        return self.lag.exposure(counts, np.exp(means), doubt, scale)

    def beliefs(self) -> list[Belief]:
        """One for each part. There are none before the first period."""
        parts = filter(None, (self.per_visit, self.per_order))
        return [belief for rates in parts for belief in rates.beliefs()]

    def noise(self) -> Dispersion:
        """Revenue has the noise of its conversions, at the mean order, and that of the orders."""
        scale = luck = 0.0
        unit = 1.0
        for rates in filter(None, (self.per_visit, self.per_order)):
            belief = rates.banks[-1].belief()
            if isinstance(rates, Amounts):
                scale, unit = scale * rates.mean, rates.unit
            scale, luck = scale + unit * belief.scale, luck + belief.luck
        return Dispersion(scale, luck)
