"""The base of problems whose step is a whole period, such as a day, with a vector action."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from bandit_envs.arrays import Floats
from bandit_envs.base import BaseEnv, Info

Facts = dict[str, NDArray]
"""An observation: arrays of fixed shapes, by name."""


class PeriodEnv(BaseEnv[Any]):
    """A problem whose action is a `Box` with a number for each product or arm.

    A subclass writes `begin`, `play` and `draw`.

    ## Observation
    A `Dict` of what a practitioner would know: the last period's results, and what is settled about
    the coming one. The truth is in `info`, whose `regret` is a float.

    ## End
    The step numbered `horizon` is `truncated`. No step is `terminated`.
    """

    action_space: spaces.Box
    observation_space: spaces.Dict
    entry = "number"
    """What a message calls one entry of the action."""

    def __init__(
        self,
        action_space: spaces.Box,
        observation_space: spaces.Dict,
        horizon: int,
        render_mode: str | None,
    ) -> None:
        super().__init__(horizon, render_mode)
        self.action_space, self.observation_space = action_space, observation_space
        self.running = False

    def begin(self) -> Facts:
        """Draw a new world from `np_random`, and return the first observation."""
        raise NotImplementedError

    def play(self, action: Floats) -> tuple[Facts, float, Info]:
        """Play the period numbered `steps`, from 0. Returns the observation, reward and `info`."""
        raise NotImplementedError

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Facts, Info]:
        super().reset(seed=seed)
        self.steps, self.running = 0, True
        return self.begin(), {}

    def step(self, action: ArrayLike) -> tuple[Facts, float, bool, bool, Info]:
        if not self.running:
            raise gym.error.ResetNeeded("call reset before the first step and after the last")
        observation, reward, info = self.play(self.applied(action))
        self.steps += 1
        self.running = self.steps < self.horizon
        info["regret"] = float(info["regret"])
        return observation, float(reward), False, not self.running, info

    def applied(self, action: ArrayLike) -> Floats:
        """A copy of the action as floats, clipped to its bounds."""
        array, space = np.asarray(action), self.action_space
        if array.shape != space.shape or array.dtype.kind not in "fiu":
            raise ValueError(
                f"an action must be an array of {self.entry}s with shape {space.shape}, "
                f"not {action!r:.200}"
            )
        if not np.isfinite(array).all():
            raise ValueError(f"each {self.entry} must be finite, not {action!r:.200}")
        return array.astype(float).clip(space.low, space.high)

    def features(self, observation: Facts) -> Floats:
        """The observation as one vector of moderate numbers, for a neural network.

        By default it is all of them, on a logarithmic scale that keeps their signs.
        """
        flat = np.concatenate([observation[name] for name in self.observation_space], axis=None)
        return np.arcsinh(np.nan_to_num(flat.astype(float)))
