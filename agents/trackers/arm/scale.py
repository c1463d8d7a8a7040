"""Rewards of any size and sign as Bernoulli trials: their range, and what one is worth."""

import math

import numpy as np

from agents.compiled import Bools, Constant, Floats, Struct, compiled, inlined, jit
from agents.trackers.arm.priors import Priors

PAIRS, SUM, PRODUCT, SEMIVARIANCE = range(4)
"""Sums over successive rewards y, z of one arm: of 1, (y + z)/2, y·z and (y - z)²/2."""

MEMORY = 1000
"""The noise is measured on about this many pairs of rewards that differ."""


class Scale(Struct):
    """A reward's place y in the range counts as ω·y wins and ω·(1 - y) losses.

    That is the quasi-likelihood of a mean θ with variance θ(1 - θ)/ω. Differences between an
    arm's successive rewards measure ω with no model of the mean. It is exactly 1 for two values.

    Everything is kept relative to the first reward, so that a large offset costs no precision.
    """

    priors: Constant[Priors]
    origin: float
    lowest: float
    highest: float
    floor: float
    span: float
    """Means lie from `floor` to `floor + span`: the rewards' range, with a margin."""
    margin: float
    started: bool
    varied: int
    """How many arms have had rewards that differ."""
    seen: Bools
    latest: Floats
    pooled: Floats
    own: Floats
    """The sums for all arms together, and by arm, in units of the rewards' range."""

    def __init__(self, priors: Priors, n_arms: int) -> None:
        self.priors = priors
        self.seen = np.zeros(n_arms, dtype=bool)
        self.latest = np.zeros(n_arms)
        self.pooled = np.zeros(4)
        self.own = np.zeros((n_arms, 4))

    @compiled
    def reset(self) -> None:
        self.origin = self.lowest = self.highest = self.margin = 0.0
        self.floor, self.span, self.started = -0.5, 1.0, False
        self.varied = 0
        self.seen.fill(False)
        self.pooled.fill(0.0)
        self.own.fill(0.0)

    @inlined
    def width(self) -> float:
        """That of the rewards' range. It is 0 until two rewards have differed."""
        return self.highest - self.lowest

    @inlined
    def wins(self, count: float, total: float) -> float:
        """The sum of the places y of `count` rewards that add up to `total`."""
        return min(max((total - count * self.floor) * (1 / self.span), 0.0), count)

    @inlined
    def is_yes_or_no(self) -> bool:
        least, most = self.origin + self.lowest, self.origin + self.highest
        return self.margin == 0 and most == 1 and least * (1 - least) == 0

    @inlined
    def awaits_sale(self, arm: int) -> bool:
        """Whether the arm has paid nothing but the least, while what it would pay is unknown.

        That is known of yes-or-no rewards, and once two arms have paid one and the same amount.
        """
        if self.own[arm, SEMIVARIANCE] > 0 or self.latest[arm] > self.lowest or not self.seen[arm]:
            return False
        known = self.is_yes_or_no() or (self.margin == 0 and self.varied > 1)
        return self.width() > 0 and not known

    @inlined
    def is_owed_a_pull(self, arm: int, pending: float, now: int) -> bool:
        """An arm that is untried, or has paid only zeros, may have a mean above the range.

        No index shows that. So among n arms it gets 2√t/n of the first t pulls.
        """
        if self.seen[arm]:
            in_doubt = self.origin + self.lowest == 0 and self.awaits_sale(arm)
        else:
            in_doubt = self.started and not self.is_yes_or_no()
        pulls: float = self.seen[arm] + self.own[arm, PAIRS] + pending
        return in_doubt and (pulls + 1) * len(self.own) <= 2 * math.sqrt(now)

    @compiled
    def trials(self, arm: int) -> float:
        """ω: that of all arms together, or less if this arm may be noisier than the rest."""
        pooled, own, margin = self.pooled, self.own[arm], self.margin
        if self.awaits_sale(arm):
            return 1 / (1 + (self.priors.unseen_amount - 1) / max(self.varied, 1))
        if margin == 0:
            return 1.0
        pseudo_count = 1 / (1 + pooled[PAIRS])
        room, semivariance = (
            max_variance(pooled, margin) + pseudo_count,
            pooled[SEMIVARIANCE] + pseudo_count,
        )
        borrowed = 4 * pseudo_count
        alone = (max_variance(own, margin) + borrowed * room) / (
            own[SEMIVARIANCE] + borrowed * semivariance
        )
        return min(max(min(room / semivariance, alone), 1.0), 1e6)

    @compiled
    def observe(self, arm: int, reward: float, spread: float) -> float:
        """Learn from a reward, and return it as it is kept. `spread` is the prior's sd."""
        if not self.started:
            self.origin, self.started = reward, True
        value = reward - self.origin
        if not self.lowest <= value <= self.highest:
            value = self.widen(value)
        width, pooled = self.width(), self.pooled
        if self.seen[arm]:
            unit = 1 / width if width > 0 else 0.0
            y, z = (value - self.lowest) * unit, (self.latest[arm] - self.lowest) * unit
            self.varied += self.own[arm, SEMIVARIANCE] == 0 < (y - z) * (y - z) / 2
            add_pair(pooled, y, z)
            add_pair(self.own[arm], y, z)
        self.latest[arm], self.seen[arm] = value, True
        if width > 0:
            # Noise that fills the range shows that the range is all there is.
            filled = 1 / (1 + pooled[PAIRS] / 20)
            if pooled[SEMIVARIANCE] > 0:
                filled = pooled[SEMIVARIANCE] / max(max_variance(pooled, 0.0), pooled[SEMIVARIANCE])
            self.margin = self.priors.margin * spread * (1 - filled) if filled < 1 - 1e-6 else 0.0
            self.floor = self.lowest - self.margin * width
            self.span = (1 + 2 * self.margin) * width
        return value

    @compiled
    def widen(self, value: float) -> float:
        width = self.width()
        if width == 0 and abs(value) < 1e-200:  # Its reciprocal would overflow.
            return 0.0
        lowest, highest = min(self.lowest, value), max(self.highest, value)
        shrink, shift = width / (highest - lowest), (self.lowest - lowest) / (highest - lowest)
        convert(self.pooled, shrink, shift)
        for arm in range(len(self.own)):
            convert(self.own[arm], shrink, shift)
        self.lowest, self.highest = lowest, highest
        return value


@jit
def add_pair(sums: Floats, y: float, z: float) -> None:
    keep = 1.0 if y == z else 1 - 1 / MEMORY
    sums[PAIRS] = keep * sums[PAIRS] + 1
    sums[SUM] = keep * sums[SUM] + (y + z) / 2
    sums[PRODUCT] = keep * sums[PRODUCT] + y * z
    sums[SEMIVARIANCE] = keep * sums[SEMIVARIANCE] + (y - z) * (y - z) / 2


@jit
def max_variance(sums: Floats, margin: float) -> float:
    """The sum of (θ + margin)(1 + margin - θ) over the pairs: the most variance they could have."""
    return max(sums[SUM] - sums[PRODUCT], 0.0) + margin * (1 + margin) * sums[PAIRS]


@jit
def convert(sums: Floats, shrink: float, shift: float) -> None:
    """Change the units from y to shrink·y + shift."""
    sums[PRODUCT] = shrink * (shrink * sums[PRODUCT] + 2 * shift * sums[SUM])
    sums[PRODUCT] += shift * shift * sums[PAIRS]
    sums[SUM] = shrink * sums[SUM] + shift * sums[PAIRS]
    sums[SEMIVARIANCE] *= shrink * shrink
