"""Fit the priors of `arm-tracker` on randomly drawn problems, and print them as a record."""

import math
from dataclasses import asdict

import gymnasium as gym
import numpy as np

import bandit_envs  # noqa: F401
from agents.trackers.arm.priors import FITTED, Priors
from agents.trackers.arm.tracker import ArmTracker
from benchmarks.search import search
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

FIRST_SEED = 1_000_000
"""Worlds are seeded from here on, far from those of any reported figure."""


class Candidate(ArmTracker):
    """The tracker with the priors on trial."""


def loss(priors: dict[str, float], problem: int) -> float:
    rng = np.random.default_rng(problem)
    n_arms, horizon = int(rng.choice([2, 3, 5, 10])), int(rng.choice([3000, 10_000, 20_000]))
    env = gym.make("RandomArms-v0", n_arms=n_arms, horizon=horizon).unwrapped
    Candidate.fitted = Priors(**priors)
    agent = Candidate(env.action_space, seed=problem)
    row = Run(env, horizon, False).play(agent, FIRST_SEED + problem, CompiledLoop)
    return math.log(row["regret"] + 10)


if __name__ == "__main__":
    print(Priors(**search(loss, asdict(FITTED), shares=["mixing", "outliers"])))
