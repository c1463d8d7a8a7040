"""What a step without a sale pays: 0, or else an amount such as the cost of a click."""

import math

from agents.compiled import Struct, compiled

RETURNS = 6
MOST_LEAD = 20
"""The lead is capped, so that a long spell of placeholders is soon outvoted."""
MEMORY = 20.0
CLEAR = 2.5
"""A reward of more than this many times the usual cost looks like a sale, and a smaller one not."""
EVIDENCE = 4.0
FADING = 1e-3
"""The evidence at which costs are taken to vary, and how much of it a step without a sale loses."""


class FixedAmount(Struct):
    """It is a reward that most steps pay exactly, and that keeps coming back after higher ones.

    The candidate is found by Boyer and Moore's majority vote.
    """

    reward: float
    candidate: float
    lead: int
    """By how many the candidate has lately outnumbered all other rewards."""
    returns: int
    """How often it has followed a higher reward, less how often a lower one."""
    previous: float

    @compiled
    def changes_with(self, reward: float) -> bool:
        """Count a reward, and tell whether it has shown that no sale pays another amount."""
        previous, self.previous = self.previous, reward
        if reward != self.candidate:
            self.lead -= 1
            if self.lead <= 0:
                self.candidate, self.lead, self.returns = reward, 1, 0
            return False
        self.lead = min(self.lead + 1, MOST_LEAD)
        self.returns = max(self.returns + (previous > reward) - (previous < reward), 0)
        if self.returns < RETURNS or self.lead < MOST_LEAD or reward == self.reward:
            return False
        self.reward = reward
        return True

    @compiled
    def is_usual(self) -> bool:
        """Whether the latest reward was one that keeps coming, before the vote has been won."""
        return self.previous == self.candidate and self.lead > 1


class VaryingCost(Struct):
    """Most steps pay less than a ceiling, by amounts that differ, and the others pay far more."""

    found: bool
    ceiling: float
    evidence: float
    """A CUSUM statistic of the gains: the log of how far each stands clear of the costs."""
    share: float
    mean: float
    """The recent share of steps that gain nothing, and their mean distance below the ceiling."""
    latest: float
    """The reward of the latest of them."""
    sale: float
    sale_price: float
    """The latest gain, and its price."""
    varied: bool
    """Whether a new cost has come since, at no lower a price: so it was no sale at a loss."""

    @compiled
    def changes_with(self, price: float, reward: float, ceiling: float) -> bool:
        """Count a reward, and tell whether it has shown that such costs have begun or ended."""
        before = self.found
        self.ceiling = self.ceiling if before else ceiling
        gain = reward - self.ceiling
        self.share += ((gain <= 0) - self.share) / MEMORY
        if gain > 0:
            self.weigh(price, gain)
        elif not (before and self.is_sale(reward)):
            self.varied |= reward != 0 and reward != self.latest and price >= self.sale_price
            self.mean += (-gain - self.mean) / (MEMORY * self.share)
            self.latest, self.evidence = reward, max(self.evidence - FADING, 0.0)
        self.found = self.evidence > 0 if before else self.evidence > EVIDENCE and self.share > 0.5
        return self.found != before

    @compiled
    def weigh(self, price: float, gain: float) -> None:
        """A small gain at a lower price tells little, and one that only repeats tells nothing."""
        ratio = min(max(gain / (CLEAR * self.mean + 1e-300), 0.05), 8.0)
        if ratio < 1 and price < self.sale_price:
            self.evidence = max(self.evidence + math.log(ratio) / 10, 0.0)
            return
        weight = math.log(ratio) if self.share > 0.3 or self.found else -3.0
        if weight < 0 or (gain != self.sale and (self.varied or self.found)):
            self.evidence = min(max(self.evidence + weight, 0.0), 3 * EVIDENCE)
        self.sale, self.sale_price, self.varied = gain, price, False

    @compiled
    def is_sale(self, reward: float) -> bool:
        """A sale may also make a loss, if that is far greater than a cost."""
        gain = reward - self.ceiling
        return gain > 0 or -gain > max(4 * CLEAR * self.mean, self.sale / 4)


class NoSale(Struct):
    fixed: FixedAmount
    varying: VaryingCost

    def __init__(self) -> None:
        self.fixed, self.varying = FixedAmount(), VaryingCost()

    @compiled
    def changes_with(self, price: float, reward: float, ceiling: float) -> bool:
        """Count a reward, and tell whether rewards must from now on be read in another way."""
        fixed = self.fixed.changes_with(reward)
        return self.varying.changes_with(price, reward, ceiling) or (
            fixed and not self.varying.found
        )

    @compiled
    def net(self, reward: float) -> float:
        """The reward less what the step would have paid without a sale."""
        if not self.varying.found:
            return reward - self.fixed.reward
        return reward - self.varying.latest if self.varying.is_sale(reward) else 0.0
