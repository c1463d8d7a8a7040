"""What time does to the arms between two periods, in each world, apart from switches."""

from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats
from agents.traffic.tracker.comparison import total
from agents.traffic.tracker.priors import Priors
from agents.traffic.tracker.worlds import Worlds

NOVELTY_DOUBT = 0.022
"""The daily variance of how a new arm's lift fades, over the square of that lift."""


class Span(NamedTuple):
    """What so many days do in each world."""

    days: float
    hazard: Floats
    kept: Floats
    """Of an arm's lead."""
    renewed: Floats
    """The variance that wandering adds."""


class Drift:
    """Arrays are by world, segment and arm. An arm that has not been seen is like any other."""

    def __init__(self, shape: tuple[int, ...], worlds: Worlds, priors: Priors) -> None:
        self.worlds, self.fading = worlds, priors.fading
        self.blank = np.zeros((len(worlds.lift), *shape))
        self.variance = self.blank + worlds.variance
        self.lifts = self.blank + worlds.lift
        """What is left of each arm's novelty."""
        self.seen, self.count, self.has_unseen = self.blank, np.zeros((shape[0], 1)), True
        self.span = self.over(1.0)

    def over(self, days: float) -> Span:
        lasting = (1 - self.worlds.wander) ** days + self.blank
        hazard = 1 - (1 - self.worlds.hazard) ** days
        return Span(days, hazard, np.sqrt(lasting), (1 - lasting) * self.variance)

    def see(self, exposure: Floats) -> None:
        if self.has_unseen:
            self.seen = np.maximum(self.seen, exposure > 0)
            self.count, self.has_unseen = total(self.seen[0]), not self.seen.all()

    def centre(self, means: Floats) -> Floats:
        """The mean of the arms that have been seen, without their novelty."""
        return total((means - self.lifts) * self.seen) / np.maximum(self.count, 1)

    def filled(self, leads: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """With the prior in the place of each arm that has not been seen."""
        if not self.has_unseen:
            return leads, variances
        prior = self.variance + self.lifts * self.lifts
        return np.where(self.seen, leads, self.lifts), np.where(self.seen, variances, prior)

    def advance(
        self, means: Floats, variances: Floats, days: float
    ) -> tuple[Floats, Floats, Floats]:
        """The arms' centre, their leads over it, and their variances."""
        span = self.span = self.span if days == self.span.days else self.over(days)
        centre, lifts, rate = self.centre(means), self.lifts, -days / self.fading
        novelty = lifts * lifts
        # As far as a young arm's lead may be novelty, it fades too.
        kept = span.kept * np.exp(rate * novelty / (novelty + self.variance))
        self.lifts = lifts * np.exp(rate * self.seen)
        leads = (means - lifts - centre) * kept + self.lifts
        variances = span.kept * span.kept * variances + span.renewed
        return centre, *self.filled(leads, variances + min(NOVELTY_DOUBT * days, 1) * novelty)
