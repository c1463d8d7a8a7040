"""Numbered Gaussian beliefs about the state, and the steps of a Kalman filter on them.

Loops use local names for arrays, and take their lengths from them: only then does LLVM vectorise.
"""

import numpy as np

from agents.compiled import Floats, Scratch, Struct, compiled
from agents.trackers.peak.basis import (
    LEVEL,
    SIZE,
    TREND,
    VELOCITY,
    differentiate,
    dot,
    slide,
    slide_columns,
)

GLIDING, CHANGED = 0, 1


class Gaussians(Struct):
    means: Floats
    covariances: Floats
    indicators: Floats
    """For each, the probabilities that the curve is GLIDING and that it has lately CHANGED."""
    gain: Scratch[Floats]
    direction: Scratch[Floats]

    def __init__(self, count: int) -> None:
        self.means, self.covariances = np.zeros((count, SIZE)), np.zeros((count, SIZE, SIZE))
        self.indicators = np.zeros((count, 2))
        self.gain, self.direction = np.zeros(SIZE), np.zeros(SIZE)

    @compiled
    def merge(self, k: int, other: int, share: float) -> None:
        """Give k the mean and covariance of its mixture with `other`. A share of 1 copies."""
        means, covariances, gap, rest = self.means, self.covariances, self.direction, 1 - share
        for i in range(len(gap)):
            gap[i] = means[other, i] - means[k, i]
            means[k, i] = rest * means[k, i] + share * means[other, i]
        for i in range(len(gap)):
            spread = rest * share * gap[i]
            for j in range(len(gap)):
                own, theirs = covariances[k, i, j], covariances[other, i, j]
                covariances[k, i, j] = rest * own + share * theirs + spread * gap[j]
        for i in range(2):
            self.indicators[k, i] = rest * self.indicators[k, i] + share * self.indicators[other, i]

    @compiled
    def add_variance(self, k: int, direction: Floats, variance: float) -> None:
        covariance = self.covariances[k]
        for i in range(len(direction)):
            factor = variance * direction[i]
            for j in range(len(direction)):
                covariance[i, j] += factor * direction[j]

    @compiled
    def scale(self, k: int, first: int, last: int, factor: float) -> None:
        """Multiply the entries of the state from `first` to `last`."""
        mean, covariance = self.means[k], self.covariances[k]
        for i in range(first, last + 1):
            mean[i] *= factor
            for j in range(len(mean)):
                covariance[i, j] *= factor
                covariance[j, i] *= factor

    @compiled
    def variance(self, k: int, along: Floats) -> float:
        """The variance of `along` · state. Its covariances with the state are left in `gain`."""
        gain, covariance = self.gain, self.covariances[k]
        for j in range(len(gain)):
            gain[j] = 0.0
        for i in range(len(gain)):
            factor = along[i]
            for j in range(len(gain)):
                gain[j] += factor * covariance[i, j]
        return max(dot(along, gain), 0.0)

    @compiled
    def observe(self, k: int, along: Floats, value: float, noise: float) -> tuple[float, float]:
        """Condition on `along` · state + noise. Returns the error² / variance, and the variance."""
        variance = self.variance(k, along) + noise
        mean, gain = self.means[k], self.gain
        error = value - dot(along, mean)
        for i in range(len(along)):
            mean[i] += gain[i] * (error / variance)
        self.add_variance(k, gain, -1 / variance)
        return error * error / variance, variance

    @compiled
    def slide(self, k: int, by: float) -> None:
        """Move the curve sideways by a known distance."""
        covariance = self.covariances[k]
        slide(self.means[k], by)
        slide_columns(covariance, by)
        for i in range(SIZE):
            for j in range(i):
                covariance[i, j], covariance[j, i] = covariance[j, i], covariance[i, j]
        slide_columns(covariance, by)
        for i in range(SIZE):  # Rounding must not make it lopsided: nothing would undo that.
            for j in range(i):
                covariance[i, j] = covariance[j, i]

    @compiled
    def predict(self, k: int, steps: float) -> None:
        """Let the velocity and the trend act: f(x) becomes f(x - velocity · steps) + trend · steps.

        The mean velocity is applied exactly, and its error along the derivative of the curve.
        """
        mean, covariance = self.means[k], self.covariances[k]
        along, cross = self.direction, self.gain
        self.slide(k, min(max(mean[VELOCITY] * steps, -1.0), 1.0))
        differentiate(covariance[VELOCITY], along)
        for i in range(len(mean)):
            mean[i] -= steps * along[i]  # The errors of velocity and slope are correlated.
        differentiate(mean, along)
        for i in range(len(mean)):
            along[i] *= -steps
            cross[i] = covariance[VELOCITY, i] + covariance[VELOCITY, VELOCITY] * along[i] / 2
        for i in range(len(mean)):
            first, second = along[i], cross[i]
            for j in range(len(mean)):
                covariance[i, j] += first * cross[j] + second * along[j]
        mean[LEVEL] += steps * mean[TREND]
        for i in range(len(mean)):
            covariance[LEVEL, i] += steps * covariance[TREND, i]
        for i in range(len(mean)):
            covariance[i, LEVEL] += steps * covariance[i, TREND]
