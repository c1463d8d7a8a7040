"""The size and the tails of the noise, learnt from errors of prediction."""

from agents.compiled import Constant, Struct, compiled
from agents.trackers.peak.priors import Priors

THRESHOLD_GROWTH = 1.15
MOST = 1e4
"""No error counts as more standard deviations than this."""


class Noise(Struct):
    priors: Constant[Priors]
    variance: float
    count: float
    """How many errors the variance rests on."""
    kurtosis: float
    threshold: float
    """Errors are cut to this many standard deviations. It stays above those that keep coming."""
    outlier: float
    """The size of the previous error, if that was over the threshold."""

    def __init__(self, priors: Priors) -> None:
        self.priors = priors
        self.variance, self.kurtosis, self.threshold = 1.0, 3.0, self.priors.least_threshold

    @compiled
    def winsorize(self, error: float) -> float:
        """Cut an error, in standard deviations, to the threshold, unless the last one was as large.

        One wild reward thus counts as a mild surprise, a jump is believed at its second reward,
        and rare sales count in full once a few have been seen.
        """
        size, allowed = abs(error), max(self.threshold, self.outlier)
        if size > 0.8 * self.threshold and not self.outlier:
            self.threshold = min(self.threshold * THRESHOLD_GROWTH, MOST)
        else:
            self.threshold = max(
                self.threshold * (1 - 1 / self.priors.tail_memory), self.priors.least_threshold
            )
        self.outlier = min(size, MOST) if size > self.threshold else 0.0
        self.kurtosis += (min(size, self.threshold) ** 4 - self.kurtosis) / self.priors.tail_memory
        return min(max(error, -allowed), allowed)

    @compiled
    def learn(self, squares: float, count: float, least: float) -> None:
        """Add `count` squared errors, whose sum is `squares`."""
        self.count = min(self.count + count, max(self.priors.noise_memory, count))
        self.variance = max(self.variance + (squares - count * self.variance) / self.count, least)

    @compiled
    def degrees(self, count: float) -> float:
        """Of freedom, for a Student's t with the kurtosis of the mean of `count` rewards."""
        excess = max(self.kurtosis - 3, 0.0) / count
        return 1 / (1 / self.priors.normal_degrees + 1 / self.count + excess / (4 * excess + 6))
