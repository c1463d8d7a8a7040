"""`demand-tracker` against holding the price, and against the best rival tuned for each problem.

    python -m benchmarks.shop             # with the rivals in shop_rivals.json
    python -m benchmarks.shop --retune

Each rival's parameters are searched one at a time on seed 1, and the best of them meet on seed 2.
The table is from seed 0. Its figures are percent of the best allowed profit.
"""

import argparse
import functools
import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean

import evaluation
from bandit_core import spec
from benchmarks.rivals import show
from evaluation.experiments import config

CHOSEN = Path(__file__).with_name("shop_rivals.json")
FIT: dict[str, list[Any]] = {
    "curve": ["exponential", "power"],
    "doubt": [1.2, 0.6, 2.0],
    "elasticity_drift": [0.03, 0.0, 0.01, 0.06],
    "level_drift": [0.03, 0.012, 0.07],
    "elasticity": [2.5, None],
}
GRIDS: dict[str, dict[str, list[Any]]] = {
    "elasticity-regression": {
        "dither": [0.05, 0.0, 0.035, 0.07],
        **FIT,
        "thompson": [0.0, 0.5, 1.0],
        "step": [1.0, 0.3],
    },
    "controlled-variance": {"variance": [0.08, 0.04, 0.16], **FIT},
    "moving-window": {"window": [60, 150], "cycle": [3, 2], "probe": [0.08, 0.05]},
    "lif-each": {"learning_rate": [0.02, 0.008, 0.05], "amplitude": [0.07, 0.05]},
    "peak-tracker-each": {},
    "constant-markup": {"markup": [None, 0.7]},
}
"""The search starts from the first value of each."""
ALREADY_RIGHT = "Catalogue-v0(mispricing=0, wander=0, jumps=0, sensitivity=0, cost_changes=0)"
"""It shows what probing costs. Holding loses nothing there, so no ratio or ranking can use it."""
SEARCH_RUNS, FINAL_RUNS, RUNS = 3, 6, 20


@functools.cache
def lost(env: str, agent: str, runs: int, seed: int) -> float:
    runs *= 3 if "products=1," in env else 1
    results = evaluation.benchmark(env, agent, runs=runs, seed=seed, jobs=1, progress=False)
    return float(results.runs["percent_lost"].mean())


def tune(env: str) -> str:
    """A rival that starts far behind the best is not searched further."""
    found: dict[str, float] = {}
    for name, grid in GRIDS.items():
        best = {parameter: values[0] for parameter, values in grid.items()}
        start = lost(env, spec.spell(name, best), SEARCH_RUNS, 1)
        for parameter, values in (
            grid.items() if start < 1.6 * min([start, *found.values()]) else ()
        ):
            tried = [best | {parameter: value} for value in values]
            names = [spec.spell(name, settings) for settings in tried]
            found |= {text: lost(env, text, SEARCH_RUNS, 1) for text in names}
            best = tried[int(np.argmin([found[text] for text in names]))]
        found[spec.spell(name, best)] = lost(env, spec.spell(name, best), SEARCH_RUNS, 1)
    ranked = sorted(found, key=found.__getitem__)
    leaders = {text.partition("(")[0]: text for text in reversed(ranked[:25])}
    finalists = dict.fromkeys([*ranked[:2], *leaders.values()])
    return min(finalists, key=lambda text: lost(env, text, FINAL_RUNS, 2))


def problems() -> dict[str, str]:
    return {**config.suite("shop").groups[0]["envs"], "already-right": ALREADY_RIGHT}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--retune", action="store_true")
    parser.add_argument("--runs", type=int, default=RUNS)
    options, suite = parser.parse_args(), problems()
    right = suite.pop("already-right")
    if options.retune:
        chosen = {label: tune(env) for label, env in suite.items()}
        CHOSEN.write_text(json.dumps(chosen, indent=1) + "\n", "utf-8")
    chosen, table = json.loads(CHOSEN.read_text("utf-8")), []
    show("Problem", "`demand-tracker`", "Tuned rival", "Holding", "Of the rival", "Of holding")
    show(*["---"] * 6)
    for label, env in suite.items():
        players = "demand-tracker", chosen[label], "hold-price"
        ours, rival, held = (lost(env, agent, options.runs, 0) for agent in players)
        table.append([ours, rival, held, ours / rival, ours / held])
        show(label, *(f"{figure:.2f}" for figure in table[-1]))
    show("Geometric mean", *(f"{figure:.2f}" for figure in gmean(table)))
    show("already-right", f"{lost(right, 'demand-tracker', options.runs, 0):.2f}", "", "0", "", "")


if __name__ == "__main__":
    main()
