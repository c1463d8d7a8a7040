"""An agent of your own needs only `act` and `update`. Copy this file and change it.

driftbandits check examples/my_agent.py:MyAgent
driftbandits run --agent lif-td2-sp2 --agent global-cts --agent examples/my_agent.py:MyAgent
"""

from typing import Any

import numpy as np
from gymnasium import spaces


class MyAgent:
    """ε-greedy on recent rewards, over the arms or over a grid of prices."""

    def __init__(
        self,
        action_space: spaces.Discrete | spaces.Box,
        seed: int | None = None,
        epsilon: float = 0.05,
        step_size: float = 0.1,
    ) -> None:
        self.prices = None
        if isinstance(action_space, spaces.Box):
            self.prices = np.linspace(action_space.low, action_space.high, 11)
        count = len(self.prices) if self.prices is not None else action_space.n
        self.values, self.pulls = np.full(count, np.inf), np.zeros(count)
        self.epsilon, self.step_size = epsilon, step_size
        self.rng = np.random.default_rng(seed)

    def act(self, observation: object = None) -> Any:
        explore = self.rng.random() < self.epsilon
        choice = int(self.rng.integers(len(self.values)) if explore else self.values.argmax())
        return choice if self.prices is None else self.prices[choice]

    def update(self, action: Any, reward: float) -> None:
        choice = action if self.prices is None else np.abs(self.prices - action).argmin()
        old = self.values[choice] if self.pulls[choice] else 0.0
        self.pulls[choice] += 1
        self.values[choice] = old + max(self.step_size, 1 / self.pulls[choice]) * (reward - old)
