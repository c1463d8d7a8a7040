"""Where to play: on either side of the peak, the price that could plausibly beat it by most."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Struct, compiled
from agents.sampling import Random
from agents.trackers.peak.filter import Filter
from agents.trackers.peak.optimum import CELL, POINTS, Optimum
from agents.trackers.peak.priors import Priors


class Probes(Struct):
    priors: Constant[Priors]
    candidates: Floats
    """For usual and for bold optimism, the points to try on the left and on the right."""
    challenger: float
    challenger_share: float

    def __init__(self, priors: Priors) -> None:
        self.priors = priors
        self.candidates = np.zeros((2, 2))

    @compiled
    def pick(self, side: int, rng: Random) -> float:
        draw = rng.uniform()
        if 1 - draw < self.challenger_share:
            return self.challenger
        return self.candidates[int(draw < self.priors.bold_share), side]

    @compiled
    def plan(self, model: Filter, optimum: Optimum) -> None:
        self.challenger, self.challenger_share = (
            optimum.challenger,
            self.priors.challenger_share / (1 + optimum.challenger_z**2),
        )
        size = math.sqrt(model.changes.cubic + model.changes.waves)
        bearable = math.sqrt(
            math.sqrt(model.noise.variance / self.priors.payback) * max(optimum.curvature, size)
        )
        usual = min(self.priors.optimism * optimum.slope_sd / bearable, self.priors.most_optimism)
        peak_variance = model.forecast(optimum.peak)[1]
        for row, optimism in enumerate((usual, max(usual, self.priors.bold_optimism))):
            for side in range(2):
                x = self.best(optimum, 2.0 * side - 1, optimism)
                # If the peak is the less known of the two, it both pays and tells more.
                known = abs(x - optimum.peak) > 1.01 * CELL and model.forecast(x)[1] < peak_variance
                self.candidates[row, side] = optimum.peak if known else x

    @compiled
    def best(self, optimum: Optimum, sign: float, optimism: float) -> float:
        """The place on one side with the highest gap + optimism · its standard deviation.

        Within a cell of the peak, the curve is taken for a parabola; beyond, the grid is searched.
        """
        pull = sign * optimum.slope + optimism * optimum.slope_sd
        reach = min(max(pull / optimum.curvature, 0.0), CELL, 1 - sign * optimum.peak)
        place, upper_bound = (
            optimum.peak + sign * reach,
            reach * (pull - optimum.curvature * reach / 2),
        )
        for point in range(POINTS):
            x, value = point * CELL - 1, optimum.gaps[point] + optimism * optimum.gap_sds[point]
            if sign * (x - optimum.peak) > CELL and value > upper_bound:
                place, upper_bound = x, value
        return place
