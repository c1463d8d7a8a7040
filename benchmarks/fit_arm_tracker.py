"""Fit the priors of `arm-tracker` on randomly drawn problems, and print them as a record.

python -m benchmarks.fit_arm_tracker
"""

import functools
import math
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

import agents
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.tracker import ArmTracker
from bandit_envs.arms.base import ArmEnv
from bandit_envs.arms.drawn import ArmDraw
from bandit_envs.arms.drifting import DriftingArmsEnv
from bandit_envs.arms.piecewise import PiecewiseBernoulliEnv
from benchmarks.search import search
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

FIRST_SEED = 1_000_000
"""Problems and worlds are seeded from here on, far from those of any reported figure."""

MIX = {"plain": 0.24, "timetable": 0.28, "realistic": 0.26, "experiment": 0.16, "slow": 0.06}
"""The share of each kind of problem."""

START = Priors(
    together=0.3,
    apart=0.5,
    wandering=0.08,
    trending=0.1,
    rate_64=0.15,
    rate_256=1.5,
    rate_1k=1.5,
    rate_4k=1.5,
    rate_16k=0.7,
    rate_65k=0.05,
    rate_262k=0.005,
    still=0.5,
    visibility=50.0,
    mixing=0.03,
    renewal=3e-07,
    calm_decay=5e-05,
    outliers=0.0015,
    margin=0.55,
    uniform_log_odds=4.5,
    uniform_log_odds_binary=9.0,
    rare_wins=0.5,
    narrower_log_odds=0.22,
    variance_inflation=3.0,
    switch_inflation=4.0,
    shared=0.1,
    shared_noise=0.9,
    fast_is_shared=55.0,
    shared_mixing=0.0002,
    relative_pace=0.3,
    level_wins=5.0,
    level_pace=2.0,
    level_renewal=1e-05,
    level_memory=0.25,
    leader_penalty=0.3,
    linear_bonus=0.7,
    root_bonus=2.0,
    disagreement=0.4,
    check_lifetime=0.35,
    run_lifetime=0.5,
    drift_lifetime=0.3,
    delay_cost=1.3,
    least_horizon=1000.0,
    horizon_factor=4.5,
    horizon_per_arm=10.0,
    horizon_noise=100.0,
)
"""The first guesses."""

CHANCES = ("mixing", "renewal", "outliers", "shared", "shared_mixing", "level_renewal")


class Candidate(ArmTracker):
    """The tracker with the priors on trial."""


class Problem(NamedTuple):
    env: ArmEnv
    delay: dict[str, int]
    offset: float
    """About an easy problem's regret. Without it, a logarithm would make light of bad runs."""


def timetable(draw: ArmDraw, n_arms: int) -> ArmEnv:
    """A few changes, each of some of the arms, by steps that are small or large."""
    rng, size, share = draw.rng, draw.scale(0.1, 0.6), draw.rng.uniform(0.3, 1)
    starts = np.unique([0, *rng.integers(1, draw.horizon, rng.integers(2, 8))])
    moves = rng.normal(0, size, (len(starts), n_arms)) * (rng.random((len(starts), n_arms)) < share)
    means = np.abs((rng.random(n_arms) + moves.cumsum(axis=0) + 1) % 2 - 1)
    return PiecewiseBernoulliEnv(means=means, starts=starts, horizon=draw.horizon)


def experiment(draw: ArmDraw) -> dict[str, Any]:
    """Close conversion rates that seldom change, mostly under a shared level."""
    top, switches = draw.scale(0.04, 0.25), draw.pick([0, 0, 0.3]) / draw.horizon
    drift = [{"kind": "per-arm-switching", "switch_rate": switches}]
    return {
        "drift": drift + (draw.levels() or draw.levels()),
        "mean_range": (top * draw.rng.uniform(0.2, 0.6), top),
    }


@functools.lru_cache(1)
def drawn(number: int) -> Problem:
    rng = np.random.default_rng(FIRST_SEED + number)
    kind = rng.choice(list(MIX), p=list(MIX.values()))
    n_arms = int(rng.choice([2, 3, 3, 3, 4, 5, 5, 5, 5, 6, 8, 10]))
    horizon = int(rng.choice([300, 1000, 3000, 5000, 5000, 10_000, 10_000, 10_000, 20_000]))
    if kind in ("experiment", "slow"):
        horizon = int(rng.integers(12_000, 40_000))
    elif kind != "timetable" and rng.random() < 0.05:
        n_arms, horizon = int(rng.integers(20, 120)), 10_000
    draw = ArmDraw(rng, horizon)
    if kind == "timetable":
        return Problem(timetable(draw, n_arms), {}, math.sqrt(horizon) / 2)
    settings: dict[str, Any]
    if kind == "slow":
        comeback = {"kind": "comeback", "calm": draw.moment(), "lead": rng.uniform(0.1, 0.4)}
        switching = {"kind": "switching", "switch_rate": draw.scale(5e-5, 3e-4)}
        settings = {"drift": draw.pick([comeback, switching]), "mean_range": (0, 1)}
    elif kind == "experiment":
        settings = experiment(draw)
    else:
        settings = draw.plain() if kind == "plain" else draw.realistic(n_arms)
    late, delay = max(round(horizon / draw.scale(20, 200)), 1), {}
    if rng.random() < {"experiment": 0.6, "realistic": 0.2, "plain": 0.1, "slow": 0}[kind]:
        batches = {"steps": 0, "batch": late}
        delay = draw.pick([{"steps": late}, batches, batches, batches | {"zeros": 3 * late}])
    low, high = settings["mean_range"]
    env = DriftingArmsEnv(n_arms, horizon=horizon, **settings)
    size = math.sqrt(high) if env.reward_bounds == (0, 1) else high - low
    return Problem(env, delay, size * math.sqrt(horizon) / 2)


def loss(priors: dict[str, float], number: int) -> float:
    """The logarithm of the mean regret of a few runs, with the offset."""
    env, delay, offset = drawn(number)
    Candidate.fitted, regrets = Priors(**priors), []
    for run in range(2 if env.horizon > 1000 else 4):
        seed = FIRST_SEED + 4 * number + run
        agent = Candidate(env.action_space, seed=seed)
        player = agents.delayed(agent, **delay) if delay else agent
        regrets.append(Run(env, env.horizon, False).play(player, seed, CompiledLoop)["regret"])
    return math.log(np.mean(regrets) + offset)


if __name__ == "__main__":
    found = search(loss, asdict(START), shares=CHANCES, rounds=20, pairs=200, spread=0.5, pace=0.06)
    print(Priors(**found))
