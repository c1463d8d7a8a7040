"""klUCB with a perfect change detector: a floor for the agents that restart."""

from typing import Any

import numpy as np
from gymnasium import Space

from agents import checks
from agents.arms.detectors import Detector
from agents.arms.kl_ucb import kl
from agents.arms.restarts import Restarting
from agents.compiled import Floats, compiled, inlined


class OracleRestart(Restarting, name="oracle-restart"):
    """klUCB that is told when an arm's mean moves, and restarts that arm.

    The means decide only when to restart: it must still learn which arm is best. Where the world
    shows no means, every change restarts every arm.

    Args:
        tolerance: Keep an arm's rewards while pulls · kl(their true mean, the mean now) is below
            this; 0.5 is one standard error. With 0, every change restarts, as in Besson et al.,
            and means that drift on every step leave it playing at random.
        local: Restart only the arm that moved, not all of them.
    """

    oracle = True

    tolerance: float
    means: Floats
    counted_means: Floats
    """For each arm, the average of the true means behind the rewards that it has counted."""

    def __init__(
        self,
        action_space: Space[Any],
        seed: int | None = None,
        *,
        tolerance: float = 0.5,
        local: bool = True,
    ) -> None:
        super().__init__(action_space, seed, local=local, kl=True)
        self.tolerance = checks.number("tolerance", tolerance, at_least=0)
        self.detector = Detector()
        self.means, self.counted_means = np.zeros(self.n_arms), np.zeros(self.n_arms)

    @compiled
    def reveal(self, changed: bool, best_action: float, means: Floats) -> None:
        shown = len(means) == self.n_arms
        for arm in range(self.n_arms):
            moved = changed
            if shown:
                moved = changed and means[arm] != self.means[arm] and self.stale(arm, means[arm])
                self.means[arm] = means[arm]
            if moved:
                self.restart(arm, self.clock + 1)

    @inlined
    def stale(self, arm: int, mean: float) -> bool:
        return not self.pulls[arm] * abs(kl(self.counted_means[arm], mean)) < self.tolerance

    @inlined
    def watch(self, arm: int, reward: float, step: int) -> None:
        self.counted_means[arm] += (self.means[arm] - self.counted_means[arm]) / self.pulls[arm]
