"""Fit the peak tracker's priors to randomly drawn problems, and print the module that holds them.

    python -m benchmarks.fit_peak_tracker > fitted.py && mv fitted.py agents/trackers/peak/

The search starts from `peak_guesses.json`, and lowers the relative regret. Then the
uncertainty is scaled until it is honest. The guesses come from earlier searches, so the pace is
small; after a change to the model, try a pace of 0.06 and twice the rounds.
"""

import functools
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import agents
from agents.compiled import Floats
from agents.trackers.peak.tracker import PeakTracker
from bandit_envs.prices.drawn import PriceDraw, RealisticDraw
from bandit_envs.prices.drifting import DriftingPriceEnv
from benchmarks.search import FIRST_SEED, relative_loss, search
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run

GUESSES = Path(__file__).with_name("peak_guesses.json")
PROBLEMS = 900
MIX = {"plain": 0.54, "realistic": 0.29, "extreme": 0.1, "visitors": 0.07}
"""The share of each kind of problem."""
HORIZONS = (300, 1000, 3000, 10_000, 10_000, 10_000, 10_000)
LATE_SHARE = 0.12
COVERAGE = 0.905
"""How often best_action ± 2 uncertainty should hold the best price, with late rewards and cliffs
among the problems. Without them it does so more often."""
UNSCALED = {"uncertainty_scale": 1.0}
"""What only the stated uncertainty depends on. It is fitted after the search."""
SHARES = (
    "sparse_share",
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


class Problem(NamedTuple):
    kind: str
    env: DriftingPriceEnv
    delay: dict[str, int]


def extreme(draw: PriceDraw) -> dict[str, Any]:
    """A drawn problem with a cliff beside its peak, or with its peak beyond a bound."""
    problem = draw.problem()
    while problem["curve"]["kind"] != "logit" and "curvature" not in problem["curve"]:
        problem = draw.problem()
    if problem["curve"]["kind"] == "logit":
        problem["curve"]["steepness"] = draw.scale(8, 60)
        problem["drift"] = [each for each in problem["drift"] if each["kind"] != "reshape"]
    else:
        problem |= {"peak": draw.rng.uniform(200, 240), "drift": "none"}
    return problem


def visitors(draw: RealisticDraw) -> dict[str, Any]:
    """A step is one visitor, so the market moves little in thousands of them."""
    start, shift = draw.moment(), draw.width * draw.rng.uniform(0.05, 0.25)
    ramp = [(start, start + draw.moment() // 2, shift)]
    walk = {"kind": "random-walk", "sd": draw.width * draw.scale(1e-4, 1e-3)}
    return draw.sparse() | {"drift": draw.pick(["none", "none", ramp, walk])}


@functools.cache
def drawn(number: int) -> Problem:
    rng = np.random.default_rng(FIRST_SEED + number)
    kind, horizon = rng.choice(list(MIX), p=list(MIX.values())), HORIZONS[number % len(HORIZONS)]
    if kind == "visitors":
        horizon = int(rng.integers(15_000, 40_000))
        settings = visitors(RealisticDraw(rng, 100, 200, horizon))
    else:
        draw = (RealisticDraw if kind == "realistic" else PriceDraw)(rng, 100, 200, horizon)
        settings = extreme(draw) if kind == "extreme" else draw.problem()
    wait, delay = round((horizon / 30) ** rng.uniform(0.3, 1)), {}
    if rng.random() < LATE_SHARE:
        delay = {"steps": wait} if rng.random() < 0.4 else {"steps": 0, "batch": wait}
    return Problem(kind, DriftingPriceEnv(**settings, horizon=horizon), delay)


def play(priors: Mapping[str, float], problem: int, seed: int, traced: bool = False) -> Run:
    Candidate.prior_values, (_, env, delay) = UNSCALED | dict(priors), drawn(problem)
    agent, run = Candidate(env.action_space, seed), Run(env, env.horizon, traced)
    run.play(agents.delayed(agent, **delay) if delay else agent, seed, CompiledLoop)
    return run


def regret(priors: Mapping[str, float], problem: int, seed: int) -> float:
    return play(priors, problem, seed).tally.regret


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
    scale, plain = 1.0, [number for number in range(600) if drawn(number).kind != "realistic"]
    for _ in range(2):
        scaled = priors | {"uncertainty_scale": scale}
        runs = (play(scaled, number, FIRST_SEED + number, traced=True) for number in plain)
        scale *= np.quantile(np.concatenate(list(map(standard_errors, runs))), COVERAGE).item() / 2
    return round(scale, 2)


def main() -> None:
    start = json.loads(GUESSES.read_text("utf-8"))
    found = search(
        relative_loss(regret, start, PROBLEMS),
        start,
        shares=SHARES,
        rounds=20,
        pairs=PROBLEMS,
        pace=0.015,
        seed=30,
        report=functools.partial(print, file=sys.stderr),
    )
    found["uncertainty_scale"] = honest_scale(found)
    print(
        '"""The values of the priors, as `python -m benchmarks.fit_peak_tracker` printed them."""\n'
    )
    print(
        "FITTED = {", *(f'    "{name}": {value},' for name, value in found.items()), "}", sep="\n"
    )


if __name__ == "__main__":
    main()
