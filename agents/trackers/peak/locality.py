"""A rise or fall seen at the peak may not have reached another hill."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.trackers.peak.basis import CURVE, LEVEL, SIZE, SPECTRUM, dot, terms

HEIGHT_MEMORY = 250.0
LOCAL_SHARE = 3.5
LOCAL_PACE = 0.3


class Locality(Struct):
    """Turns moves of the peak's height into doubt about the height of its rival."""

    height: float
    """The recent average of the curve's height at its peak."""
    unrest: float
    """The recent mean square of the height's speed."""
    latest: float
    """The height at the last update."""
    strength: float
    """It grows when the rival proves to have moved on its own, and shrinks when it has not."""
    lift: Floats
    """The likeliest change of shape that raises the rival but not the peak."""
    at_peak: Floats

    def __init__(self) -> None:
        self.strength, self.lift, self.at_peak = 1.0, np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def doubt(self, state: Floats, peak: float, rival: float, steps: float) -> float:
        """Set `lift`, and return the variance that these steps add along it."""
        at_peak, lift, contrast = self.at_peak, self.lift, 1e-9
        terms(peak, at_peak)
        terms(rival, lift)
        moved, share = dot(at_peak, state) - self.height, -math.expm1(-steps / HEIGHT_MEMORY)
        height = self.height + moved
        self.unrest += share * (((height - self.latest) / steps) ** 2 - self.unrest)
        self.height, self.latest = self.height + share * moved, height
        for i in range(CURVE):
            gap = lift[i] - at_peak[i]
            lift[i] = gap * SPECTRUM[i]
            contrast += gap * lift[i]
        lift[LEVEL] = -dot(at_peak, lift)
        return LOCAL_SHARE * self.strength * share * (moved * (rival - peak) / contrast) ** 2

    @compiled
    def review(self, error: float, doubt: float, noise: float) -> None:
        """Climb the likelihood of an error at the rival, whose variance is `doubt` + `noise`."""
        excess = min(error * error / (doubt + noise), 5.0) - 1
        factor = math.exp(LOCAL_PACE * excess * doubt / (doubt + noise))
        self.strength = min(max(self.strength * factor, 0.02), 10.0)
