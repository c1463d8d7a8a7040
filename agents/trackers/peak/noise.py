"""The size of the noise at each price, and its tails, learnt from errors of prediction."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.priors import Priors

NODES = 17
LEAST_RATIO = 0.03


class Noise(Struct):
    """The variance at a price is a common variance times a ratio, which is shrunk towards 1.

    Sales are noisier where more is at stake. The ratio also takes up what the curve cannot
    express, such as a cliff, so that one part of the range does not distort another.
    """

    priors: Constant[Priors]
    variance: float
    count: float
    """How many errors the common variance rests on."""
    kurtosis: float
    squares: Floats
    counts: Floats
    """By node of a grid: the squared errors nearby over the common variance, and their number."""

    def __init__(self, priors: Priors) -> None:
        self.priors, self.variance, self.count, self.kurtosis = priors, 1.0, 1.0, 3.0
        self.squares, self.counts = np.zeros(NODES), np.zeros(NODES)

    @compiled
    def restart(self, count: float, kurtosis: float) -> None:
        never_inline()
        self.count, self.kurtosis = count, kurtosis
        for node in range(len(self.counts)):
            self.squares[node] = self.counts[node] = 0.0

    @compiled
    def neighbours(self, x: float) -> tuple[int, float]:
        """The node to the left of `x`, and the weight of the one to the right."""
        place = min(max((x + 1) / 2, 0.0), 1.0) * (NODES - 1)
        node = min(int(place), NODES - 2)
        return node, place - node

    @compiled
    def at(self, x: float) -> float:
        """The variance of one reward."""
        node, right = self.neighbours(x)
        squares = (1 - right) * self.squares[node] + right * self.squares[node + 1]
        count = (1 - right) * self.counts[node] + right * self.counts[node + 1]
        dilution, excess = self.dilution(), squares - count
        chance = self.priors.ratio_threshold * math.sqrt(2 * dilution * count)
        excess -= min(max(excess, -chance), chance)
        ratio = 1 + excess / (count + self.priors.ratio_prior * dilution)
        return self.variance * max(ratio, LEAST_RATIO)

    @compiled
    def dilution(self) -> float:
        """How many errors tell as much about a variance as one normal error would."""
        return max(self.kurtosis - 1, 2.0) / 2

    @compiled
    def learn(self, x: float, squares: float, count: float, least: float) -> None:
        """Add `count` squared errors at `x`, whose sum is `squares`."""
        common = squares * self.variance / self.at(x)
        node, right = self.neighbours(x)
        for near, weight in ((node, 1 - right), (node + 1, right)):
            self.squares[near] += weight * squares / self.variance
            self.counts[near] += weight * count
        memory = self.priors.noise_memory * self.dilution()
        self.count = min(self.count + count, max(memory, count))
        self.variance = max(self.variance + (common - count * self.variance) / self.count, least)

    @compiled
    def fade(self, count: float) -> None:
        kept = math.exp(-count / self.priors.ratio_memory)
        for node in range(len(self.counts)):
            self.squares[node] *= kept
            self.counts[node] *= kept

    @compiled
    def learn_tails(self, z: float) -> None:
        """From an error in standard deviations."""
        self.kurtosis += (min(z * z, 1e3) ** 2 - self.kurtosis) / self.priors.tail_memory

    @compiled
    def degrees(self, count: float) -> float:
        """Of freedom, for a Student's t with the kurtosis of the mean of `count` rewards."""
        excess = max(self.kurtosis - 3, 0.0) / count
        return 1 / (1 / self.priors.normal_degrees + 1 / self.count + excess / (4 * excess + 6))
