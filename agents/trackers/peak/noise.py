"""The size and the tails of the noise, learnt from errors of prediction."""

from agents.compiled import Struct, compiled

MEMORY = 500.0
TAIL_MEMORY = 2000.0
"""In rewards."""
LEAST_LIMIT = 3.6
LIMIT_GROWTH = 1.15
NORMAL_DEGREES = 32.0
"""Even normal noise is scored with slightly heavy tails, as the model may be wrong."""
MOST = 1e4
"""No error counts as more standard deviations than this."""


class Noise(Struct):
    variance: float
    count: float
    """How many errors the variance rests on."""
    kurtosis: float
    limit: float
    """Errors are cut to this many standard deviations. It stays above those that keep coming."""
    outlier: float
    """The size of the previous error, if that was over the limit."""

    def __init__(self) -> None:
        self.variance, self.kurtosis, self.limit = 1.0, 3.0, LEAST_LIMIT

    @compiled
    def tame(self, error: float) -> float:
        """Cut an error, in standard deviations, to the limit, unless the last one was as large.

        One wild reward thus counts as a mild surprise, a jump is believed at its second reward,
        and rare sales count in full once a few have been seen.
        """
        size, allowed = abs(error), max(self.limit, self.outlier)
        if size > 0.8 * self.limit and not self.outlier:
            self.limit = min(self.limit * LIMIT_GROWTH, MOST)
        else:
            self.limit = max(self.limit * (1 - 1 / TAIL_MEMORY), LEAST_LIMIT)
        self.outlier = min(size, MOST) if size > self.limit else 0.0
        self.kurtosis += (min(size, self.limit) ** 4 - self.kurtosis) / TAIL_MEMORY
        return min(max(error, -allowed), allowed)

    @compiled
    def learn(self, squares: float, count: float, least: float) -> None:
        """Add `count` squared errors, whose sum is `squares`."""
        self.count = min(self.count + count, max(MEMORY, count))
        self.variance = max(self.variance + (squares - count * self.variance) / self.count, least)

    @compiled
    def degrees(self, count: float) -> float:
        """Of freedom, for a Student's t with the kurtosis of the mean of `count` rewards."""
        excess = max(self.kurtosis - 3, 0.0) / count
        return 1 / (1 / NORMAL_DEGREES + 1 / self.count + excess / (4 * excess + 6))
