"""One agent in one world."""

import logging
import time
from numbers import Integral, Real
from typing import Any

import gymnasium as gym

from agents.base import Agent
from agents.live.delay import CompiledDelayed
from agents.third_party import contract
from bandit_envs.base import BanditEnv
from evaluation.playing import compiled_loop
from evaluation.playing.plain_loop import PlainLoop, Scored
from evaluation.playing.tally import Tally, checkpoints
from evaluation.text import printable

RESERVED = {"env", "agent", "run", "runs", "best", "oracle", "protocol"}
"""Columns of the results that no diagnostic may take, besides those of the run's own row."""


class Run:
    """Plays through the fastest loop that suits the agent and the environment."""

    def __init__(self, env: gym.Env[Any, Any], horizon: int, traced: bool) -> None:
        self.env, self.horizon, self.traced = env, horizon, traced
        self.tally = Tally(horizon, traced)
        self.beliefs: list[dict[str, Any]] = []
        self.agent: Any = None
        self.belief: Any = None
        self.plain: PlainLoop | None = None
        self.started = 0.0

    @property
    def step(self) -> int:
        """The number of the step under way."""
        return self.plain.step if self.plain else min(self.tally.steps + 1, self.horizon)

    def play(self, agent: Any, world_seed: int) -> dict[str, Any]:
        """Returns the run's row. Its time leaves out compiling and looking at beliefs."""
        self.agent, self.belief = agent, self.traced and contract.method(agent, "belief")
        env: Any = self.env
        stops = checkpoints(self.horizon).tolist() if self.traced else [self.horizon]
        if compiled_loop.fits(agent, env):
            resetting = time.perf_counter()
            env.reset(seed=world_seed)
            resetting = time.perf_counter() - resetting
            compiled_loop.prepare(agent, env, self.tally)
            self.started = time.perf_counter() - resetting
            compiled_loop.play(agent, env, self.tally, stops, self.look)
        else:
            scored = Scored(env, self.tally, world_seed, self.horizon)
            self.plain = PlainLoop(agent, scored, self.tally)
            if isinstance(agent, Agent | CompiledDelayed):
                agent.compile()
            self.started = time.perf_counter()
            self.plain.play(stops, self.look)
        seconds = time.perf_counter() - self.started
        row = self.tally.totals(isinstance(env.action_space, gym.spaces.Discrete))
        if isinstance(env.unwrapped, BanditEnv):
            row = env.unwrapped.diagnostics() | row
        return self.diagnostics() | row | {"seconds": seconds}

    def look(self) -> None:
        if self.belief:
            began = time.perf_counter()
            try:
                if parts := contract.plotted(self.belief()):
                    self.beliefs.append({"step": self.tally.steps, **parts})
            except Exception as error:
                self.belief, self.beliefs = None, []
                self.leave_out("belief", error)
            self.started += time.perf_counter() - began

    def diagnostics(self) -> dict[str, Any]:
        if not (figures := contract.method(self.agent, "diagnostics")):
            return {}
        try:
            return {
                printable(name): int(value) if isinstance(value, Integral) else float(value)
                for name, value in figures().items()
                if name not in RESERVED and isinstance(value, Real)
            }
        except Exception as error:
            self.leave_out("diagnostics", error)
            return {}

    def leave_out(self, method: str, error: Exception) -> None:
        """An optional method is no reason to lose the agent's regret."""
        if self.traced:
            agent = type(getattr(self.agent, "inner", self.agent)).__name__
            text = f"Left out {agent}.{method}(), which failed: {type(error).__name__}: {error}"
            logging.getLogger("driftbandits").warning("%s", printable(text))

    def trace(self) -> dict[str, Any]:
        count = self.tally.n_sampled
        actions, best_actions = self.tally.trace[:count].T.tolist()
        if any("run_lengths" in belief for belief in self.beliefs):
            self.beliefs = [{"run_lengths": []} | belief for belief in self.beliefs]
        return {
            "discrete": isinstance(self.env.action_space, gym.spaces.Discrete),
            "steps": self.tally.samples[:count].tolist(),
            "actions": actions,
            "best_actions": best_actions,
            "beliefs": self.beliefs,
        }
