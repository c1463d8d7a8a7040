"""What the ways of playing a run have in common."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import gymnasium as gym

from evaluation.playing.tally import Tally


class Loop:
    """One run of an agent in a world, reported to a tally. Building it compiles what it needs."""

    reuses_env: ClassVar[bool] = True
    """Whether a seeded reset starts the environment from nothing, so that runs can share one."""

    def __init__(self, agent: Any, env: gym.Env, tally: Tally, seed: int, horizon: int) -> None:
        self.agent, self.env, self.tally, self.seed, self.horizon = agent, env, tally, seed, horizon
        self.prepare()

    def prepare(self) -> None:
        """Do whatever is not to be timed."""

    def play(self, stops: Iterable[int], look: Callable[[], None]) -> None:
        """Play up to each number of steps in `stops` in turn, and call `look` there."""
        raise NotImplementedError

    @property
    def step(self) -> int:
        """The number of the step under way."""
        return min(self.tally.steps + 1, self.horizon)
