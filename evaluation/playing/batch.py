"""A batch: some runs of one agent on one problem. It is the unit of work and of saving."""

import time
import traceback
from dataclasses import dataclass
from typing import Any, TypedDict

import gymnasium as gym
import numpy as np

from agents.delay import delayed
from evaluation.entrants import Entrant
from evaluation.playing import compiled_loop, plain_loop
from evaluation.playing.tally import Tally, checkpoints
from evaluation.problems import Problem

PLOTTED = ("best_action", "uncertainty", "change_probability", "run_lengths")
"""The parts of a belief that the report draws."""


class Failure(TypedDict):
    run: int
    step: int
    error: str
    traceback: str


class Played(TypedDict):
    """A batch's results, as plain data."""

    env: str
    agent: str
    first_run: int
    runs: list[dict[str, Any]]
    curve_means: list[list[float]]
    """By checkpoint: total regret and reward, averaged over the runs."""
    curve_squares: list[list[float]]
    """The sums of their squared deviations."""
    trace: dict[str, Any] | None
    """Actions and beliefs along run 0."""
    failure: Failure | None


@dataclass(frozen=True)
class Batch:
    problem: Problem
    entrant: Entrant
    seed: int
    runs: range
    delay: int = 0


def seeds(seed: int, run: int) -> tuple[int, int]:
    """The world's seed and the agent's. They depend on nothing else, so results are paired."""
    world, agent = np.random.SeedSequence(seed, spawn_key=(run,)).generate_state(2).tolist()
    return world, agent


def play(batch: Batch) -> Played:
    """Play the runs. The first error ends the batch, and is returned rather than raised."""
    problem = batch.problem
    rows, curves, trace, failure = [], [], None, None
    with problem.make() as env:
        build = batch.entrant.builder(env.action_space, problem.horizon)
        for number in batch.runs:
            world_seed, agent_seed = seeds(batch.seed, number)
            run = Run(env, problem.horizon, traced=number == 0)
            try:
                agent = build(agent_seed)
                row = run.play(delayed(agent, batch.delay) if batch.delay else agent, world_seed)
            except (Exception, SystemExit) as error:
                summary = f"{type(error).__name__}: {error}"
                step = run.failed_step(error)
                failure = Failure(
                    run=number, step=step, error=summary, traceback=traceback.format_exc()
                )
                break
            rows.append({"run": number, **row, "world_seed": world_seed, "agent_seed": agent_seed})
            curves.append(run.tally.finished_curves())
            trace = run.trace() if number == 0 else trace
    means: Any = np.mean(curves, axis=0) if curves else np.empty(0)
    return Played(
        env=problem.label,
        agent=batch.entrant.label,
        first_run=batch.runs.start,
        runs=rows,
        curve_means=means.tolist(),
        curve_squares=np.square(curves - means).sum(axis=0).tolist() if curves else [],
        trace=trace,
        failure=failure,
    )


class Run:
    """One agent in one world, through the fastest loop that suits them."""

    def __init__(self, env: gym.Env[Any, Any], horizon: int, traced: bool) -> None:
        self.env, self.horizon, self.traced = env, horizon, traced
        self.tally = Tally(horizon, traced)
        self.beliefs: list[dict[str, Any]] = []
        self.agent: Any = None
        self.started = 0.0

    def play(self, agent: Any, world_seed: int) -> dict[str, Any]:
        """Returns the run's row. Its time leaves out compiling and looking at beliefs."""
        self.agent = agent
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
            scored = plain_loop.Scored(env, self.tally, world_seed, self.horizon)
            self.started = time.perf_counter()
            plain_loop.play(agent, scored, self.tally, stops, self.look)
        seconds = time.perf_counter() - self.started
        row = self.tally.totals(isinstance(env.action_space, gym.spaces.Discrete))
        for source in (env.unwrapped, agent):
            row = getattr(source, "diagnostics", dict)() | row
        return row | {"seconds": seconds}

    def look(self) -> None:
        if self.traced and hasattr(self.agent, "belief"):
            began = time.perf_counter()
            if belief := self.agent.belief():
                shown = {key: np.asarray(belief[key]).tolist() for key in PLOTTED if key in belief}
                self.beliefs.append({"step": self.tally.steps, **shown})
            self.started += time.perf_counter() - began

    def failed_step(self, error: BaseException) -> int:
        """0 if the agent could not be built. A step is counted before `update` hears of it."""
        frames = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)]
        return 0 if self.agent is None else self.tally.steps + ("update" not in frames)

    def trace(self) -> dict[str, Any]:
        count = self.tally.n_sampled
        actions, best_actions = self.tally.trace[:count].T.tolist()
        return {
            "discrete": isinstance(self.env.action_space, gym.spaces.Discrete),
            "steps": self.tally.samples[:count].tolist(),
            "actions": actions,
            "best_actions": best_actions,
            "beliefs": self.beliefs,
        }
