"""A level that all prices share, where it moves too quickly for the filter to follow.

A few simple predictors of the level compete. If one with a season wins, its pattern is subtracted
from the rewards. If a quick one wins, the level is treated as autocorrelated noise: both the
rewards and their regressors are whitened, which is generalised least squares.
"""

import numpy as np

from agents.compiled import Constant, Floats, Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.basis import CURVE
from agents.trackers.peak.priors import Priors

PREDICTORS = np.array(
    [
        (0.04, 0.0, 1),
        (0.04, 0.0, 7),
        (0.04, 0.0, 24),
        (0.15, 0.0, 1),
        (0.4, 0.0, 1),
        (0.8, 0.0, 1),
        (0.3, 0.05, 1),
        (0.55, 0.2, 1),
        (0.8, 0.6, 1),
        (0.95, 1.3, 1),
    ]
)
"""The gains α and β of an alpha-beta filter, and the length of a season in steps."""
COUNT = len(PREDICTORS)
FIRST_QUICK = 3
"""The predictors before this one leave the level itself to the filter."""
LONGEST_SEASON = 24
STEP_GAIN = 6.0
"""About what a quick predictor gains on a slow one at each step in the level. The filter follows
such steps well, so they are no reason to take the level from it."""


class Baseline(Struct):
    """Its levels are rewards as they would have been at the peak, in the rewards' own units."""

    priors: Constant[Priors]
    chosen: int
    count: int
    chosen_at: int
    """How many levels it has met, in all and when the choice last changed."""
    levels: Floats
    trends: Floats
    seasons: Floats
    errors: Floats
    mean_squares: Floats
    """By predictor: its latest error, and the recent mean of the squares."""
    leads: Floats
    """By predictor: a CUSUM statistic of how much better it does than the chosen one."""

    def __init__(self, priors: Priors) -> None:
        self.priors, self.seasons = priors, np.zeros((FIRST_QUICK, LONGEST_SEASON))
        self.levels, self.trends, self.errors, self.mean_squares, self.leads = np.zeros((5, COUNT))

    @compiled
    def is_quick(self) -> bool:
        return self.chosen >= FIRST_QUICK

    @compiled
    def season(self, k: int, step: int) -> float:
        return self.seasons[k, step % int(PREDICTORS[k, 2])] if 0 < k < FIRST_QUICK else 0.0

    @compiled
    def restart(self, level: float) -> None:
        """Keep the choice, but forget all that depends on the units."""
        never_inline()
        self.count = self.chosen_at = 0
        for k in range(len(self.leads)):
            self.levels[k] = level
            self.trends[k] = self.errors[k] = self.mean_squares[k] = self.leads[k] = 0.0
        for k in range(FIRST_QUICK):
            for phase in range(self.seasons.shape[1]):
                self.seasons[k, phase] = 0.0
        self.chosen = self.chosen if self.is_quick() else 0

    @compiled
    def compare(self, level: float, step: int, noise: float, step_rate: float) -> bool:
        """Let each predictor meet a level, and tell whether another is now chosen."""
        errors, leads, priors = self.errors, self.leads, self.priors
        self.count += 1
        for k in range(len(self.leads)):
            errors[k] = self.follow(k, level, step, noise)
        own, best = errors[self.chosen] ** 2, 0
        for k in range(len(self.leads)):
            square = errors[k] ** 2
            handicap = (priors.baseline_margin + STEP_GAIN * step_rate) * (
                (k > 0) - (self.chosen > 0) / 2
            )
            gain = (own - square) / (own + square + 4 * noise) - handicap
            leads[k] = max(leads[k] + gain, 0.0) if k != self.chosen else 0.0
            self.mean_squares[k] += (square - self.mean_squares[k]) / min(self.count, 12)
            best = k if leads[k] > leads[best] else best
        if leads[best] < priors.baseline_evidence:
            return False
        self.chosen, self.chosen_at = best, self.count
        for k in range(len(self.leads)):
            leads[k] = 0.0
        return True

    @compiled
    def follow(self, k: int, level: float, step: int, noise: float) -> float:
        """Update one predictor, and return its error. It meets a step in the level at once."""
        never_inline()
        error = level - self.levels[k] - self.trends[k] - self.season(k, step)
        limit = 16 * max(noise, min(self.mean_squares[k], 1e4 * noise))
        if 0 < k < FIRST_QUICK:
            period = int(PREDICTORS[k, 2])
            gain = max(period / (self.count + period), self.priors.season_gain)
            cut = min(max(error, -(limit**0.5)), limit**0.5)
            self.seasons[k, step % period] += gain * cut
            self.levels[k] += PREDICTORS[k, 0] * cut
            if step % period == 0:
                self.centre(k, period)
        elif error * error > (limit if PREDICTORS[k, 1] else 16 * noise):
            self.levels[k] = level
        else:
            self.levels[k] += self.trends[k] + PREDICTORS[k, 0] * error
            self.trends[k] += PREDICTORS[k, 1] * error
        return error

    @compiled
    def centre(self, k: int, period: int) -> None:
        """Pass the mean of a season on to the level."""
        mean = 0.0
        for phase in range(period):
            mean += self.seasons[k, phase] / period
        for phase in range(period):
            self.seasons[k, phase] -= mean
        self.levels[k] += mean


class Whitener(Struct):
    """An alpha-beta filter that runs alike on each regressor and, in the last place, the reward."""

    count: int
    levels: Floats
    trends: Floats

    def __init__(self) -> None:
        self.levels, self.trends = np.zeros((2, CURVE + 1))

    @compiled
    def innovations(self, regressors: Floats, value: float) -> float:
        """Subtract their predictions from the regressors, and return that of the value."""
        never_inline()
        for i in range(len(self.levels) - 1):
            regressors[i] -= self.levels[i] + self.trends[i]
        return value - self.levels[CURVE] - self.trends[CURVE]

    @compiled
    def restart(self) -> None:
        never_inline()
        self.count = 0
        for i in range(len(self.levels)):
            self.levels[i] = self.trends[i] = 0.0

    @compiled
    def advance(self, regressors: Floats, value: float, k: int) -> float:
        """Learn from innovations with predictor k's gains, and return the weight they deserve.

        At first the gains are those of least squares, whose innovations are noisier.
        """
        never_inline()
        alpha, beta, n = PREDICTORS[k, 0], PREDICTORS[k, 1], self.count + 1
        self.count = n
        first = 2 * (2 * n - 1) / (n * (n + 1)) if beta else 1 / n
        weight = min((1 - first) / (1 - alpha), 1.0)
        if first > alpha:
            alpha, beta = first, 6 / (n * (n + 1)) if beta and n > 1 else 0.0
        for i in range(len(self.levels)):
            innovation = regressors[i] if i < CURVE else value
            self.levels[i] += self.trends[i] + alpha * innovation
            self.trends[i] = self.trends[i] + beta * innovation if beta else 0.0
        return weight

    @compiled
    def skip(self) -> None:
        never_inline()
        for i in range(len(self.levels)):
            self.levels[i] += self.trends[i]
