"""Where to play: at the price that could plausibly beat the best one by most, on either side."""

import math

import numpy as np

from agents.compiled import Floats, Struct, compiled
from agents.sampling import Random
from agents.trackers.peak.basis import (
    CURVE,
    SIZE,
    VELOCITY,
    differentiate,
    dot,
    slide,
    slope_terms,
    terms,
)
from agents.trackers.peak.filter import OVERALL, PERSISTENCE, Filter

POINTS = 33
CELL = 2 / (POINTS - 1)
PAYBACK = 300.0
"""The number of steps in which what a probe tells should repay its cost."""
USUAL = 0.7
ALPHA = 2.0
MOST_USUAL = 1.8
BOLD = 1.2
BOLDEST = 1.9
"""Optimism, in standard deviations."""
BOLD_SHARE = 0.07
BOLDEST_SHARE = 0.01
RIVAL_SHARE = 0.13
LOOK = 30.0


class Probes(Struct):
    peak: float
    uncertainty: float
    """The standard deviation of the peak's place."""
    menu: Floats
    """By degree of optimism, the places to try on the left and on the right."""
    rival: float
    rival_share: float
    """The top of the other hill that is likeliest to be higher, and how often to visit it."""
    grid: Floats
    contrasts: Floats
    """By term and point of the grid: the term, and its difference from that at the peak."""
    gaps: Floats
    doubts: Floats
    """By point: the mean and the standard deviation of the curve there less that at the peak."""
    sums: Floats
    vectors: Floats

    def __init__(self) -> None:
        self.menu, self.vectors = np.zeros((3, 2)), np.zeros((5, SIZE))
        self.grid, self.contrasts = np.zeros((SIZE, POINTS)), np.zeros((SIZE, POINTS))
        self.gaps, self.doubts, self.sums = (np.zeros(POINTS) for _ in range(3))
        for point, x in enumerate(np.linspace(-1, 1, POINTS)):
            terms.py_func(x, self.grid[:, point])  # type: ignore[attr-defined]

    @compiled
    def pick(self, side: int, rng: Random) -> float:
        draw = rng.uniform()
        if 1 - draw < self.rival_share:
            return self.rival
        return self.menu[(draw < BOLDEST_SHARE) + (draw < BOLDEST_SHARE + BOLD_SHARE), side]

    @compiled
    def plan(self, model: Filter, clock: int) -> None:
        vectors = self.vectors
        state, slopes, bends, at, tilt = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
        lead = min(max(clock - model.time, 0.0), PERSISTENCE)
        for i in range(SIZE):
            state[i] = model.beliefs.means[OVERALL, i]
        slide(state, min(max(state[VELOCITY] * lead, -1.0), 1.0))
        differentiate(state, slopes)
        differentiate(slopes, bends)
        top = self.highest(state)
        self.peak = start = top * CELL - 1
        for newton in range(3):
            terms(self.peak, at)
            slope, bend = dot(at, slopes), max(-dot(at, bends), 1e-100)
            if newton < 2:
                self.peak = min(
                    max(self.peak + slope / bend, start - CELL, -1.0), start + CELL, 1.0
                )
        slope_terms(at, tilt)
        tilt[VELOCITY] = (lead + LOOK) * bend
        slope_doubt = math.sqrt(model.beliefs.variance(OVERALL, tilt))
        self.compare(model.beliefs.covariances[OVERALL], at, dot(at, state))
        self.find_rival(top)

        size = math.sqrt(model.changes.cubic + model.changes.waves)
        bearable = math.sqrt(model.noise.variance / PAYBACK) * max(bend, size)
        usual = min(USUAL * (slope_doubt**2 / bearable) ** (ALPHA / 2), MOST_USUAL)
        for row, optimism in enumerate((usual, max(usual, BOLD), max(usual, BOLDEST))):
            for side in range(2):
                self.menu[row, side] = self.best(2.0 * side - 1, optimism, slope, slope_doubt, bend)
        self.uncertainty = min(slope_doubt / bend, 1 / math.sqrt(3))

    @compiled
    def highest(self, state: Floats) -> int:
        """Put the curve's values in `gaps`, and return the highest point."""
        gaps = self.gaps
        for point in range(len(gaps)):
            gaps[point] = 0.0
        for i in range(1, CURVE):
            weight = state[i]
            for point in range(len(gaps)):
                gaps[point] += weight * self.grid[i, point]
        top = 0
        for point in range(len(gaps)):
            top = point if gaps[point] > gaps[top] else top
        return top

    @compiled
    def compare(self, covariance: Floats, at: Floats, height: float) -> None:
        contrasts, doubts, sums = self.contrasts, self.doubts, self.sums
        for point in range(len(doubts)):
            self.gaps[point] -= height - self.vectors[0, 0]
            doubts[point] = 0.0
        for i in range(1, CURVE):
            for point in range(len(doubts)):
                contrasts[i, point] = self.grid[i, point] - at[i]
                sums[point] = covariance[i, i] * contrasts[i, point]
            for j in range(1, i):
                twice = 2 * covariance[i, j]
                for point in range(len(doubts)):
                    sums[point] += twice * contrasts[j, point]
            for point in range(len(doubts)):
                doubts[point] += sums[point] * contrasts[i, point]
        for point in range(len(doubts)):
            doubts[point] = math.sqrt(max(doubts[point], 1e-200))

    @compiled
    def find_rival(self, top: int) -> None:
        gaps, self.rival_share = self.gaps, 0.0
        for point in range(POINTS):
            around = max(gaps[max(point - 1, 0)], gaps[min(point + 1, POINTS - 1)])
            if point != top and gaps[point] >= around:
                share = RIVAL_SHARE / (1 + (gaps[point] / self.doubts[point]) ** 2)
                if share > self.rival_share:
                    self.rival, self.rival_share = point * CELL - 1, share

    @compiled
    def best(
        self, sign: float, optimism: float, slope: float, slope_doubt: float, bend: float
    ) -> float:
        """The place on one side with the highest gap + optimism · doubt.

        Within a cell of the peak, the curve is taken for a parabola; beyond, the grid is searched.
        """
        pull = sign * slope + optimism * slope_doubt
        reach = min(max(pull / bend, 0.0), CELL, 1 - sign * self.peak)
        place, hope = self.peak + sign * reach, reach * (pull - bend * reach / 2)
        for point in range(POINTS):
            x, value = point * CELL - 1, self.gaps[point] + optimism * self.doubts[point]
            if sign * (x - self.peak) > CELL and value > hope:
                place, hope = x, value
        return place
