"""A rise or fall seen at the peak may not have reached another hill."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.trackers.peak.basis import CURVE, LEVEL, SIZE, dot, terms
from agents.trackers.peak.priors import Priors


class LocalChange(Struct):
    """Turns moves of the peak's height into variance of the height of its challenger."""

    priors: Constant[Priors]
    strength: float
    """It grows when the challenger proves to have moved on its own, and shrinks when it has not."""
    direction: Scratch[Floats]
    """The likeliest change of shape that raises the challenger but not the peak."""
    at_peak: Scratch[Floats]

    def __init__(self, priors: Priors) -> None:
        self.priors = priors
        self.strength, self.direction, self.at_peak = 1.0, np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def process_variance(
        self, peak: float, challenger: float, moved: float, spectrum: Floats
    ) -> float:
        """Set `direction`, and return the variance along it for a squared move of the height."""
        at_peak, direction, contrast = self.at_peak, self.direction, 1e-9
        terms(peak, at_peak)
        terms(challenger, direction)
        for i in range(CURVE):
            gap = direction[i] - at_peak[i]
            direction[i] = gap * spectrum[i]
            contrast += gap * direction[i]
        direction[LEVEL] = -dot(at_peak, direction)
        return (
            self.priors.local_share * self.strength * moved * ((challenger - peak) / contrast) ** 2
        )

    @compiled
    def adapt(self, error: float, variance: float, noise: float) -> None:
        """Climb the likelihood of an error at the challenger, given both parts of its variance."""
        excess = min(error * error / (variance + noise), 5.0) - 1
        factor = math.exp(self.priors.local_pace * excess * variance / (variance + noise))
        if factor > 0:
            self.strength = min(max(self.strength * factor, 0.02), 10.0)
