"""What a step without a sale pays: 0, or else a fixed amount, such as the cost of a click."""

from agents.compiled import Struct, compiled

RETURNS = 6
MOST_LEAD = 20
"""The lead is capped, so that a long spell of placeholders is soon outvoted."""


class NoSale(Struct):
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
