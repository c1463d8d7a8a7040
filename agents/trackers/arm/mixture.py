"""What is believed of one arm's mean, and the index that says how much a pull is worth."""

import math

import numpy as np

from agents.compiled import Floats, Struct, inlined
from agents.trackers.arm.beta import exp_minus, log, negentropy, tail, vectorised
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale

CAPACITY = 48
"""Room for every world's components, rounded up to whole vectors of 8."""


class Mixture(Struct):
    """Beta components in the units of `Scale`. It is scratch space, filled anew for each arm."""

    length: int
    weights: Floats
    counts: Floats
    totals: Floats
    """The rewards that each component rests on."""
    prior_sizes: Floats
    lifetimes: Floats
    """For how many steps it would pay to have learnt the truth of each component now."""
    starts: Floats
    """When each component's run began; 0 if it follows no switch."""
    mean: float
    means: Floats
    sizes: Floats
    negentropies: Floats
    multipliers: Floats

    def __init__(self) -> None:
        for name in self.fields.keys() - {"length", "mean"}:
            setattr(self, name, np.ones(CAPACITY))

    @inlined
    def add(
        self,
        weight: float,
        count: float,
        total: float,
        prior_size: float,
        lifetime: float,
        start: float,
    ) -> None:
        i = np.uint64(self.length)
        self.weights[i], self.counts[i], self.totals[i] = weight, count, total
        self.prior_sizes[i], self.lifetimes[i], self.starts[i] = prior_size, lifetime, start
        self.length += weight > 1e-7

    @vectorised
    def find_moments(self, scale: Scale, trials: float, prior_mean: float) -> None:
        """Work out the means and sizes. Components without weight round the length up to 8s."""
        weights, counts, totals = self.weights, self.counts, self.totals
        prior_sizes, means, sizes = self.prior_sizes, self.means, self.sizes
        while self.length & 7:
            self.add(0.0, 0.0, 0.0, 2.0, 1.0, 0.0)
            self.length += 1
        mean = whole = 0.0
        for i in range(self.length):
            sizes[i] = prior_sizes[i] + trials * counts[i]
            wins = prior_mean * prior_sizes[i] + trials * scale.wins(counts[i], totals[i])
            means[i] = min(wins / sizes[i], 1 - 1e-12)
            mean += weights[i] * means[i]
            whole += weights[i]
        self.mean = mean / whole

    @vectorised
    def index(
        self,
        priors: Priors,
        trials: float,
        pending: float,
        delay: float,
        horizon: float,
        boldness: float,
        guess: float,
    ) -> float:
        """The sure payment λ that is as good as a pull: λ - E[θ] = Σ multiplier·E[(θ - λ)⁺].

        Pending pulls narrow each component as their rewards will, without moving it. They will
        also tell the components apart, so one that disagrees with the rest is worth ever less.
        """
        weights, means, sizes, lifetimes = self.weights, self.means, self.sizes, self.lifetimes
        negentropies, multipliers, mean = self.negentropies, self.multipliers, self.mean
        settling = priors.settling * pending * trials
        for i in range(self.length):
            sizes[i] += pending * trials
            room = means[i] * (1 - means[i])
            square = (means[i] - mean) * (means[i] - mean)
            apart = priors.disagreement / (1 + pending) * square
            signal = trials * (room + apart * sizes[i])
            lifetime = lifetimes[i] * horizon / (lifetimes[i] + horizon)
            lifetime *= lifetime / (lifetime + delay * priors.delay_cost + 1e-9)
            uses = boldness * lifetime * signal / (signal + room * sizes[i])
            undecided = exp_minus(settling * square / room) if pending > 0 else 1.0
            multipliers[i] = (
                undecided
                * weights[i]
                * (priors.linear_bonus * uses + priors.root_bonus * math.sqrt(uses))
            )
            negentropies[i] = negentropy(means[i])

        level = min(max(guess, mean), 1 - 1e-9)
        for _ in range(30):  # Newton's method. From the last index, one or two rounds will do.
            up, down, gain, slope = log(level), log(1 - level), 0.0, 1.0
            for i in range(self.length):
                divergence = negentropies[i] - means[i] * up - (1 - means[i]) * down
                excess, chance = tail(means[i], sizes[i], level, divergence)
                gain += multipliers[i] * excess
                slope += multipliers[i] * chance
            move = (gain - (level - mean)) / slope
            level = min(max(level + move, mean), (1 + level) / 2, 1 - 1e-13)
            if abs(move) <= 0.03 * (level - mean):
                break
        return level

    @inlined
    def likeliest(self) -> int:
        best = 0
        for i in range(self.length):
            if self.weights[i] > self.weights[best]:
                best = i
        return best

    @inlined
    def summary(self, since: int) -> tuple[float, float]:
        """The variance, and the chance of a switch after the step `since`."""
        variance = switched = 0.0
        for i in range(self.length):
            weight, mean = self.weights[i], self.means[i]
            variance += weight * (mean * (1 - mean) / (self.sizes[i] + 1) + (mean - self.mean) ** 2)
            switched += weight * (self.starts[i] > max(since, 0))
        return variance, switched
