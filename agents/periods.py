"""The base of agents whose step is a whole period, such as a day, with a vector action."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import ArrayLike, NDArray

from agents.protocols import UnsuitableError
from agents.registry import Registered
from bandit_core import checks

Facts = Mapping[str, NDArray]
"""An observation: arrays of fixed shapes, by name."""


class PeriodAgent(Registered):
    """An agent in plain NumPy, for a bounded `Box` of actions and a `Dict` of observations.

    The observation holds the last period's results, so `act` both learns and chooses. A subclass
    is registered by giving it a name: `class Mine(PeriodAgent, name="mine")`.
    """

    observes: ClassVar[tuple[str, ...]] = ()
    """The entries of the observation that it needs. They tell which problems it can play."""
    job: ClassVar[str] = "plays whole periods"
    """For the message that declines another kind of problem."""

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
    ) -> None:
        if not (
            isinstance(action_space, spaces.Box)
            and action_space.is_bounded()
            and action_space.low.dtype.kind == "f"
            and isinstance(observation_space, spaces.Dict)
            and observation_space.keys() >= set(self.observes)
        ):
            entries = f" with {', '.join(self.observes)}" if self.observes else ""
            raise UnsuitableError(
                f"{type(self).__name__} {self.job}, so it needs a bounded Box action space of "
                f"floats, and as observation_space a Dict{entries}"
            )
        self.action_space, self.observation_space = action_space, observation_space
        self.rng = np.random.default_rng(
            None if seed is None else checks.integer("seed", seed, 0, 2**128)
        )

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}(shape={self.action_space.shape}{settings})"

    def act(self, observation: Facts) -> NDArray:
        """Learn from the last period's results, and return the coming period's action."""
        raise NotImplementedError

    def update(self, action: ArrayLike, reward: float) -> None:
        """The reward is a total. The next observation has its parts, so most agents ignore it."""
