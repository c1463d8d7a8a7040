"""Thompson sampling for arms that never change."""

from typing import Any

import numpy as np
from gymnasium import Space

from agents.arms.base import ArmAgent
from agents.compiled import Floats, compiled


class Thompson(ArmAgent, name="thompson"):
    """Thompson sampling with a Beta(1, 1) prior; it never forgets.

    Each arm's mean is drawn from Beta(1 + successes, 1 + failures), and the highest draw is played
    (Thompson, 1933). A reward r in [0, 1] counts as r of a success and 1 - r of a failure.
    """

    reward_bounds = (0, 1)

    successes: Floats
    failures: Floats

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        self.successes = np.zeros(self.n_arms)
        self.failures = np.zeros(self.n_arms)

    @compiled
    def choose(self) -> int:
        for arm in range(self.n_arms):
            self.scores[arm] = self.rng.beta(1 + self.successes[arm], 1 + self.failures[arm])
        return self.best_arm()

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> None:
        self.successes[arm] += reward
        self.failures[arm] += 1 - reward

    def belief(self) -> dict[str, Any]:
        means = (1 + self.successes) / (2 + self.successes + self.failures)
        return {"best_action": int(means.argmax()), "means": means.tolist()}
