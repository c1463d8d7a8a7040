"""`split-tracker` against GrowthBook's method, and against the best rival tuned for each problem.

    python -m benchmarks.traffic
    python -m benchmarks.traffic "DailyTraffic-v0(n_arms=3)" --runs 50

The rival is chosen by successive halving on seeds 1 and 2, and kept in `traffic.json`. The table is
from seed 0. After a change to a rival or to `rivals`, pass `--retune`.
"""

import argparse
import itertools
import json
from pathlib import Path

import gymnasium as gym
from scipy.stats import gmean

import evaluation
from bandit_core import spec
from benchmarks.rivals import show
from benchmarks.tuned import Case, cases

CHOSEN = Path(__file__).with_name("traffic.json")
ROUNDS = ((1, 6, 16), (2, 24, 5), (2, 100, 1))
"""The seed, the runs and the survivors of each round."""
RUNS = 200


def rivals(case: Case) -> list[str]:
    name, parameters = spec.parse(case.env)
    seen = gym.make(name, **parameters).unwrapped.observation_space
    assert isinstance(seen, gym.spaces.Dict)
    more: list[dict[str, float]] = [{}]
    if len(seen["visits"].shape or ()) > 1:
        more = [{}, {"pooled": True}]
    elif "revenue" in seen.keys():  # noqa: SIM118  (`in` would ask whether it is an observation.)
        more = [{"order_variance": 1}, {"order_variance": 3}]
    grid = itertools.product(
        ("batch-thompson", "growthbook-top-one"),
        (0.6, 0.8, 0.9, 0.96, 1),
        (0.0003, 0.003, 0.02),
        more,
    )
    names = [spec.spell(a, {"discount": d, "floor": f, **rest}) for a, d, f, rest in grid]
    tests = [f"test-then-commit(days={days})" for days in (2, 5, 14)]
    return [*names, *tests, "batch-thompson", "growthbook-top-one", "growthbook"]


def best_rival(case: Case, retune: bool) -> str:
    chosen = json.loads(CHOSEN.read_text("utf-8"))
    if retune or case.key() not in chosen:
        names = rivals(case)
        for seed, runs, survivors in ROUNDS:
            names = list(case.regrets(names, runs, seed).nsmallest(survivors).index)
        chosen[case.key()] = names[0]
        CHOSEN.write_text(json.dumps(chosen, indent=1, sort_keys=True) + "\n", "utf-8")
    return chosen[case.key()]


def percent_lost(case: Case, agent: str, runs: int) -> float:
    """Of what the best arms would have brought."""
    rows = evaluation.benchmark(case.env, agent, runs=runs, horizon=case.horizon, jobs=1).runs
    return 100 * rows["regret"].sum() / rows["best_reward"].sum()


def compare(labelled: dict[str, Case], runs: int = RUNS, retune: bool = False) -> None:
    show("Problem", "Tracker", "GrowthBook", "Ratio", "Tuned rival", "Ratio", "That rival")
    show(*["---"] * 7)
    ratios = []
    for label, case in labelled.items():
        players = ("split-tracker", "growthbook-top-one", best_rival(case, retune))
        ours, usual, tuned = (percent_lost(case, player, runs) for player in players)
        ratios.append((ours / usual, ours / tuned))
        figures = (ours, usual, ours / usual, tuned, ours / tuned)
        show(label, *(f"{figure:.2f}" for figure in figures), f"`{players[2]}`")
    to_usual, to_tuned = gmean(ratios)
    show("Geometric mean", "", "", f"{to_usual:.2f}", "", f"{to_tuned:.2f}", "")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("problems", nargs="?", default="traffic", help="a suite, a file or an id")
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--retune", action="store_true")
    options = parser.parse_args()
    compare(cases(options.problems), options.runs, options.retune)


if __name__ == "__main__":
    main()
