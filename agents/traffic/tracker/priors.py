"""The tracker's priors and tuning constants. `benchmarks/fit_split_tracker.py` searches for them.

A spread is a standard deviation of the logarithm of a rate. Time is in days.
"""

from typing import NamedTuple


class Priors(NamedTuple):
    spread: float = 0.15
    """The likeliest spread of the arms."""
    taste: float = 0.06
    """That of what a segment adds to an arm."""
    order_spread: float = 0.04
    """That of the size of the arms' orders."""
    spread_doubt: float = 1.4
    """The standard deviation of the logarithm of a spread."""

    still: float = 0.8
    wandering: float = 1.0
    novelty: float = 0.5
    """The prior weight of each kind of world, beside 1 for those whose arms switch."""
    memory: float = 0.99
    """What is kept of the evidence about the kind of world from one day to the next."""
    least_hazard: float = 0.001
    """The daily chance that an arm switches, even in a world that seems still."""
    together: float = 0.25
    """The chance that all arms switch at once, over the chance that a given one does."""
    kept: float = 0.12
    """The share of an arm's lead that outlasts a switch."""
    lift: float = 1.5
    """What novelty adds to a new arm, in spreads."""
    fading: float = 12.0
    """The days over which that falls by a factor of e."""
    luck: float = 0.025
    """A first guess at the spread of an arm's own luck in a period."""

    payback: float = 1.9
    """What a better choice is worth, in days of its gain."""
    persistence: float = 5.0
    """For how many days a weight is imagined to gather evidence."""
    vigilance: float = 6.5
    """What finding a switch is worth, in days of its gain."""
    surprise: float = 4.6
    """The variance of a switch that is watched for, in squared spreads."""
    toll: float = 0.01
    """What trying an arm costs besides its gap, in standard deviations of that gap."""


PRIORS = Priors()
