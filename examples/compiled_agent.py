"""An agent that the harness runs in its compiled loop.

driftbandits run --env SwitchingBernoulli-v0 --agent examples/compiled_agent.py:FadingThompson
"""

import numpy as np
from gymnasium import Space

from agents import ArmAgent
from agents.compiled import Floats, compiled


class FadingThompson(ArmAgent):
    """Thompson sampling whose evidence fades with every step."""

    reward_bounds = (0, 1)

    keep: float
    wins: Floats
    losses: Floats

    def __init__(self, action_space: Space, seed: int | None = None, *, keep: float = 0.995):
        super().__init__(action_space, seed)
        self.keep = keep
        self.wins, self.losses = np.zeros(self.n_arms), np.zeros(self.n_arms)

    @compiled
    def advance(self) -> None:
        for arm in range(self.n_arms):
            self.wins[arm] *= self.keep
            self.losses[arm] *= self.keep

    @compiled
    def choose(self) -> int:
        for arm in range(self.n_arms):
            self.scores[arm] = self.rng.beta(1 + self.wins[arm], 1 + self.losses[arm])
        return self.best_arm()

    @compiled
    def learn(self, arm: int, reward: float, step: int) -> None:
        weight = self.keep ** (self.clock - step)  # A late reward has already faded.
        self.wins[arm] += weight * reward
        self.losses[arm] += weight * (1 - reward)
