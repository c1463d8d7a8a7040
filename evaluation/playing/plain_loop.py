"""Any agent in any Gymnasium environment, through `reset` and `step`."""

import inspect
import math
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym
import numpy as np

from bandit_envs.base import BanditEnv
from evaluation.playing.tally import Tally


class Scored(gym.Wrapper[Any, Any, Any, Any]):
    """Reports the first `horizon` steps to a tally, out of the agent's reach."""

    def __init__(self, env: gym.Env[Any, Any], tally: Tally, seed: int, horizon: int) -> None:
        super().__init__(env)
        self.world_seed: int | None = seed
        self.steps_left = horizon
        self.ours = isinstance(env.unwrapped, BanditEnv)
        self._add = tally.bind("add", float, float, float, float)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start the run's own world, whatever seed the caller asks for."""
        seed, self.world_seed = self.world_seed, None
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if not (self.ours or self.action_space.contains(action) or clippable(self, action)):
            raise ValueError(f"the agent chose {action!r}, which is not in {self.action_space}")
        result = _, reward, _, truncated, info = self.env.step(action)
        if not self.steps_left:
            return result
        if self.ours:
            played, best = info["action"], info.get("best_action", math.nan)
            self.steps_left = 0 if truncated else self.steps_left - 1
        else:
            played, best = as_number(action), as_number(info.get("best_action"))
            self.steps_left -= 1
        if not math.isfinite(reward):
            raise ValueError(f"the environment gave a reward of {reward}")
        self._add(played, reward, info.get("regret", math.nan), best)
        return result


def clippable(env: gym.Env[Any, Any], action: Any) -> bool:
    """Whether this is a finite array of a Box's shape. The environment decides what it means."""
    space = env.action_space
    return (
        isinstance(space, gym.spaces.Box)
        and np.shape(action) == space.shape
        and bool(np.isfinite(action).all())
    )


def as_number(action: Any) -> float:
    """The action for the report's plots, or NaN if it is not one number."""
    array = np.asarray(action)
    return float(array.item()) if array.size == 1 and array.dtype.kind in "biuf" else math.nan


def caller(agent: Any, env: gym.Env[Any, Any]) -> Callable[[Any, dict[str, Any]], Any]:
    """Call `act` with what it takes: the observation, the mask of available arms, the truth."""
    act = agent.act
    takes = inspect.signature(act).parameters
    if getattr(agent, "oracle", False):
        peek = env.unwrapped.peek  # type: ignore[attr-defined]
        return lambda observation, info: act(observation, truth=peek())
    if "mask" in takes:
        return lambda observation, info: act(observation, mask=info.get("action_mask"))
    return (
        (lambda observation, info: act(observation)) if takes else lambda observation, info: act()
    )


def play(
    agent: Any, env: Scored, tally: Tally, stops: Iterable[int], look: Callable[[], None]
) -> None:
    """Play the run, calling `look` after each step in `stops`.

    One of our environments is played for one episode; any other is reset until the horizon.
    """
    act, update, step = caller(agent, env), agent.update, env.step
    watch = tally.bind("watch", bool, int, int) if hasattr(agent, "verdicts") else None
    observation, info = env.reset()
    for stop in stops:
        for _ in range(stop - tally.steps):
            action = act(observation, info)
            observation, reward, terminated, truncated, info = step(action)
            update(action, reward)
            if watch:
                watch(info.get("changed", False), agent.verdicts, agent.alarms)
            if terminated or truncated:
                if not env.steps_left:
                    return look()
                observation, info = env.reset()
        look()
