"""What every algorithm for arms has."""

from typing import Annotated

import numpy as np

from agents.algorithm import Algorithm
from agents.compiled import Bools, Constant, Floats, compiled


class ArmAlgorithm(Algorithm):
    """Most fill `scores` and return `best_arm()`, which respects the mask of available arms.

    An array with an entry for each arm has the arms on its first axis.
    """

    action_type = int

    n_arms: Annotated[Constant[int], "use add_arm"]
    available: Annotated[Bools, "use a mask, or retire_arm"]
    scores: Floats
    """A subclass that fills them for each choice declares them again, as scratch space."""

    @compiled
    def best_arm(self) -> int:
        """The available arm with the highest score. Ties are broken at random."""
        scores, available = self.scores, self.available
        best, top, ties = -1, -np.inf, 0
        for arm in range(self.n_arms):
            if not available[arm]:
                continue
            if best < 0 or scores[arm] > top:
                best, top, ties = arm, scores[arm], 1
            elif scores[arm] == top:
                ties += 1
                if self.rng.uniform() * ties < 1:
                    best = arm
        return best

    def offer(self, arms: Bools) -> None:
        """Make just these arms available. There must be at least one."""
        self.fields["available"].get(self)[:] = arms
