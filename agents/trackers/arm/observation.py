"""A reward as the filters take it."""

from typing import NamedTuple


class Observation(NamedTuple):
    """One reward of an arm, or the weighted average of several."""

    arm: int
    step: int
    place: float
    """Where it lies between the least and the greatest possible mean, from 0 to 1."""
    trials: float
    """How many Bernoulli trials one whole reward of this arm is worth."""
    weight: float
    """How many whole rewards it stands for."""
    level: float
    """The shared factor by which the arm's mean was multiplied."""
    exposure: float
    value: float
    """It says as much as `exposure` rewards of this `value` would at a level of 1."""
    stale: bool
    """Whether it came so late that it is no test of what is believed now."""
    usual: float = 0.0
    """If the level may explain part of it: the place of the arm's mean so far. Otherwise 0."""
