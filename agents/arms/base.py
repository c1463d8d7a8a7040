"""The base of agents that choose among arms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from agents import checks
from agents.base import Agent, UnsuitableError, as_scalar
from agents.compiled import Bools, Floats, compiled

MAX_ARMS = 100_000


class ArmAgent(Agent):
    """An agent for a `Discrete` action space.

    Most fill `scores` and return `best_arm()`, which respects the mask of available arms. An
    array with an entry for each arm has the arms on its first axis.
    """

    action_type = int

    n_arms: int
    available: Bools
    scores: Floats

    def __init__(self, action_space: Space[Any], seed: int | None = None) -> None:
        if not isinstance(action_space, spaces.Discrete) or action_space.start != 0:
            raise UnsuitableError(
                f"{type(self).__name__} chooses among arms, so it needs a Discrete action space "
                f"that starts at 0, not {action_space}"
            )
        super().__init__(action_space, seed)
        self.n_arms = checks.integer("the number of arms", int(action_space.n), at_most=MAX_ARMS)
        self.available = np.ones(self.n_arms, dtype=bool)
        self.scores = np.zeros(self.n_arms)
        self._masked = False

    def act(
        self, observation: Any = None, mask: Any = None, truth: Mapping[str, Any] | None = None
    ) -> int:
        if mask is not None or self._masked:
            self._offer(mask)
        if self.oracle:
            self._read(truth)
        arm: int = self._decide()
        self._record(arm)
        return arm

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

    def _offer(self, mask: Any) -> None:
        if mask is not None:
            mask = np.asarray(mask)
            if mask.shape != self.available.shape:
                raise ValueError(f"mask needs one entry for each of {self.n_arms} arms: {mask}")
            if mask.dtype != bool and not ((mask == 0) | (mask == 1)).all():
                raise ValueError(f"mask must hold True or False (or 1 or 0) for each arm: {mask}")
            if not mask.any():
                raise ValueError("mask leaves no arm available")
        self.available[:] = True if mask is None else mask
        self._masked = mask is not None

    def _checked(self, action: Any) -> int:
        if type(action) is int and 0 <= action < len(vars(self)["scores"]):
            return action
        return checks.integer("arm", as_scalar(action), at_least=0, at_most=self.n_arms - 1)

    def _confirm(self, decision: int, action: Any) -> None:
        if self._pending[decision] != action:
            raise ValueError(
                f"decision {decision} chose arm {self._pending[decision]}, not {action}"
            )
