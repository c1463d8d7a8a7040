"""A tracker at its defaults, against the best rival tuned for each problem on other seeds.

    python -m benchmarks.tuned standard-arms arms-v2 price-v1 weak-spots price-v2
    python -m benchmarks.tuned "StaticPrice-v0(noise=40)" my-experiment.toml --runs 50

The rival is chosen from `benchmarks.grids` by successive halving on seeds 1 and 2, and kept in
`tuned.json`. The table is from seed 0. After a change to a rival or a grid, pass `--retune`.
"""

import argparse
import json
import math
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from gymnasium import spaces
from scipy.stats import gmean

import evaluation
from agents.live.lateness import Lateness
from benchmarks import grids
from benchmarks.rivals import ARM_PROBLEMS, show
from evaluation import problems
from evaluation.experiments import config

CHOSEN = Path(__file__).with_name("tuned.json")
ROUNDS = ((1, 3, 60), (1, 12, 16), (2, 50, 4), (2, 200, 1))
"""The seed, the runs of 10,000 steps and the survivors of each round. Shorter runs get more."""
RUNS = 200
WEAK_SPOTS = {
    "quick level swings": "DriftingPrice-v0(drift=['ramps', {'kind': 'level', 'period': 100}])",
    "a cliff beside the peak": "DriftingPrice-v0(curve={'kind': 'logit', 'steepness': 40})",
    "always at a bound": "StaticPrice-v0(peak=230)",
}
QUIET = "DriftingArms-v0(mean_range=(1, 1.25), noise=0.15, drift={}, horizon={})"
SWITCHES = {"kind": "per-arm-switching", "switch_rate": 1e-4}
MARKET = {"kind": "daily-swings", "day": 1, "sd": 0.5, "persistence": 0.995}
LARGE_LEVELS = {
    "weekdays": QUIET.format({"kind": "weekends", "day": 1, "factor": 0.3}, 730),
    "hours": QUIET.format([SWITCHES, {"kind": "time-of-day", "day": 24, "amplitude": 0.9}], 8760),
    "market": QUIET.format([SWITCHES, MARKET], 10_000),
    "plateaus": QUIET.format({"kind": "daily-swings", "day": 150, "sd": 0.6}, 5000),
}
SETS = {
    "standard-arms": {label: env for label, (env, *_) in ARM_PROBLEMS.items()},
    "weak-spots": WEAK_SPOTS,
    "large-levels": LARGE_LEVELS,
}


class Case(NamedTuple):
    env: str
    delay: Lateness = 0
    horizon: int | None = None

    def key(self) -> str:
        problem = problems.resolve(self.env, self.horizon)
        late = f", delay {json.dumps(self.delay, sort_keys=True)}" if self.delay else ""
        return problem.identity()["source"] + late

    def regrets(self, agents: list[str], runs: int, seed: int) -> pd.Series:
        """Each agent's mean, all on the same worlds."""
        results = evaluation.benchmark(
            self.env, agents, runs=runs, horizon=self.horizon, seed=seed, delay=self.delay, jobs=1
        )
        return results.runs.groupby("agent")["regret"].mean()


def cases(name: str) -> dict[str, Case]:
    """The problems of one of `SETS`, a suite, an experiment's file or an environment, by label."""
    if name in SETS:
        return {label: Case(env) for label, env in SETS[name].items()}
    if not name.endswith(".toml") and not name.islower():
        return {name: Case(name)}
    experiment = config.read(name) if name.endswith(".toml") else config.suite(name)
    return {
        label: Case(env, group.get("delay", experiment.delay), experiment.horizon)
        for group in experiment.groups
        for label, env in group["envs"].items()
    }


def tune(case: Case) -> str:
    problem = problems.resolve(case.env, case.horizon)
    names = grids.rivals(problem.action_space, pays_chances=problem.reward_bounds == (0, 1))
    more = math.sqrt(max(10_000 / problem.horizon, 1))
    for seed, runs, survivors in ROUNDS:
        names = list(case.regrets(names, round(runs * more), seed).nsmallest(survivors).index)
    return names[0]


def best_rival(case: Case, retune: bool = False) -> str:
    key = case.key()
    if retune or key not in chosen():
        found = {key: tune(case)}
        CHOSEN.write_text(json.dumps(chosen() | found, indent=1, sort_keys=True) + "\n", "utf-8")
    return chosen()[key]


def chosen() -> dict[str, str]:
    return json.loads(CHOSEN.read_text("utf-8"))


def compare(
    labelled: dict[str, Case], agent: str | None = None, runs: int = RUNS, retune: bool = False
) -> dict[str, float]:
    """Print the table and return its ratios. `agent` is by default the tracker that fits."""
    ratios = {}
    show("Problem", f"`{agent}`" if agent else "Tracker", "Tuned rival", "Ratio", "That rival")
    show(*["---"] * 5)
    for label, case in labelled.items():
        has_arms = isinstance(problems.resolve(case.env).action_space, spaces.Discrete)
        player = agent or ("arm-tracker" if has_arms else "peak-tracker")
        rival = best_rival(case, retune)
        ours, theirs = (case.regrets([name], runs, seed=0).item() for name in (player, rival))
        ratios[label] = ours / theirs
        show(label, figure(ours), figure(theirs), f"{ratios[label]:.2f}", f"`{rival}`")
    worst = max(ratios, key=ratios.__getitem__)
    show("Geometric mean", "", "", f"{gmean(list(ratios.values())):.2f}", "")
    show(f"Worst: {worst}", "", "", f"{ratios[worst]:.2f}", "")
    return ratios


def figure(regret: float) -> str:
    return f"{regret:,.0f}" if regret >= 100 else f"{regret:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("problems", nargs="+", help=f"{', '.join(SETS)}, a suite, a file or an id")
    parser.add_argument("--agent", help="to compare in place of the tracker")
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--retune", action="store_true")
    options = parser.parse_args()
    for name in options.problems:
        print(f"\n{name}\n")
        compare(cases(name), options.agent, options.runs, options.retune)


if __name__ == "__main__":
    main()
