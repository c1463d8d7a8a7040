"""Fit the constants of `arm-tracker`'s switchback model on randomly drawn problems.

python -m benchmarks.fit_switchback
"""

import functools
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import agents
from agents.trackers.arm.switchback.priors import Priors
from bandit_envs.arms.drawn import ArmDraw
from bandit_envs.arms.drifting import DriftingArmsEnv
from bandit_envs.named import Part
from benchmarks.fit_arm_tracker import Candidate, Problem, mean_regret
from benchmarks.search import FIRST_SEED, search
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

PROBLEMS = 600

GUESSES = Path(__file__).with_name("switchback_guesses.json")


def level(draw: ArmDraw) -> Part:
    """A shared level, from one that is new on every step to one that lasts for hundreds."""
    rng, sd = draw.rng, draw.scale(0.15, 0.7)
    length = round(draw.horizon / draw.scale(10, 60))
    levels: list[Part] = [
        {"kind": "weekends", "day": draw.pick([1, 1, 4, 24]), "factor": draw.scale(0.05, 0.6)},
        {"kind": "time-of-day", "day": draw.scale(12, 600), "amplitude": rng.uniform(0.3, 0.95)},
        {"kind": "daily-swings", "day": 1, "sd": sd, "persistence": 1 - draw.scale(1e-3, 0.04)},
        {"kind": "daily-swings", "day": length, "sd": sd, "persistence": rng.uniform(0, 0.9)},
        {"kind": "campaigns", "factor": draw.scale(1.5, 4), "length": length, "every": 4 * length},
    ]
    return draw.pick(levels)


@functools.cache
def drawn(number: int) -> Problem:
    """Amounts with little noise. Some have no level or are sparse, to punish a false takeover."""
    rng = np.random.default_rng(FIRST_SEED + number)
    draw = ArmDraw(rng, int(rng.choice([400, 800, 2000, 4000, 8000, 16_000])))
    steps = draw.horizon / draw.scale(0.5, 8)
    drifts: list[Part] = [
        *[{"kind": "none"}] * 2,
        {"kind": "switching", "switch_rate": 1 / steps},
        {"kind": "per-arm-switching", "switch_rate": 0.5 / steps},
        {"kind": "random-walk", "sd": 0.2 / math.sqrt(steps)},
    ]
    levels = [level(draw) for _ in range(draw.pick([0, 1, 1, 1, 2]))]
    sd = draw.scale(0.02, 0.25)
    noises: list[Any] = [*[sd] * 6, *[{"kind": "heavy-tailed", "scale": 0.7 * sd}] * 3, "purchases"]
    env = DriftingArmsEnv(
        draw.pick([2, 3, 3, 4, 5, 6, 10, 15]),
        drift=[draw.pick(drifts), *levels],
        mean_range=(1, 1 + min(sd * draw.scale(0.7, 8), 1)),
        noise=draw.pick(noises),
        horizon=draw.horizon,
    )
    late = max(round(draw.horizon / draw.scale(30, 300)), 2)
    return Problem(env, draw.pick([*[{}] * 8, {"batch": late}, {"steps": late}]))


def regret(priors: Mapping[str, float], problem: int, seed: int) -> float:
    Candidate.fitted_switchback = Priors(**priors)
    return mean_regret(drawn(problem), seed)


@functools.cache
def random_regret(problem: int) -> float:
    env = drawn(problem).env
    agent, seeds = agents.make("random", env.action_space, seed=problem), FIRST_SEED + np.arange(4)
    rows = [Run(env, env.horizon, False).play(agent, seed, CompiledLoop) for seed in seeds.tolist()]
    return float(np.mean([row["regret"] for row in rows]))


def loss(priors: dict[str, float], trial: int) -> float:
    """It goes by the share of random play's regret, so that halving a tiny one is worth little."""
    problem = trial % PROBLEMS
    return math.log1p(10 * regret(priors, problem, FIRST_SEED + trial) / random_regret(problem))


def main() -> None:
    start = json.loads(GUESSES.read_text("utf-8"))
    loose = start.keys() - {"bonus", "boldness", "overlap", "pace", "takeover"}
    found = search(
        loss, start, shares=["renewal"], loose=loose, rounds=8, pairs=PROBLEMS, pace=0.02
    )
    print(Priors(**found))


if __name__ == "__main__":
    main()
