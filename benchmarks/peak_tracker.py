"""The tables of docs/peak-tracker.md: its defaults against rivals tuned for each problem."""

import math
from typing import Any

import pandas as pd

import evaluation
from evaluation.experiments.config import points, suite

TRACKER = "peak-tracker"
GRIDS: dict[str, dict[str, list[Any]]] = {
    "discounted-ls": {
        "discount": [0.95, 0.98, 0.99, 0.996, 0.999],
        "probe": [0.003, 0.01, 0.025, 0.06],
    },
    "spsa": {"probe": [0.012, 0.024, 0.05, 0.1], "gain": [0.001, 0.003, 0.008]},
    "tv-gp-ucb(length_scale=0.7)": {
        "forgetting": [1e-6, 1e-5, 1e-4, 1e-3],
        "signal": [2, 10, 40],
        "exploration": [2, 4],
    },
    "tv-gp-ucb(length_scale=0.2)": {
        "forgetting": [1e-5, 1e-4, 1e-3],
        "signal": [2, 10],
        "exploration": [2, 4],
    },
    "grid": {"window": [300, 1000, 3000], "exploration": [0.001, 0.005, 0.03]},
}
DEFAULTS = ["discounted-ls", "spsa", "tv-gp-ucb", "lif-td2-sp2"]
ROUNDS = ((1, 3, 8), (2, 20, 1))
"""The seed, the runs and the number of survivors in each round of tuning. Seed 0 is reported."""
RUNS = 200
WEAK_SPOTS = {
    "quick level swings": "DriftingPrice-v0(drift=['ramps', {'kind': 'level', 'period': 100}])",
    "a cliff beside the peak": "DriftingPrice-v0(curve={'kind': 'logit', 'steepness': 40})",
    "always at a bound": "StaticPrice-v0(peak=230)",
}


def regrets(env: str, names: list[str], runs: int, seed: int, delay: int = 0) -> pd.Series:
    results = evaluation.benchmark(env, names, runs=runs, seed=seed, delay=delay, jobs=1)
    return results.runs.groupby("agent")["regret"].mean()


def best_rival(env: str) -> str:
    names = DEFAULTS + [name for base, grid in GRIDS.items() for name, _ in points(base, grid)]
    for seed, runs, survivors in ROUNDS:
        names = list(regrets(env, names, runs, seed).nsmallest(survivors).index)
    return names[0]


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def compare(problems: dict[str, str]) -> None:
    ratios = []
    show("Problem", f"`{TRACKER}`", "Best rival", "Ratio", "That rival")
    show(*["---"] * 5)
    for label, env in problems.items():
        rival = best_rival(env)
        ours, theirs = regrets(env, [TRACKER, rival], RUNS, seed=0)[[TRACKER, rival]]
        ratios.append(ours / theirs)
        show(label, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ratios[-1]:.2f}", f"`{rival}`")
    show("Geometric mean", "", "", f"{math.prod(ratios) ** (1 / len(ratios)):.2f}", "")


def main() -> None:
    problems = suite("price-v1").groups[0]["envs"]
    compare(problems)
    compare(WEAK_SPOTS)
    for delay in (20, 200):
        late = regrets(problems["thesis"], [TRACKER], RUNS, seed=0, delay=delay)[TRACKER]
        print(f"thesis, with rewards {delay} steps late: {late:,.0f}")


if __name__ == "__main__":
    main()
