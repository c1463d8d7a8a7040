"""What a group of products shares: a level, weekdays, each period's shock, and drift."""

import numpy as np

from agents.shop.base import Floats, Ints
from agents.shop.tracker.priors import Priors


class SharedEffects:
    """A random effect for each group and period, taken out as in generalised least squares.

    It is taken out of the terms as well as the errors. So when a whole group's prices move
    together, that counts as one noisy observation and not as one for each product.
    """

    def __init__(
        self, group: Ints, terms: int, shock: float, weekdays: float, period: int, priors: Priors
    ) -> None:
        self.group, self.priors = group, priors
        sizes = np.bincount(group)
        self.groups = len(sizes)
        self.share = 1 - 1 / np.maximum(sizes, 1)
        """A product that is alone in its group shares nothing."""
        self.cells = (group + self.groups * np.arange(terms + 3)[:, None]).ravel()
        self.level_variance = np.zeros(self.groups)
        self.weekdays = np.zeros((7, self.groups))
        self.weekday_variance = np.tile(self.share * weekdays**2 * (period == 1), (7, 1))
        self.shock_variance, self.shocks_seen = shock**2, 5.0
        self.persistence = priors.shock_persistence
        self.surprise, self.changes = np.zeros((2, self.groups))
        """The last error's square, beyond the usual; the mean square of joint moves of price."""
        self.run = np.zeros(self.groups)
        """The recent errors. If they keep one sign, more of a shock lasts than was thought."""
        self.drift_variance = np.zeros(self.groups)
        """The doubt about a recent change of all the group's elasticities, as a share of them."""
        self.drift_rate = self.share * period * priors.shared_drift**2

    def variance(self, weekday: int) -> Floats:
        """By group: that of a period's shared effect, before the period."""
        lasting = self.level_variance + self.weekday_variance[weekday]
        return self.share * self.shock_variance + lasting

    def remove(self, rows: Floats, weight: Floats, weekday: int) -> Floats:
        """Learn from `rows`, and take the shared part out of them. Return the part that lasts.

        The rows are the terms, the errors, the changes of regular prices, and ones, by products.
        """
        sums = np.bincount(self.cells, (rows * weight).ravel()).reshape(-1, self.groups)
        noise = 1 / (sums[-1] + 1e-12)
        means = sums[:-2] * noise
        error = means[-1]
        self.level_variance += self.share * self.persistence * self.shock_variance
        squared, expected = error * error, self.variance(weekday) + noise

        # When a group's prices make a rare move, whatever caused it may have moved demand too.
        # Any other surprise is taken to pass, unless it comes twice.
        change = (sums[-2] * noise) ** 2
        move = self.share * self.priors.joint_move**2 * np.maximum(change - 9 * self.changes, 0)
        self.changes += 0.04 * (change - self.changes)
        surprise = self.share * np.maximum(squared - 4 * expected, 0)
        caused = move / (move + 0.2 * expected)
        repeated = np.minimum(surprise, self.surprise) * (error * self.run > 0)
        self.surprise = surprise
        lasting = move + np.maximum(caused * surprise, repeated)
        self.level_variance += lasting
        self.drift_variance += self.priors.shared_jump_elasticity**2 * np.minimum(repeated, 0.25)
        total = expected + lasting + (0.2 + 3 * caused) * surprise
        gain = self.level_variance / total
        self.level_variance *= 1 - gain
        weekday_gain = self.weekday_variance[weekday] / total
        self.weekdays[weekday] += weekday_gain * error
        self.weekday_variance[weekday] *= 1.002 - weekday_gain

        telling = self.share * (self.shock_variance / expected) ** 2
        self.shocks_seen = 0.99 * self.shocks_seen + telling.sum() + 0.05
        excess = telling @ (np.minimum(squared / expected, 9) - 1)
        self.shock_variance *= np.exp(excess / self.shocks_seen)
        standard = error * np.sqrt(telling / total)
        growth = np.exp(2 * (standard @ self.run) / (self.shocks_seen + 10))
        self.persistence = min(max(self.persistence * growth, 1e-3), 1)
        self.run = 0.6 * self.run + standard

        rows[:-2] -= (means * (1 - np.sqrt(noise / total))).take(self.group, axis=1)
        return (gain * means).take(self.group, axis=1)

    def drift(self, error: Floats, signal: Floats) -> Floats:
        """By product: the change of elasticity that its group shows. Both are in standard units."""
        self.drift_variance = 0.99 * self.drift_variance + self.drift_rate
        self.drift_variance /= 1 + self.drift_variance * np.bincount(self.group, signal * signal)
        return (self.drift_variance * np.bincount(self.group, error * signal))[self.group]
