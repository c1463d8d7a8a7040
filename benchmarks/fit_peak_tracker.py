"""Fit the peak tracker's priors to randomly drawn problems, and print them as in `fitted.py`."""

import json
import math
import sys

import gymnasium as gym

from agents.trackers.peak.fitted import FITTED
from agents.trackers.peak.tracker import PeakTracker
from benchmarks.search import search
from evaluation.playing.batch import seeds
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

SEED = 1000
"""No reported figure uses it."""
HORIZON = 10_000
SHARES = [name for name in FITTED if name.endswith(("_renewal", "_kept"))]


class Candidate(PeakTracker):
    """The tracker, with the priors that are on trial."""


def log_regret(priors: dict[str, float], problem: int) -> float:
    world_seed, agent_seed = seeds(SEED, problem)
    env = gym.make("RandomPrice-v0", horizon=HORIZON).unwrapped
    Candidate.prior_values = priors
    agent = Candidate(env.action_space, agent_seed)
    return math.log(Run(env, HORIZON, traced=False).play(agent, world_seed, CompiledLoop)["regret"])


def main() -> None:
    found = search(
        log_regret, FITTED, shares=SHARES, report=lambda line: print(line, file=sys.stderr)
    )
    print("FITTED =", json.dumps(found, indent=4))


if __name__ == "__main__":
    main()
