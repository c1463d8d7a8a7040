"""How often `demand-tracker`'s 90% interval holds the truly best price, on the shop suite.

python -m benchmarks.shop_coverage
"""

import argparse

import numpy as np

from agents.shop.tracker.tracker import DemandTracker
from bandit_core import spec
from bandit_envs.shop.env import CatalogueEnv
from benchmarks.rivals import show
from benchmarks.shop import problems

EVERY = 10
"""The periods between looks."""


def covered(problem: str, seed: int) -> list[float]:
    """At each look, the share of products. Like the truth, the interval is held to the range."""
    env = CatalogueEnv(**spec.parse(problem)[1])
    agent = DemandTracker(env.action_space, seed, observation_space=env.observation_space)
    observation, shares = env.reset(seed=seed)[0], []
    for step in range(env.horizon):
        prices = agent.act(observation)
        if step % EVERY == 0 and agent.ready.any():
            low, high = np.clip(agent.outlook.interval(), *env.shop.allowed(None))
            shares.append(((low <= env.shop.best) & (env.shop.best <= high))[agent.ready].mean())
        observation = env.step(prices)[0]
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=6)
    runs, shares = parser.parse_args().runs, []
    show("Problem", "Covered")
    show("---", "---")
    for label, problem in problems().items():
        seeds = range(runs * (4 if "products=1," in problem else 1))
        shares.append(np.mean([np.mean(covered(problem, seed)) for seed in seeds]))
        show(label, f"{shares[-1]:.0%}")
    show("Mean", f"{np.mean(shares):.1%}")


if __name__ == "__main__":
    main()
