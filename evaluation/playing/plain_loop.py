"""Any agent in any Gymnasium environment, through `reset` and `step`."""

import contextlib
import math
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym

from agents.live.delay import Delayed
from agents.third_party import contract
from agents.third_party.contract import as_number
from bandit_envs.base import BanditEnv
from evaluation.playing.tally import Tally

Act = Callable[[Any, dict[str, Any]], Any]
Reset = tuple[Any, dict[str, Any]]
Step = tuple[Any, Any, bool, bool, dict[str, Any]]


class RunOver(BaseException):
    """Ends an agent's own loop at the horizon. Its `except Exception` cannot swallow this."""


class Scored(gym.Wrapper[Any, Any, Any, Any]):
    """One run: exactly `horizon` steps of one world, reported to a tally.

    One of our environments is played for one episode; any other is reset until the horizon.
    """

    def __init__(self, env: gym.Env[Any, Any], tally: Tally, seed: int, horizon: int) -> None:
        super().__init__(env)
        self.world_seed, self.horizon, self.steps_left = seed, horizon, horizon
        self.ours = isinstance(env.unwrapped, BanditEnv)
        self._add = tally.bind("add", float, float, float, float)
        self._playable = contract.judge(env.action_space)
        self._start: Reset

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        """Start the run's own world, whatever the caller asks for. After the run, do nothing."""
        if self.steps_left == self.horizon:
            self._start = self.env.reset(seed=self.world_seed)
        elif self.steps_left and self.ours:
            raise ValueError("the agent reset the environment in the middle of its run")
        elif self.steps_left:
            return self.env.reset()
        return self._start

    def step(self, action: Any) -> Step:
        if not self.steps_left:
            raise RunOver
        if not self.ours:
            return self._step_elsewhere(action)
        result = _, reward, terminated, truncated, info = self.env.step(action)
        self.steps_left = 0 if truncated or terminated else self.steps_left - 1
        best = info.get("best_action", math.nan)
        self._add(info["action"], reward, info.get("regret", math.nan), best)
        return result

    def _step_elsewhere(self, action: Any) -> Step:
        """Another environment may check nothing, and its `info` may hold anything."""
        if not self._playable(action):
            raise ValueError(f"the agent chose {action!r}, which is not in {self.action_space}")
        played = as_number(action)
        observation, paid, terminated, truncated, info = self.env.step(action)
        if not math.isfinite(reward := as_number(paid)):
            raise ValueError(f"the environment gave a reward of {paid!r}")
        self.steps_left -= 1
        regret = as_number(info["regret"]) if "regret" in info else math.nan
        best = as_number(info["best_action"]) if "best_action" in info else math.nan
        self._add(played, reward, regret, best)
        return observation, reward, terminated, truncated or not self.steps_left, info


class Blind(gym.Wrapper[Any, Any, Any, Any]):
    """Keeps the truth in `info` from an agent that holds the environment."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, public(info)

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, public(info)


def public(info: dict[str, Any]) -> dict[str, Any]:
    return {"action_mask": info["action_mask"].copy()} if "action_mask" in info else {}


class PlainLoop:
    """An agent in a run. If something raises, `step` is the number of the step under way."""

    def __init__(self, agent: Any, env: Scored, tally: Tally) -> None:
        self.agent, self.env, self.tally = agent, env, tally
        self.updating = False

    @property
    def step(self) -> int:
        return min(self.tally.steps + (not self.updating), self.env.horizon)

    def play(self, stops: Iterable[int], look: Callable[[], None]) -> None:
        """Play the run, calling `look` after each step in `stops`."""
        agent, env, tally = self.agent, self.env, self.tally
        if contract.drives(agent):
            return self.hand_over()
        act = contract.caller(agent, getattr(env.unwrapped, "peek", None))
        if isinstance(agent, Delayed) and env.ours:
            act = observing_late(act, agent.delay)
        watch = None
        if all(isinstance(getattr(agent, name, None), int) for name in ("verdicts", "alarms")):
            tally.verdicts, tally.alarms = agent.verdicts, agent.alarms
            watch = tally.bind("watch", bool, int, int)
        update, step = agent.update, env.step
        observation, info = env.reset()
        for stop in stops:
            for _ in range(stop - tally.steps):
                action = act(observation, info)
                observation, reward, terminated, truncated, info = step(action)
                self.updating = True
                update(action, reward)
                self.updating = False
                if watch:
                    watch(bool(info.get("changed")), agent.verdicts, agent.alarms)
                if terminated or truncated:
                    if not env.steps_left:
                        return look()
                    observation, info = env.reset()
            look()

    def hand_over(self) -> None:
        if isinstance(self.agent, Delayed):
            raise ValueError("it steps the environment itself, so its rewards cannot be delayed")
        self.env.reset()
        with contextlib.suppress(RunOver):
            self.agent.drive(Blind(self.env))
        if self.env.steps_left:
            raise ValueError(
                f"drive() returned after {self.tally.steps:,} of {self.env.horizon:,} steps"
            )


def observing_late(act: Act, delay: int) -> Act:
    """Our observation holds the last reward, so it must be as late as that reward."""
    recent: deque[Any] = deque(maxlen=delay + 1)

    def late(observation: Any, info: dict[str, Any]) -> Any:
        recent.append(observation)
        return act(recent[0].copy(), info)

    return late
