"""The tracker's priors and tuning constants. `benchmarks/fit_split_tracker.py` searches for them.

A spread is a standard deviation of the logarithm of a rate. Time is in days.
"""

from typing import NamedTuple


class Priors(NamedTuple):
    spread: float = 0.213
    """The likeliest spread of the arms."""
    taste: float = 0.0598
    """That of what a segment adds to an arm."""
    order_spread: float = 0.0398
    """That of the size of the arms' orders."""
    spread_doubt: float = 1.13
    """The standard deviation of the logarithm of a spread."""

    still: float = 0.949
    wandering: float = 1.27
    novelty: float = 0.614
    """The prior weight of each kind of world, beside 1 for those whose arms switch."""
    memory: float = 0.984
    """What is kept of the evidence about the kind of world from one day to the next."""
    least_hazard: float = 0.00115
    """The daily chance that an arm switches, even in a world that seems still."""
    together: float = 0.249
    """The chance that all arms switch at once, over the chance that a given one does."""
    kept: float = 0.102
    """The share of an arm's lead that outlasts a switch."""
    lift: float = 1.34
    """What novelty adds to a new arm, in spreads."""
    fading: float = 11.7
    """The days over which that falls by a factor of e."""
    luck: float = 0.0269
    """A first guess at the spread of an arm's own luck in a period."""

    payback: float = 1.66
    """What a better choice is worth, in days of its gain."""
    persistence: float = 4.12
    """For how many days a weight is imagined to gather evidence."""
    toll: float = 0.013
    """What trying an arm costs besides its gap, in standard deviations of that gap."""
    vigilance: float = 0.261
    """Scales the share with which a losing arm is watched for a switch."""
    unforeseen: float = 0.00507
    """What is added to the hazard for that, since a change may be of a kind that no world has."""
    thin_traffic: float = 101.0
    """Below so many conversions a day, a switch would take too long to notice to be worth much."""
    near: float = 0.0443
    """An arm is watched as if its gap were this much larger, which bounds the share of a tie."""


PRIORS = Priors()
