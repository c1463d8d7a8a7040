"""Search for `split-tracker`'s priors on drawn worlds, none of which is a problem of the suite.

    python -m benchmarks.fit_split_tracker --rounds 10

It starts from the present priors, and ends by comparing them with those it found, on fresh worlds.
"""

import argparse
from typing import Any

import numpy as np

from agents.traffic import EvenSplit, SplitTracker
from agents.traffic.tracker.priors import PRIORS
from bandit_envs.traffic.env import DailyTrafficEnv
from benchmarks.search import search

FIRST_SEED = 10**9
DRIFTS = {"none": 0.25, "switch": 0.27, "reshuffle": 0.13, "wander": 0.2, "novelty": 0.15}
LEVELS = (["flat"], ["shocks"], ["weekdays", "shocks"], ["sale", "shocks"], ["asos"])
SHARES = ("memory", "kept")
POWER = 0.5
"""Of the regret. A logarithm would hardly mind the rare runs in which a switch is missed."""


def drawn(number: int) -> DailyTrafficEnv:
    rng = np.random.default_rng(FIRST_SEED + number)

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    drift = str(rng.choice(list(DRIFTS), p=list(DRIFTS.values())))
    turnover = bool(rng.random() < (0.8 if drift == "novelty" else 0.1))
    return DailyTrafficEnv(
        n_arms=int(between(2.5, 13)) + 3 * turnover,
        visits=int(between(500, 2e6) if rng.random() < 0.5 else between(5000, 1e5)),
        rate=between(0.01, 0.15),
        spread=between(0.04, 0.35),
        drift=drift,
        pace=between(0.004, 0.03),
        turnover=turnover,
        level=LEVELS[rng.integers(len(LEVELS))],
        overdispersion=between(0.02, 0.12) * (rng.random() < 0.2),
        skew=between(0.5, 1.6) * (rng.random() < 0.1),
        segments=int(between(2, 8)) if rng.random() < 0.15 else 1,
        taste=between(0.01, 0.2),
        horizon=int(between(50, 150)),
    )


def regret(kind: Any, number: int) -> float:
    env = drawn(number)
    agent = kind(env.action_space, observation_space=env.observation_space)
    observation, lost = env.reset(seed=FIRST_SEED + number)[0], 0.0
    for _ in range(env.horizon):
        observation, *_, info = env.step(agent.act(observation))
        lost += info["regret"]
    return lost


def loss(priors: dict[str, float], number: int) -> float:
    tracker = type("Candidate", (SplitTracker,), {"priors": PRIORS._replace(**priors)})
    return (regret(tracker, number) / regret(EvenSplit, number)) ** POWER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--pairs", type=int, default=150)
    options = parser.parse_args()
    rounds, pairs = options.rounds, options.pairs
    found = search(loss, PRIORS._asdict(), shares=SHARES, rounds=rounds, pairs=pairs, pace=0.08)
    fresh = range(rounds * pairs, (rounds + 3) * pairs)
    changes = np.array([loss(found, number) - loss({}, number) for number in fresh])
    error = changes.std() / np.sqrt(len(changes))
    print(found, f"The loss changes by {changes.mean():+.4f}, ± {error:.4f} (one s.e.).", sep="\n")


if __name__ == "__main__":
    main()
