"""Fit the peak tracker's priors to randomly drawn problems, and print the module that holds them.

    python -m benchmarks.fit_peak_tracker > fitted.py && mv fitted.py agents/trackers/peak/

The search starts from `peak_guesses.json`, and lowers the mean logarithm of the regret. Then the
uncertainty is scaled until it is honest. The guesses come from earlier searches, so the pace is
small; after a change to the model, try a pace of 0.06 and twice the rounds.
"""

import functools
import json
import math
import sys
from collections.abc import Mapping
from pathlib import Path

import gymnasium as gym
import numpy as np

import agents
from agents.compiled import Floats
from agents.trackers.peak.tracker import PeakTracker
from bandit_envs.prices.drawn import PriceDraw
from bandit_envs.prices.drifting import DriftingPriceEnv
from benchmarks.search import search
from evaluation.playing.batch import seeds
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

GUESSES = Path(__file__).with_name("peak_guesses.json")
SEED = 1000
"""No reported figure uses it."""
ROUNDS, PAIRS = 20, 315
HORIZONS = (300, 1000, 3000, 10_000, 10_000, 10_000, 10_000)
LATE_SHARE, EXTREME_SHARE = 0.12, 0.12
COVERAGE = 0.905
"""How often best_action ± 2 uncertainty should hold the best price, with late rewards and cliffs
among the problems. Without them it does so more often."""
HELD = {"sparse_share": 0.18, "sparse_calm": 4.5}
"""These are not searched. Drawn problems change as quickly per step whether a step is one visitor
or a day, so they cannot show that a step with one visitor is a short time."""
SHARES = (
    "jump_renewal",
    "reshape_renewal",
    "new_curve_renewal",
    "trend_kept",
    "level_sharing",
    "season_gain",
    "first_reach",
    "second_reach",
    "bold_share",
    "stretched_share",
    "search_share",
    "neighbour_share",
)


class Candidate(PeakTracker):
    """The tracker, with the priors that are on trial."""


@functools.cache
def environment(horizon: int, realistic: bool) -> gym.Env:
    return gym.make("RandomPrice-v0", horizon=horizon, realistic=realistic).unwrapped


def extreme(rng: np.random.Generator, horizon: int) -> gym.Env:
    """A drawn problem with a cliff beside its peak, or with its peak beyond a bound."""
    draw = PriceDraw(rng, 100, 200, horizon)
    problem = draw.problem()
    while problem["curve"]["kind"] != "logit" and "curvature" not in problem["curve"]:
        problem = draw.problem()
    if problem["curve"]["kind"] == "logit":
        problem["curve"]["steepness"] = draw.scale(8, 60)
        problem["drift"] = [each for each in problem["drift"] if each["kind"] != "reshape"]
    else:
        problem |= {"peak": rng.uniform(200, 240), "drift": "none"}
    return DriftingPriceEnv(**problem, horizon=horizon)


def play(priors: Mapping[str, float], problem: int, traced: bool = False) -> Run:
    """A third of the problems are realistic, and in some the rewards come late or in batches."""
    world_seed, agent_seed = seeds(SEED, problem)
    rng, horizon = np.random.default_rng([SEED, problem]), HORIZONS[problem % len(HORIZONS)]
    usual = rng.random() > EXTREME_SHARE
    env = environment(horizon, problem % 3 == 0) if usual else extreme(rng, horizon)
    Candidate.prior_values = priors
    agent, run = Candidate(env.action_space, agent_seed), Run(env, horizon, traced)
    if rng.random() < LATE_SHARE:
        wait = round((horizon / 30) ** rng.uniform(0.3, 1))
        steps, batch = (wait, 1) if rng.random() < 0.4 else (0, wait)
        run.play(agents.delayed(agent, steps, batch=batch), world_seed, CompiledLoop)
    else:
        run.play(agent, world_seed, CompiledLoop)
    return run


def log_regret(priors: Mapping[str, float], problem: int) -> float:
    return math.log(play(priors, problem).tally.regret + 1e-9)


def standard_errors(run: Run) -> Floats:
    """For each belief of a traced run, how many uncertainties away the best price was."""
    trace = run.trace()
    steps, believed, uncertainties = np.array(
        [(each["step"], each["best_action"], each["uncertainty"]) for each in trace["beliefs"]]
    ).T
    best = np.interp(steps, trace["steps"], trace["best_actions"])
    return np.abs(believed - best) / np.maximum(uncertainties, 1e-9)


def honest_scale(priors: dict[str, float]) -> float:
    """The uncertainty is not quite in proportion to its scale, so that is corrected twice."""
    scale, plain = 1.0, [problem for problem in range(600) if problem % 3]
    for _ in range(2):
        runs = (play(priors | {"uncertainty_scale": scale}, n, traced=True) for n in plain)
        scale *= np.quantile(np.concatenate(list(map(standard_errors, runs))), COVERAGE).item() / 2
    return round(scale, 2)


def main() -> None:
    held = HELD | {"uncertainty_scale": 1.0}
    found = search(
        lambda priors, problem: log_regret(priors | held, problem),
        json.loads(GUESSES.read_text("utf-8")),
        shares=SHARES,
        rounds=ROUNDS,
        pairs=PAIRS,
        spread=0.25,
        pace=0.01,
        report=functools.partial(print, file=sys.stderr),
    )
    found |= HELD
    found["uncertainty_scale"] = honest_scale(found)
    print(
        '"""The values of the priors, as `python -m benchmarks.fit_peak_tracker` printed them."""\n'
    )
    print(
        "FITTED = {", *(f'    "{name}": {value},' for name, value in found.items()), "}", sep="\n"
    )


if __name__ == "__main__":
    main()
