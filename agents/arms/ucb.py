"""Upper confidence bounds, with and without forgetting."""

import math
from typing import Any

import numpy as np
from gymnasium import Space

from agents import checks
from agents.arms.base import ArmAgent
from agents.compiled import Floats, compiled

FORGOTTEN = 1e-100
"""An arm whose discounted pulls have fallen below this counts as never pulled."""


class UCB(ArmAgent, name="ucb"):
    """UCB1: play the highest upper confidence bound; it never forgets.

    After one pull of each arm, the index is mean + sqrt(exploration · ln n / n_arm), with n_arm
    pulls of the arm out of n (Auer, Cesa-Bianchi and Fischer, 2002).

    Args:
        exploration: 2 suits rewards in [0, 1]. For a wider spread, multiply it by the square.
    """

    exploration: float
    pulls: Floats
    totals: Floats

    def __init__(
        self, action_space: Space[Any], seed: int | None = None, *, exploration: float = 2.0
    ) -> None:
        super().__init__(action_space, seed)
        self.exploration = checks.number("exploration", exploration, at_least=0)
        self.pulls = np.zeros(self.n_arms)
        self.totals = np.zeros(self.n_arms)

    @compiled
    def choose(self) -> int:
        pulls, totals, scores = self.pulls, self.totals, self.scores
        width = self.exploration * math.log(max(pulls.sum(), 1.0))
        for arm in range(self.n_arms):
            index = totals[arm] / pulls[arm] + math.sqrt(width / pulls[arm])
            scores[arm] = index if pulls[arm] > FORGOTTEN else np.inf
        return self.best_arm()

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> None:
        self.pulls[arm] += 1
        self.totals[arm] += reward

    def belief(self) -> dict[str, Any]:
        means = self.totals / np.maximum(self.pulls, FORGOTTEN)
        best = np.where(self.pulls > FORGOTTEN, means, -np.inf).argmax()
        return {"best_action": int(best), "means": means.tolist()}


class DiscountedUCB(UCB, name="discounted-ucb"):
    """UCB in which every pull fades with its age.

    A pull made k steps ago weighs discount^k, in the means and in the counts (Kocsis and
    Szepesvári, 2006). The defaults reproduce the figures of Mellor and Shapiro's poster.

    Args:
        discount: The memory is about 1 / (1 - discount) steps.
        exploration: As for `UCB`.
    """

    discount: float

    def __init__(
        self,
        action_space: Space[Any],
        seed: int | None = None,
        *,
        discount: float = 0.999,
        exploration: float = 0.05,
    ) -> None:
        super().__init__(action_space, seed, exploration=exploration)
        self.discount = checks.number("discount", discount, above=0, at_most=1)

    @compiled
    def advance(self) -> None:
        pulls, totals, discount = self.pulls, self.totals, self.discount
        for arm in range(self.n_arms):
            fade = discount if pulls[arm] > FORGOTTEN else 0.0
            pulls[arm] *= fade
            totals[arm] *= fade

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> None:
        weight = self.discount ** (self.clock - step)
        self.pulls[arm] += weight
        self.totals[arm] += weight * reward
