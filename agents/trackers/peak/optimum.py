"""Where the believed curve peaks, and how every other price compares with that."""

import math
from statistics import NormalDist

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.basis import (
    CURVE,
    LEVEL,
    SIZE,
    VELOCITY,
    design,
    differentiate,
    dot,
    slide,
    slope_terms,
    terms,
)
from agents.trackers.peak.filter import COMBINED, Filter

POINTS = 33
CELL = 2 / (POINTS - 1)
NEIGHBOUR = 4
"""A challenger on the peak's own hill lies this many cells away."""
PROMINENT = 0.2
QUANTILES = np.array([NormalDist().inv_cdf((i + 0.5) / 50) for i in range(50)])


class Optimum(Struct):
    peak: float
    height: float
    slope: float
    slope_sd: float
    curvature: float
    """At the peak: the slope (not 0 at a bound), its standard deviation, and minus f''."""
    gaps: Scratch[Floats]
    gap_sds: Scratch[Floats]
    """By point of the grid: the mean and the standard deviation of f(point) - f(peak)."""
    challenger: float
    challenger_z: float
    """The other hilltop that is likeliest to be higher (or else the peak), and its z-score."""
    prominence: float
    """How high that hilltop stands, from 0 at the lowest point of the curve to 1 at its peak."""
    on_same_hill: bool
    """Whether it is instead a neighbour of a peak that is inside the range."""
    grid: Constant[Floats]
    contrasts: Scratch[Floats]
    """By term and point: the term, and its difference from that at the peak."""
    sums: Scratch[Floats]
    vectors: Scratch[Floats]

    def __init__(self) -> None:
        self.slope_sd, self.curvature, self.vectors = 1.0, 1.0, np.zeros((5, SIZE))
        self.grid, self.contrasts = (
            design(np.linspace(-1, 1, POINTS)).T.copy(),
            np.zeros((SIZE, POINTS)),
        )
        self.gaps, self.gap_sds, self.sums = (np.zeros(POINTS) for _ in range(3))

    @compiled
    def forget(self) -> None:
        self.peak = self.slope = self.challenger = self.challenger_z = 0.0
        self.slope_sd = self.curvature = 1.0

    @compiled
    def locate(self, model: Filter, clock: int) -> None:
        """Look at the curve as it should be by `clock`, which late rewards lag behind."""
        vectors = self.vectors
        state, slopes, curvatures, at, tilt = (
            vectors[0],
            vectors[1],
            vectors[2],
            vectors[3],
            vectors[4],
        )
        lead = min(max(clock - model.time, 0.0), model.priors.persistence)
        for i in range(SIZE):
            state[i] = model.beliefs.means[COMBINED, i]
        slide(state, min(max(state[VELOCITY] * lead, -1.0), 1.0))
        differentiate(state, slopes)
        differentiate(slopes, curvatures)
        top = self.highest(state)
        x = top * CELL - 1
        left, right = max(x - CELL, -1.0), min(x + CELL, 1.0)
        for _ in range(3):  # Newton's method.
            terms(x, at)
            self.peak, self.slope, self.curvature = (
                x,
                dot(at, slopes),
                max(-dot(at, curvatures), 1e-100),
            )
            x = min(max(x + self.slope / self.curvature, left), right)
        slope_terms(at, tilt)
        tilt[VELOCITY] = lead * self.curvature
        self.slope_sd = math.sqrt(model.beliefs.variance(COMBINED, tilt))
        self.compare(model.beliefs.covariances[COMBINED], at, dot(at, state))
        self.find_challenger(top)
        self.height = dot(at, state)

    @compiled
    def highest(self, state: Floats) -> int:
        """Put the curve's values in `gaps`, and return the highest point."""
        gaps, grid = self.gaps, self.grid
        for point in range(len(gaps)):
            gaps[point] = state[LEVEL]
        for i in range(1, CURVE):
            weight = state[i]
            for point in range(len(gaps)):
                gaps[point] += weight * grid[i, point]
        top = 0
        for point in range(len(gaps)):
            top = point if gaps[point] > gaps[top] else top
        return top

    @compiled
    def compare(self, covariance: Floats, at: Floats, height: float) -> None:
        """Make `gaps` and `gap_sds` relative to the peak, which has these terms and this height."""
        grid, contrasts, gap_sds, sums = self.grid, self.contrasts, self.gap_sds, self.sums
        for point in range(len(gap_sds)):
            self.gaps[point] -= height
            gap_sds[point] = 0.0
        for i in range(1, CURVE):
            for point in range(len(gap_sds)):
                contrasts[i, point] = grid[i, point] - at[i]
                sums[point] = covariance[i, i] * contrasts[i, point]
            for j in range(1, i):
                twice = 2 * covariance[i, j]
                for point in range(len(gap_sds)):
                    sums[point] += twice * contrasts[j, point]
            for point in range(len(gap_sds)):
                gap_sds[point] += sums[point] * contrasts[i, point]
        for point in range(len(gap_sds)):
            gap_sds[point] = math.sqrt(max(gap_sds[point], 1e-200))

    @compiled
    def depth(self, sds: float) -> float:
        """How far the lowest price lies below the peak, plus so many standard deviations."""
        never_inline()
        depth = -math.inf
        for point in range(POINTS):
            depth = max(depth, sds * self.gap_sds[point] - self.gaps[point])
        return depth

    @compiled
    def find_challenger(self, top: int) -> None:
        """Another hilltop, if the range holds one. Otherwise a bound, or a point some way off."""
        gaps, last, lowest = self.gaps, POINTS - 1, -1e-100
        for gap in gaps:
            lowest = min(lowest, gap)
        self.challenger, self.challenger_z, self.prominence = self.peak, -1e100, 0.0
        for point in range(1, last):
            hilltop = point != top and gaps[point] >= max(gaps[point - 1], gaps[point + 1])
            if hilltop and self.consider(point):
                self.prominence = 1 - gaps[point] / lowest
        self.on_same_hill = False
        for point, inner in ((0, 1), (last, last - 1)):
            if point != top and gaps[point] >= gaps[inner] and self.consider(point):
                self.prominence = 0.0
        if self.prominence < PROMINENT or top in (0, last):
            for point in (top - NEIGHBOUR, top + NEIGHBOUR):
                if 0 <= point <= last and self.consider(point):
                    self.prominence, self.on_same_hill = 0.0, 0 < top < last

    @compiled
    def consider(self, point: int) -> bool:
        """Make this point the challenger if it is likelier to beat the peak."""
        z = self.gaps[point] / self.gap_sds[point]
        if z <= self.challenger_z:
            return False
        self.challenger, self.challenger_z = point * CELL - 1, z
        return True

    def uncertainty(self, scale: float) -> float:
        """The root mean square error of `peak`: the top may be nearby, or at the challenger.

        The filter's own figure is multiplied by `scale`, and by more where it is large, since the
        curve is then far from the parabola that it rests on.
        """
        scale *= min(max(self.slope_sd / self.curvature / 0.05, 0.5), 6.0) ** 0.25
        tops = self.peak + (self.slope + QUANTILES * scale * self.slope_sd) / self.curvature
        nearby = np.mean((tops.clip(-1, 1) - self.peak) ** 2)
        chance = NormalDist().cdf(self.challenger_z / scale) * (not self.on_same_hill)
        return math.sqrt((1 - chance) * nearby + chance * (self.challenger - self.peak) ** 2)
