"""Conversions that are booked to the period in which they arrive, and so belong to earlier visits.

An arm whose weight has just been cut would seem to convert wonderfully. The wait is learnt from
just that: from how slowly an arm's conversions follow its visits.
"""

import functools

import numpy as np

from agents.traffic.base import Floats, shares
from agents.traffic.tracker.comparison import TINY, total

LONGEST = 21
"""In periods."""
MEAN_WAITS = (0.15, 0.3, 0.6, 1, 1.5, 2, 3, 4.5, 7)
FIXED_WAITS = (1, 2, 3, 5, 7)
PROMPT = 0.95
"""The prior chance that conversions are booked to the period of their visit."""
SETTLED = 30.0
"""Once the log-odds of that are this high, the question is closed."""
STEADY = 4.0
"""Visits within so many standard deviations of their last share have not moved."""
SLACK = 0.05**2
"""The relative variance that is allowed for what the filters have not yet caught up with."""
MISMATCH = 0.05
"""No listed distribution is quite right. This is the relative variance of the part that is late."""
TAILS = 4.0
"""The degrees of freedom of a residual."""


@functools.cache
def distributions() -> Floats:
    """By candidate and wait. The first has no wait; the last half have half of theirs at once."""
    waits, means = np.arange(LONGEST + 1), np.array(MEAN_WAITS)[:, None]
    geometric = (means / (1 + means)) ** waits
    poisson = means**waits / np.cumprod(waits.clip(1), dtype=float)
    prompt, fixed = np.eye(LONGEST + 1)[:1], np.eye(LONGEST + 1)[list(FIXED_WAITS)]
    late = shares(np.concatenate([geometric, poisson[2:], fixed + 1e-3 * prompt]))
    return np.concatenate([prompt, late, (late[3:] + prompt) / 2])


class Lag:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.visits = np.zeros((LONGEST + 1, *shape))
        """The latest first."""
        self.calm, self.is_ruled_out = LONGEST, False
        others = len(distributions()) - 1
        self.log_odds = np.log([1, *[(1 - PROMPT) / others] * others])

    def hear(self, visits: Floats) -> bool:
        """Returns whether a wait could show. It cannot while the arms' shares stay the same."""
        if self.is_ruled_out:
            return False
        last = self.visits[0]
        usual = last * (total(visits) / (total(last) + TINY))
        has_moved = last.any() and ((visits - usual) ** 2 > STEADY**2 * (visits + usual)).any()
        self.calm = 0 if has_moved else self.calm + 1
        self.visits[1:], self.visits[0] = self.visits[:-1], visits
        return self.calm <= LONGEST

    def exposure(
        self, counts: Floats, rates: Floats, doubt: Floats, scale: float
    ) -> tuple[Floats, Floats | float]:
        """The visits that this period's counts came from, and the relative variance of that.

        Args:
            rates: What is believed of the arms, up to a factor for each segment.
            doubt: The relative variance of those.
            scale: The variance of a count, over its mean.
        """
        visits, by_wait = self.visits[0].copy(), self.visits.reshape(LONGEST + 1, -1)
        exposures = (distributions() @ by_wait).reshape(-1, *visits.shape)
        expected = exposures * rates
        expected *= total(counts) / (total(expected) + TINY)
        misfit = counts * np.log((counts + TINY) / (expected + TINY)) + expected - counts
        squares = 2 * misfit / (scale + (doubt + SLACK) * (counts + expected) / 2)
        self.log_odds -= (TAILS + 1) / 2 * np.log1p(squares / TAILS).sum(axis=(1, 2))
        self.log_odds -= self.log_odds.max()
        self.is_ruled_out = self.log_odds[1:].max() < -SETTLED
        chances = shares(np.exp(self.log_odds))
        if chances[0] > 0.5:
            return visits, 0.0
        exposure = np.tensordot(chances, exposures, 1)
        variance = np.tensordot(chances, (exposures - exposure) ** 2, 1)
        late = np.minimum(np.abs(exposure - visits), exposure)
        return exposure, (variance + MISMATCH * late**2) / (exposure**2 + TINY)

    @property
    def mean_wait(self) -> float:
        """In periods, for the likeliest candidate."""
        return float(distributions()[self.log_odds.argmax()] @ np.arange(LONGEST + 1))
