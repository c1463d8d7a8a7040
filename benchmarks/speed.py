"""Steps per second on one core: in the harness, and step by step beside river."""

import functools
import resource
import timeit
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from river import bandit, proba

import agents
import evaluation

REWARDS = (np.random.default_rng(1).random((20_000, 5)) < np.linspace(0.2, 0.8, 5)).tolist()


def rate(work: Callable[[], Any], steps: int) -> float:
    return steps / min(timeit.repeat(work, number=1, repeat=3))


def ours(name: str) -> None:
    agent = agents.make(name, gym.spaces.Discrete(5), seed=0)
    for rewards in REWARDS:
        arm = agent.act()
        agent.update(arm, float(rewards[arm]))


def rivers() -> None:
    policy, arms = bandit.ThompsonSampling(proba.Beta(), seed=0), list(range(5))
    for rewards in REWARDS:
        arm = policy.pull(arms)
        policy.update(arm, rewards[arm])


def main() -> None:
    print("In the harness, millions of steps a second (and peak MB) at 1e4, 1e5, 1e6, 1e7 steps")
    for name in (
        "lif-2",
        "lif-td2-sp2",
        "global-cts",
        "per-arm-cts",
        "np-global-cts",
        "np-per-arm-cts",
    ):
        env = "DriftingPrice-v0" if name.startswith("lif") else "SwitchingBernoulli-v0"
        cells = []
        for horizon in (10**4, 10**5, 10**6, 10**7):
            job = functools.partial(evaluation.benchmark, env, name, horizon=horizon, jobs=1)
            speed = rate(functools.partial(job, runs=10**7 // horizon), 10**7)
            cells.append(
                f"{speed / 1e6:6.1f} ({resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10})"
            )
        print(f"{name:16}", *cells)
    print("Step by step, steps a second")
    print(f"global-cts      {rate(lambda: ours('global-cts'), len(REWARDS)):10,.0f}")
    print(f"river Thompson  {rate(rivers, len(REWARDS)):10,.0f}")


if __name__ == "__main__":
    main()
