"""Prices that are rounded to a few rungs. The choice is then among those, as among arms."""

import math
from statistics import NormalDist

import numpy as np

from agents.compiled import Floats, Scratch, Struct, compiled
from agents.compiled.hints import never_inline
from agents.sampling import Random
from agents.trackers.peak.basis import SIZE, dot, terms
from agents.trackers.peak.filter import COMBINED, Filter
from agents.trackers.peak.optimum import Optimum

RUNGS = 16
COARSE = 0.1
"""Rungs that are closer than this are left to the probes, and no shorter stretch is searched."""
SEARCH_SHARE = 0.15
"""The share of decisions for a stretch beside the best rung that may hide another."""
RIVAL_SHARE = 0.25
"""A rung that is z standard deviations below the best gets this share, over (1 + z²)³."""
PATROL_LOSS = 0.02
PATROL_SHARES = (0.002, 0.02)
"""Each neighbour of the best rung is also visited often enough to lose so many standard deviations
of the noise a step, within these shares. The best rung alone would not show a move of the peak."""
MOVE = 0.7
VISIT_SHARE = 0.004
"""They are visited at once when its reward has moved by so many of those standard deviations, but
in no more than this share of the steps, since the level may never rest."""


class Ladder(Struct):
    """It knows no rule of rounding, only which points were asked for and which were charged."""

    size: int
    rungs: Floats
    starts: Floats
    ends: Floats
    """By rung, in rising order: its point, and the lowest and the highest point that led to it."""
    coarse: bool
    planned: bool
    best: int
    due: int
    """The rung with the highest forecast, and the rung of the latest decision."""
    scores: Floats
    """By rung: how many standard deviations it lies below the best."""
    shares: Floats
    credits: Floats
    """By rung: its share of the decisions, and the sum of those since it was last tried."""
    height: float
    visits: float
    """The best rung's height when that last led to a visit, and how many more are allowed."""
    contrast: Scratch[Floats]
    at_best: Scratch[Floats]

    def __init__(self) -> None:
        self.rungs, self.starts, self.ends = np.zeros((3, RUNGS))
        self.scores, self.shares, self.credits = np.zeros((3, RUNGS))
        self.contrast, self.at_best = np.zeros((2, SIZE))

    @compiled
    def clear(self) -> None:
        self.size, self.coarse, self.planned = 0, False, False

    @compiled
    def add(self, asked: float, charged: float, spacing: float) -> None:
        """Start again if this does not fit with what is known: the ladder has changed, or gone."""
        never_inline()
        rungs, starts, ends, i = self.rungs, self.starts, self.ends, 0
        while i < self.size and rungs[i] < charged:
            i += 1
        known = i < self.size and rungs[i] == charged
        crossed = (i > 0 and asked <= ends[i - 1]) or (
            i + known < self.size and asked >= starts[i + known]
        )
        if crossed or (self.size == RUNGS and not known):
            self.clear()
            i, known = 0, False
        if not known:
            for j in range(self.size, i, -1):
                rungs[j], starts[j], ends[j] = rungs[j - 1], starts[j - 1], ends[j - 1]
            rungs[i], starts[i], ends[i] = charged, asked, asked
            self.best += self.planned and i <= self.best
            self.size += 1
            for j in range(self.size):
                self.shares[j] = 0.0
        starts[i], ends[i] = min(starts[i], asked), max(ends[i], asked)
        self.coarse = spacing > COARSE and (self.coarse or ends[i] - starts[i] > COARSE / 2)

    @compiled
    def plan(self, model: Filter, optimum: Optimum) -> None:
        """Put the peak and its challenger on rungs, and share out the decisions."""
        never_inline()
        self.planned = self.coarse and self.size > 1
        if not self.planned:
            return
        mean, contrast, at_best = model.beliefs.means[COMBINED], self.contrast, self.at_best
        optimum.height = -math.inf
        for i in range(self.size):
            terms(self.rungs[i], contrast)
            if dot(contrast, mean) > optimum.height:
                self.best, optimum.height = i, dot(contrast, mean)
        optimum.peak, optimum.challenger_z = self.rungs[self.best], -math.inf
        terms(optimum.peak, at_best)
        patrol_loss = PATROL_LOSS * math.sqrt(model.noise.at(optimum.peak))
        for i in range(self.size):
            terms(self.rungs[i], contrast)
            for j in range(len(contrast)):
                contrast[j] = at_best[j] - contrast[j]
            gap = dot(contrast, mean) + 1e-100
            z = gap / math.sqrt(model.beliefs.variance(COMBINED, contrast) + 1e-200)
            self.scores[i], self.shares[i] = z, RIVAL_SHARE / (1 + min(z, 1e3) ** 2) ** 3
            if abs(i - self.best) == 1:
                self.shares[i] += min(max(patrol_loss / gap, PATROL_SHARES[0]), PATROL_SHARES[1])
            if i != self.best and -z > optimum.challenger_z:
                optimum.challenger, optimum.challenger_z = self.rungs[i], -z
        self.shares[self.best] = 0.0
        self.follow(optimum.height, MOVE * math.sqrt(model.noise.at(optimum.peak)))

    @compiled
    def follow(self, height: float, least: float) -> None:
        """When the best rung's reward has moved, its neighbours' may have moved far more."""
        if abs(height - self.height) > least and self.visits >= 1:
            self.height, self.visits = height, self.visits - 1
            for i in range(self.size):
                self.credits[i] += abs(i - self.best) == 1

    @compiled
    def recheck(self, x: float) -> None:
        for i in range(self.size):
            self.credits[i] += self.planned and self.rungs[i] == x

    @compiled
    def advance(self) -> None:
        """Credit each rung with its share. One that has earned a decision spends that on it."""
        self.due, self.visits = self.best, min(self.visits + VISIT_SHARE, 2.0)
        for i in range(self.size):
            self.credits[i] = min(self.credits[i] + self.shares[i], 2.0)
            self.due = i if self.credits[i] >= max(self.credits[self.due], 1.0) else self.due
        self.credits[self.due] = max(self.credits[self.due] - 1, 0.0)

    @compiled
    def pick(self, rng: Random) -> float:
        """A point that leads to the rung that is due, or one that may find a new rung."""
        i, draw = self.due, rng.uniform()
        if i == self.best and draw < SEARCH_SHARE:
            left = (self.ends[i - 1] + self.starts[i]) / 2 if i else -1.0
            if self.starts[i] - left > COARSE / 2:
                return left
        elif i == self.best and draw < 2 * SEARCH_SHARE:
            right = (self.ends[i] + self.starts[i + 1]) / 2 if i + 1 < self.size else 1.0
            if right - self.ends[i] > COARSE / 2:
                return right
        # The very middle may be the rung itself, which would look like the end of rounding.
        return self.starts[i] + 0.41 * (self.ends[i] - self.starts[i])

    def uncertainty(self, scale: float) -> float:
        """The root mean square distance from the rung that seems best to the one that is."""
        chances = np.array([NormalDist().cdf(-z / scale) for z in self.scores[: self.size]])
        squares = (self.rungs[: self.size] - self.rungs[self.best]) ** 2
        return math.sqrt(chances @ squares / max(chances.sum() - chances[self.best], 1.0))
