"""Fit the priors of `arm-tracker` on randomly drawn problems, and print them as a record.

python -m benchmarks.fit_arm_tracker
"""

import functools
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import agents
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.tracker import ArmTracker
from bandit_envs.arms.base import ArmEnv
from bandit_envs.arms.drawn import ArmDraw
from bandit_envs.arms.drifting import DriftingArmsEnv
from bandit_envs.arms.piecewise import PiecewiseBernoulliEnv
from benchmarks.search import FIRST_SEED, relative_loss, search
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

MIX = {
    "plain": 0.2,
    "timetable": 0.22,
    "skewed": 0.05,
    "realistic": 0.09,
    "amounts": 0.08,
    "experiment": 0.12,
    "swinging": 0.14,
    "slow": 0.06,
    "crowd": 0.04,
}
"""The share of each kind of problem."""

PROBLEMS = 700
"""The search meets each of them many times, always in new worlds."""

GUESSES = Path(__file__).with_name("arm_guesses.json")

CHANCES = (
    "mixing",
    "renewal",
    "outliers",
    "shared",
    "shared_mixing",
    "level_renewal",
    "alertness",
)
SENSITIVE = (
    "linear_bonus",
    "root_bonus",
    "check_lifetime",
    "uniform_log_odds",
    "uniform_log_odds_binary",
    "shared_noise",
    "relative_pace",
    "level_pace",
    "level_wins",
    "crowd_boldness",
)
"""The others matter little unless they change severalfold."""


class Candidate(ArmTracker):
    """The tracker with the priors on trial."""


class Problem(NamedTuple):
    env: ArmEnv
    delay: dict[str, int]


def timetable(draw: ArmDraw, n_arms: int) -> ArmEnv:
    """A few changes, each of some of the arms, by steps that are small or large."""
    rng, size, share = draw.rng, draw.scale(0.1, 0.6), draw.rng.uniform(0.3, 1)
    starts = np.unique([0, *rng.integers(1, draw.horizon, rng.integers(2, 8))])
    moves = rng.normal(0, size, (len(starts), n_arms)) * (rng.random((len(starts), n_arms)) < share)
    means = np.abs((rng.random(n_arms) + moves.cumsum(axis=0) + 1) % 2 - 1)
    return PiecewiseBernoulliEnv(means=means, starts=starts, horizon=draw.horizon)


def skewed(draw: ArmDraw, n_arms: int) -> ArmEnv:
    """Lognormal rates, so that no mean is the highest possible. Some are drawn again."""
    rng, share = draw.rng, draw.rng.uniform(0.2, 1)
    starts = np.unique([0, *rng.integers(1, draw.horizon, rng.integers(0, 5))])
    means = rng.lognormal(math.log(draw.scale(0.03, 0.3)), draw.scale(0.15, 0.7), (5, n_arms))
    for row in range(1, len(starts)):
        means[row] = np.where(rng.random(n_arms) < share, means[row], means[row - 1])
    means = means[: len(starts)].clip(max=1)
    return PiecewiseBernoulliEnv(means=means, starts=starts, horizon=draw.horizon)


def amounts(draw: ArmDraw, n_arms: int) -> dict[str, Any]:
    """Rewards that are sums of money."""
    low = draw.rng.uniform(0.1, 0.7)
    noise = draw.amounts(n_arms, low, 1)
    return {"drift": draw.plain()["drift"], "mean_range": (low, 1), "noise": noise}


def experiment(draw: ArmDraw) -> dict[str, Any]:
    """Close conversion rates that seldom change, mostly under a shared level."""
    top, switches = draw.scale(0.04, 0.25), draw.pick([0, 0, 0.3]) / draw.horizon
    drift = [{"kind": "per-arm-switching", "switch_rate": switches}]
    return {
        "drift": drift + (draw.levels() or draw.levels()),
        "mean_range": (top * draw.rng.uniform(0.2, 0.6), top),
    }


def swinging(draw: ArmDraw) -> dict[str, Any]:
    """Arms that are far apart and change now and then, under a shared level."""
    top, steps = draw.scale(0.15, 0.6), draw.horizon / draw.scale(1, 8)
    drifts = [
        {"kind": "switching", "switch_rate": 1 / steps},
        {"kind": "per-arm-switching", "switch_rate": 0.5 / steps},
        {"kind": "random-walk", "sd": 0.2 / math.sqrt(steps)},
    ]
    levels = draw.levels() or draw.levels() or draw.levels()
    return {"drift": [draw.pick(drifts), *levels], "mean_range": (top / draw.scale(3, 10), top)}


def slow(draw: ArmDraw) -> dict[str, Any]:
    """A long calm, with a few switches or an arm that comes back."""
    comeback = {"kind": "comeback", "calm": draw.moment(), "lead": draw.rng.uniform(0.1, 0.4)}
    switching = {"kind": "switching", "switch_rate": draw.scale(5e-5, 3e-4)}
    return {"drift": draw.pick([comeback, switching]), "mean_range": (0, 1)}


@functools.cache
def drawn(number: int) -> Problem:
    rng = np.random.default_rng(FIRST_SEED + number)
    kind = rng.choice(list(MIX), p=list(MIX.values()))
    n_arms = int(rng.choice([2, 3, 3, 3, 4, 5, 5, 5, 5, 6, 8, 10]))
    horizon = int(rng.choice([300, 1000, 3000, 5000, 5000, 10_000, 10_000, 10_000, 20_000]))
    if kind in ("experiment", "swinging", "slow"):
        horizon = int(rng.integers(8000, 80_000 if kind == "slow" else 35_000))
    elif kind == "crowd":
        n_arms, horizon = int(rng.integers(20, 150)), int(rng.integers(5000, 15_000))
    draw = ArmDraw(rng, horizon)
    if kind in ("timetable", "skewed"):
        return Problem((timetable if kind == "timetable" else skewed)(draw, n_arms), {})
    own = {"experiment": experiment, "swinging": swinging, "slow": slow}
    settings = own[kind](draw) if kind in own else draw.plain()
    if kind == "realistic":
        settings = draw.realistic(n_arms)
    elif kind == "amounts":
        settings = amounts(draw, n_arms)
    elif kind == "crowd" and rng.random() < 0.5:
        settings["drift"] = "none"
    late, delay = max(round(horizon / draw.scale(20, 200)), 1), {}
    if rng.random() < {"experiment": 0.6, "slow": 0}.get(kind, 0.15):
        batches = {"steps": 0, "batch": late}
        delay = draw.pick([{"steps": late}, batches, batches, batches | {"zeros": 3 * late}])
    return Problem(DriftingArmsEnv(n_arms, horizon=horizon, **settings), delay)


def regret(priors: Mapping[str, float], problem: int, seed: int) -> float:
    Candidate.fitted = Priors(**priors)
    return mean_regret(drawn(problem), seed)


def mean_regret(problem: Problem, seed: int) -> float:
    """The candidate's regret in one run, or the mean of several short ones."""
    regrets, (env, delay) = [], problem
    for run in range(min(max(6000 // env.horizon, 1), 8)):
        agent = Candidate(env.action_space, seed=8 * seed + run)
        player = agents.delayed(agent, **delay) if delay else agent
        row = Run(env, env.horizon, False).play(player, 8 * seed + run, CompiledLoop)
        regrets.append(row["regret"])
    return float(np.mean(regrets))


def main() -> None:
    start = json.loads(GUESSES.read_text("utf-8"))
    loss, loose = relative_loss(regret, start, PROBLEMS), start.keys() - set(SENSITIVE)
    found = search(
        loss, start, shares=CHANCES, loose=loose, rounds=6, pairs=PROBLEMS, pace=0.01, seed=10
    )
    print(Priors(**found))


if __name__ == "__main__":
    main()
