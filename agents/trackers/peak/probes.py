"""Where to play: on either side of the peak, the price that could plausibly beat it by most."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Struct, compiled
from agents.compiled.hints import never_inline
from agents.sampling import Random
from agents.trackers.peak.filter import Filter
from agents.trackers.peak.optimum import CELL, NEIGHBOUR, POINTS, PROMINENT, Optimum
from agents.trackers.peak.priors import Priors

RUNG_SHARE = 0.02
"""At least this share of probes reach another rung, since the present one shows no slope."""
PATROL_KEPT = 0.9998
"""At each plan, so that a hill that has gone is forgotten in the end."""


class Probes(Struct):
    priors: Constant[Priors]
    planned: bool
    peak: float
    candidates: Floats
    """For usual and for bold optimism, the points to try on the left and on the right."""
    stretched_reach: float
    challenger: float
    challenger_share: float
    hill: float
    patrol_share: float
    """The latest other hill that was seen. It is visited even if the filter has let it fade."""
    credit: float
    patrol_credit: float
    """The sums of the two shares. Each time one reaches 1, its point is tried."""
    side: int
    chance: float
    """The side of the latest decision, and a uniform draw that it shares with its pair."""
    stretched: bool
    """Whether that pair reaches at least as far as `stretched_reach`."""
    suspect: float
    rechecks: int
    """The point of an outlier, and a countdown that is 1 on the decision that tries it again."""

    def __init__(self, priors: Priors) -> None:
        self.priors, self.candidates = priors, np.zeros((2, 2))

    @compiled
    def advance(self, step: int, rng: Random) -> None:
        """Decisions come in pairs, one on each side. A random order defeats rhythms in demand."""
        self.side, self.rechecks = 1 - self.side, max(self.rechecks - 1, 0)
        self.credit = self.credit % 1 + self.challenger_share
        self.patrol_credit = self.patrol_credit % 1 + self.patrol_share
        if step % 2:
            self.side, self.chance = int(2 * rng.uniform()), rng.uniform()
            self.stretched = rng.uniform() < self.priors.stretched_share

    @compiled
    def recheck(self, x: float) -> None:
        self.suspect, self.rechecks = x, 2

    @compiled
    def pick(self, rung: float, rng: Random) -> float:
        """A probe that is too short to reach another `rung` is made longer, and so rarer.

        On a parabola, that changes neither what probing costs nor what it tells.
        """
        draw = rng.uniform()
        if self.rechecks:
            return min(max(self.suspect, -1.0), 1.0)
        if self.patrol_credit >= 1:
            return self.hill
        x = self.candidates[int(draw < self.priors.bold_share), self.side]
        offset = (self.challenger if self.credit >= 1 else x) - self.peak
        least = max(self.stretched_reach * self.stretched, 0.75 * rung)
        if abs(offset) < least:
            share = max((offset / least) ** 2, RUNG_SHARE * (least == 0.75 * rung))
            offset = math.copysign(least, offset) if self.chance < share else 0.0
        return min(max(self.peak + offset, -1.0), 1.0)

    @compiled
    def plan(self, model: Filter, optimum: Optimum, opening: bool, sale_share: float) -> None:
        priors, noise = self.priors, model.noise.at(optimum.peak)
        self.planned, self.peak, self.challenger = True, optimum.peak, optimum.challenger
        self.challenger_share = priors.challenger_share / (1 + optimum.challenger_z**2)
        if optimum.on_same_hill:
            self.challenger_share = (
                priors.neighbour_share
                * model.pace(sale_share)
                / (1 + optimum.challenger_z**2) ** priors.neighbour_decay
            )
        self.patrol_share *= PATROL_KEPT * (abs(self.hill - self.peak) > NEIGHBOUR * CELL)
        if optimum.prominence > PROMINENT and optimum.challenger_z < -3:
            self.hill, self.patrol_share = (
                self.challenger,
                priors.patrol_share * optimum.prominence**2,
            )
        curvature = max(optimum.curvature, model.changes.size())
        reach = math.sqrt(priors.stretched_loss * math.sqrt(noise) / curvature)
        self.stretched_reach = min(reach, priors.stretched_reach)
        bearable = math.sqrt(math.sqrt(noise / priors.payback) * curvature)
        usual = min(priors.optimism * optimum.slope_sd / bearable, priors.most_optimism)
        usual = max(usual, priors.opening_optimism) if opening else usual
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
        never_inline()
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
