"""How good each arm is in each segment, and which arms are on offer, day by day."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from bandit_envs.arrays import Bools, Floats

DRIFTS = ("none", "switch", "reshuffle", "wander", "novelty")
LEAVING = 0.5
"""With turnover, the chance that an arm leaves before the end."""


@dataclass(frozen=True)
class Design:
    """The parameters of `DailyTrafficEnv` that concern the arms."""

    n_arms: int
    segments: int
    spread: float
    taste: float
    drifts: list[str]
    pace: float
    turnover: bool
    horizon: int


class Arms:
    """An arm's quality is the logarithm of its rate, less that of the shared level."""

    def __init__(self, design: Design, rng: Generator) -> None:
        self.design, self.rng, self.day = design, rng, 0
        count, horizon = design.n_arms, design.horizon
        self.sizes = np.array([design.spread, *[design.taste] * design.segments])[:, None]
        self.parts = self.drawn()
        """By arm: what all segments think of it, and then what each one adds."""
        self.novelty = rng.exponential(2 * design.spread, count) * ("novelty" in design.drifts)
        self.arrives, self.leaves = np.zeros(count), np.full(count, np.inf)
        if design.turnover:
            founders = max(count // 3, 2)
            self.arrives[founders:] = np.sort(
                rng.integers(int(0.85 * horizon) + 1, size=count - founders)
            )
            stays = rng.uniform(0.15, 0.5, count) * horizon
            self.leaves = np.where(rng.random(count) < LEAVING, self.arrives + stays, np.inf)
            self.leaves[0] = np.inf

    def drawn(self) -> Floats:
        return self.sizes * self.rng.standard_normal((len(self.sizes), self.design.n_arms))

    def advance(self) -> None:
        drifts, pace, rng = self.design.drifts, self.design.pace, self.rng
        self.day += 1
        if "wander" in drifts:
            self.parts = np.sqrt(1 - pace) * self.parts + np.sqrt(pace) * self.drawn()
        if "switch" in drifts:
            self.parts = np.where(rng.random(self.design.n_arms) < pace, self.drawn(), self.parts)
        if "reshuffle" in drifts and rng.random() < pace:
            self.parts = self.drawn()

    def offered(self) -> Bools:
        return (self.arrives <= self.day) & (self.day < self.leaves)

    def qualities(self) -> Floats:
        """By segment and arm."""
        ages = np.maximum(self.day - self.arrives, 0)
        return self.parts[0] + self.parts[1:] + self.novelty * np.exp(-5 * self.design.pace * ages)
