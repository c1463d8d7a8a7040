"""Where to play: on either side of the peak, the price that could plausibly beat it by most."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.sampling import Random
from agents.trackers.peak.filter import Filter
from agents.trackers.peak.summit import CELL, POINTS, Summit

PAYBACK = 200.0
"""The number of steps in which what a probe tells should repay its cost."""
USUAL = 0.65
MOST_USUAL = 1.1
BOLD = 1.5
"""Optimism, in standard deviations: when probes just repay, at most, and for a few decisions."""
BOLD_SHARE = 0.06
RIVAL_SHARE = 0.09
"""The share of decisions that go to a rival as high as the peak."""


class Probes(Struct):
    menu: Floats
    """For usual and for bold optimism, the places to try on the left and on the right."""
    rival: float
    rival_share: float

    def __init__(self) -> None:
        self.menu = np.zeros((2, 2))

    @compiled
    def pick(self, side: int, rng: Random) -> float:
        draw = rng.uniform()
        if 1 - draw < self.rival_share:
            return self.rival
        return self.menu[int(draw < BOLD_SHARE), side]

    @compiled
    def plan(self, model: Filter, summit: Summit) -> None:
        self.rival, self.rival_share = summit.rival, RIVAL_SHARE / (1 + summit.rival_score**2)
        size = math.sqrt(model.changes.cubic + model.changes.waves)
        bearable = math.sqrt(math.sqrt(model.noise.variance / PAYBACK) * max(summit.bend, size))
        usual = min(USUAL * summit.slope_doubt / bearable, MOST_USUAL)
        peak_doubt = model.forecast(summit.peak)[1]
        for row, optimism in enumerate((usual, max(usual, BOLD))):
            for side in range(2):
                x = self.best(summit, 2.0 * side - 1, optimism)
                # If the peak is the less known of the two, it both pays and tells more.
                known = abs(x - summit.peak) > 1.01 * CELL and model.forecast(x)[1] < peak_doubt
                self.menu[row, side] = summit.peak if known else x

    @compiled
    def best(self, summit: Summit, sign: float, optimism: float) -> float:
        """The place on one side with the highest gap + optimism · doubt.

        Within a cell of the peak, the curve is taken for a parabola; beyond, the grid is searched.
        """
        pull = sign * summit.slope + optimism * summit.slope_doubt
        reach = min(max(pull / summit.bend, 0.0), CELL, 1 - sign * summit.peak)
        place, hope = summit.peak + sign * reach, reach * (pull - summit.bend * reach / 2)
        for point in range(POINTS):
            x, value = point * CELL - 1, summit.gaps[point] + optimism * summit.doubts[point]
            if sign * (x - summit.peak) > CELL and value > hope:
                place, hope = x, value
        return place
