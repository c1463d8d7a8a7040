"""The filter that follows every product's demand."""

import numpy as np

from agents.shop.base import Bools, Floats, Ints, Period, time_of_year
from agents.shop.tracker import terms as t
from agents.shop.tracker.anchors import Anchors
from agents.shop.tracker.belief import Belief
from agents.shop.tracker.counts import Counts
from agents.shop.tracker.drift import Drift
from agents.shop.tracker.pooling import Pool, Pooling
from agents.shop.tracker.priors import Priors
from agents.shop.tracker.shared import SharedEffects

POOL_EVERY = 28
"""In periods. Decisions always use a fresh pool; the filter needs one only to centre its errors."""
OUTLIER = 3.0
"""In standard deviations. The further an error lies beyond this, the less it moves."""
EMPTY_SHELF = 7.0
"""No sale is taken for a stock-out if minus its log probability is above this."""


class DemandModel:
    """An extended Kalman filter on log demand for each product, tied by what they share."""

    def __init__(self, category: Ints, period: int, covariates: int, priors: Priors) -> None:
        """`period` is in days."""
        n, size = len(category), t.COVARIATES + covariates
        self.priors, self.period, self.periods = priors, period, 0
        self.anchors, self.counts = Anchors(n, period, priors), Counts(n, priors)
        self.drift = Drift(n, period, priors)
        self.pooling = Pooling(category, covariates, priors)
        self.pool = self.pooling.first()
        groups = [(np.zeros(n, np.int64), priors.shop_shock, priors.shop_weekdays)]
        if category.min() < category.max():
            groups.append((category, priors.category_shock, priors.category_weekdays))
        self.shared = [
            SharedEffects(group, size - t.DRIFT, shock, weekdays, period, priors)
            for group, shock, weekdays in groups
        ]
        self.belief = Belief(np.zeros((size, n)), np.zeros((size, size, n)))
        variances = np.einsum("kkn->kn", self.belief.covariance)
        variances[t.POOLED] = self.pool.variance
        variances[t.LEVEL], variances[t.COSINE : t.SINE + 1] = 1, priors.season**2
        self.pivot, self.offset = np.zeros((size, n)), np.zeros(n)
        """What the shared levels have absorbed of each term, and of their sum."""
        self.shared_level, self.weekdays = np.zeros(n), np.zeros((7, n))
        weekdays = priors.own_weekdays**2 + priors.shop_weekdays**2 / n**2
        self.weekday_variance = np.full((7, n), weekdays * (period == 1))

    def levels(self, belief: Belief, day: int) -> Floats:
        """Log demand at the first price: the product's own part, and the shared one."""
        wave = np.array(time_of_year(day)) @ belief.mean[t.COSINE : t.SINE + 1]
        own = belief.mean[t.LEVEL] + self.priors.seasonal_coupling * wave
        return np.array([own, self.shared_level])

    def log_demand(self, belief: Belief, terms: Floats, weekday: int) -> Floats:
        """`terms` are less the pivot."""
        total = belief.value(terms) + self.offset + self.weekdays[weekday] + self.shared_level
        for effects in self.shared:
            total += effects.weekdays[weekday][effects.group]
        return total

    def repool(self, belief: Belief) -> Pool:
        anchors = self.anchors
        implied, anchor = anchors.implied(), 1 + anchors.price
        return self.pooling.refit(belief, self.pool, implied, anchor, anchors.seen > 0)

    def admit(self, period: Period, new: Bools) -> None:
        """Start products at a level that their first units suggest."""
        expected = self.log_demand(self.belief, -self.pivot, period.day % 7)
        self.belief.mean[t.LEVEL, new] = (np.log(period.units + 0.5) - expected)[new]
        self.anchors.admit(period, new, self.levels(self.belief, period.day))

    def learn(self, period: Period) -> None:
        belief, anchors, weekday = self.belief, self.anchors, period.day % 7
        if (new := period.in_stock & (anchors.seen == 0)).any():
            self.admit(period, new)
        if self.periods % POOL_EVERY == 0:
            self.pool = self.repool(belief)
        self.periods += 1
        u = anchors.relative(period.price)
        raised = u > anchors.last + 0.03
        change, reasoned = anchors.notice(u, period.in_stock & (period.promo == 0))
        self.widen(reasoned)

        levels = self.levels(belief, period.day)
        rise = anchors.rise(levels)
        terms = t.values(period.day, u, anchors, rise, period.promo, period.covariates)
        terms -= self.pivot
        doubt = belief.along(terms)[1] + self.weekday_variance[weekday]
        reading = self.counts.read(period, self.log_demand(belief, terms, weekday), doubt)
        # A run of empty periods widens the level until they are believed.
        empty = (
            (period.units == 0) & (reading.zero_surprise > EMPTY_SHELF) & period.in_stock & ~raised
        )
        belief.covariance[t.LEVEL, t.LEVEL] += self.priors.empty_shelf**2 * empty
        used = period.in_stock & ~empty

        # One product's wild period must not pass for its group's.
        weight = used / np.maximum(doubt + reading.noise, (reading.error / OUTLIER) ** 2)
        error = self.unshare(terms, reading.error, change, weight, weekday)
        self.update(terms, error, reading.noise, used, weekday)
        anchors.follow(period, used, levels)

    def unshare(
        self, terms: Floats, error: Floats, change: Floats, weight: Floats, weekday: int
    ) -> Floats:
        """Take what the groups learn out of `terms`, and return the errors that are left."""
        rows = np.empty((len(terms) - t.DRIFT + 3, len(error)))
        rows[:-3], rows[-3], rows[-2], rows[-1] = terms[t.SHARED], error, change, 1
        moved = self.shared[0].remove(rows, weight, weekday)
        for effects in self.shared[1:]:
            moved += effects.remove(rows, weight, weekday)
        self.pivot[t.SHARED] += moved[:-1]
        self.offset += np.einsum("kn,kn->n", moved[:-1], self.belief.mean[t.SHARED])
        self.shared_level += moved[-1]
        terms[t.SHARED] = rows[:-3]
        return rows[-3]

    def update(
        self, terms: Floats, error: Floats, noise: Floats, used: Bools, weekday: int
    ) -> None:
        belief, scale = self.belief, self.pool.scale
        covariance, doubt = belief.along(terms)
        precision = used / (doubt + self.weekday_variance[weekday] + noise)
        robust = precision / np.maximum(error * error * precision / OUTLIER**2, 1)
        belief.observe(covariance, error, robust)
        gain = self.weekday_variance[weekday] * robust
        self.weekdays[weekday] += gain * error
        self.weekday_variance[weekday] *= 1 - gain

        standard, signal = np.sqrt(robust) * error, np.sqrt(precision)
        elasticity_signal = signal * terms[t.DRIFT] * scale
        self.drift.watch(standard, signal, elasticity_signal)
        for effects in self.shared:
            belief.mean[t.DRIFT] += scale * effects.drift(standard, elasticity_signal)
        self.counts.learn(noise, precision, standard, used)

    def widen(self, reasoned_change: Floats) -> None:
        """Let a period's drift add to the doubt."""
        priors, belief = self.priors, self.belief
        kept = np.exp(-self.period / priors.drift_memory)
        belief.mean[t.DRIFT] *= kept
        belief.covariance[t.DRIFT] *= kept
        belief.covariance[:, t.DRIFT] *= kept
        jump = np.minimum(self.drift.jumps() / (self.counts.precision + 1e-9), 0.25)
        level, elasticity = self.drift.rates
        belief.covariance[t.LEVEL, t.LEVEL] += (
            level + jump + (priors.reasoned_change * reasoned_change) ** 2
        )
        elasticity = elasticity * (self.anchors.seen > 0) + priors.jump_elasticity**2 * jump
        belief.covariance[t.DRIFT, t.DRIFT] += elasticity * self.pool.scale**2
