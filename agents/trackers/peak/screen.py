"""Tell ordinary rewards from wild ones, placeholders and the first signs of a change."""

import math

from agents.compiled import Constant, Struct, compiled
from agents.trackers.peak.priors import Priors

ORDINARY, DISCARD, SUSPECT, SHIFT, LOCAL_SHIFT = range(5)
"""The verdicts. A SUSPECT waits for confirmation: by the next reward, which makes it a SHIFT, or
by the next at the same price, which makes it a LOCAL_SHIFT."""

MOST = 1e4
"""No error of more standard deviations than this is believed."""
THRESHOLD_GROWTH = 1.15
NEARBY = 0.04
SPARSE = 0.3
"""Rewards are sparse if more than this share of them are zeros."""
STUCK = 5
"""A reward that is repeated at so many new prices is a placeholder, however likely it looks."""
STRAYS = 2.5
STRAY_MEMORY = 1000.0
"""Once more wild rewards than this have been refuted, two in a row no longer confirm each other,
and outliers no longer raise the threshold."""
TIE_MEMORY = 200.0
BREAKDOWN = 10.0
"""The model has broken down at this many outliers, less half the ordinary rewards among them."""
RESCALED = 25.0
"""The log-likelihood ratio that shows the noise, or sparse sales, to have changed fivefold."""


class Screen(Struct):
    priors: Constant[Priors]
    threshold: float
    """Beyond this many standard deviations lie outliers. It rises above those that keep coming."""
    previous: float
    previous_point: float
    """The previous reward, and where it was earned."""
    repeats: int
    """At how many new prices in a row it has been repeated."""
    exact: bool
    """Whether a price is expected to pay the same each time, so that only a new price counts."""
    tie_share: float
    ties: int
    """How many zeros or placeholders have come in a row."""
    lowest: float
    highest: float
    """The range of the rewards that were believed."""
    sale_size: float
    sale_point: float
    """The averages of recent sparse sales."""
    suspect: float
    suspect_point: float
    suspect_size: float
    """The latest outlier: its reward, its point and its size, which is 0 once it is refuted."""
    calm: int
    """How many rewards have come since that outlier."""
    strays: float
    """How many wild rewards have lately been refuted by an ordinary one at their price."""
    outliers: float
    rescaled: float
    """The CUSUM statistics for BREAKDOWN and for RESCALED."""

    def __init__(self, priors: Priors) -> None:
        self.priors, self.threshold = priors, priors.least_threshold

    @compiled
    def restart(self, tie_share: float, lowest: float, highest: float) -> None:
        self.tie_share, self.lowest, self.highest = tie_share, lowest, highest
        self.sale_size, self.sale_point = (highest - lowest) / 4, 3.0
        self.threshold, self.calm = self.priors.least_threshold, 1
        self.suspect_size = self.outliers = self.rescaled = 0.0

    @compiled
    def sale_share(self) -> float:
        """The share of the rewards that are not zeros; 1 unless they are sparse."""
        return max(1 - self.tie_share, 1e-3) if self.tie_share > SPARSE else 1.0

    @compiled
    def longest_run(self) -> float:
        """More zeros in a row than this are an outage, or show that the buyers have gone."""
        return 12 / self.sale_share()

    @compiled
    def search_share(self, opening: bool) -> float:
        """The share of decisions that look for buyers all over the range, after a run of ties.

        It waits much longer if they look like placeholders: other prices have paid the same, and
        the curve that says they should not is past its `opening`.
        """
        placeholders = self.previous != 0 and self.repeats > 0 and not opening
        patience = self.longest_run() * (50 if placeholders else 1)
        return self.priors.search_share * max(1 - patience / max(self.ties, 1), 0.0)

    @compiled
    def is_placeholder(self, x: float, reward: float, z: float) -> bool:
        """Whether a reward repeats the last one, although it is not what the model expects."""
        repeated, self.previous = reward == self.previous, reward
        moved, self.previous_point = x != self.previous_point, x
        self.repeats = self.repeats + moved if repeated else 0
        repeated = repeated and (self.repeats > 0 or not self.exact)
        if self.sale_share() < 1:
            placeholder = repeated and (
                self.ties > self.longest_run() if reward == 0 else not self.plausible(reward)
            )
        else:
            placeholder = repeated and (abs(z) > 2 or (self.repeats >= STUCK and reward != 0))
        self.ties = self.ties + 1 if placeholder or reward == 0 else 0
        if not placeholder and (abs(z) <= self.threshold or self.sale_share() < 1):
            memory = TIE_MEMORY / self.sale_share() ** 0.75
            self.tie_share += ((reward == 0) - self.tie_share) / memory
        return placeholder

    @compiled
    def plausible(self, reward: float) -> bool:
        margin = 15 * (self.highest - self.lowest)
        return self.lowest - margin <= reward <= self.highest + margin

    @compiled
    def judge(self, x: float, reward: float, z: float) -> int:
        """The verdict on a reward that is `z` standard deviations from its forecast."""
        size, sparse = abs(z), self.sale_share() < 1
        nearby = abs(x - self.suspect_point) < NEARBY
        familiar = reward == self.suspect and reward != 0 and not (self.exact and nearby)
        if size <= (2 if familiar else self.threshold) or (sparse and self.plausible(reward)):
            refuted = nearby and self.suspect_size > 0 and not self.plausible(self.suspect)
            self.strays += refuted - self.strays / STRAY_MEMORY
            self.lowest, self.highest = min(self.lowest, reward), max(self.highest, reward)
            self.calm, self.suspect_size = self.calm + 1, 0.0 if nearby else self.suspect_size
            self.follow_tails(size > 0.8 * self.threshold and not sparse)
            if not (sparse and self.ties):
                self.outliers = max(self.outliers - 0.5, 0.0)
                gain = self.compare_sale(x, reward) if sparse else math.log(5) - 12 * z * z
                self.rescaled = max(self.rescaled + max(gain, -6.0), 0.0)
            return ORDINARY
        confirmed = not familiar and size < min(2 * self.suspect_size, MOST)
        verdict = SUSPECT
        if self.strays > STRAYS and not self.plausible(reward):
            verdict = DISCARD
        elif confirmed and (self.calm == 0 or nearby):
            verdict = SHIFT if self.calm == 0 else LOCAL_SHIFT
        elif familiar:
            verdict = DISCARD
        if not familiar:
            self.outliers += 3 if sparse else 1
            self.follow_tails(self.calm > 0 and verdict == SUSPECT and self.strays <= STRAYS)
        self.suspect, self.suspect_point, self.suspect_size, self.calm = reward, x, size, 0
        return verdict

    @compiled
    def compare_sale(self, x: float, reward: float) -> float:
        """The evidence for new units in a sparse sale, against recent ones at about its price.

        The lowest prices are left out: near the cost, a small move multiplies the margin.
        """
        size = abs(reward)
        comparable = abs(x - self.sale_point) < 0.2 and min(x, self.sale_point) > -0.7
        if comparable and not 0.2 * self.sale_size < size < 5 * self.sale_size:
            return 3.0
        self.sale_size += (size - self.sale_size) / 3
        self.sale_point += (x - self.sale_point) / 3
        return -6.0

    @compiled
    def follow_tails(self, extreme: bool) -> None:
        factor = THRESHOLD_GROWTH if extreme else 1 - 1 / self.priors.tail_memory
        self.threshold = min(max(self.threshold * factor, self.priors.least_threshold), MOST)
