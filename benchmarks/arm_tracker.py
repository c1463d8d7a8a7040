"""The tables of docs/arm-tracker.md: `arm-tracker` and its rivals on the same worlds."""

from collections.abc import Sequence
from typing import Any

from scipy.stats import gmean

import evaluation
from benchmarks.rivals import ARM_PROBLEMS, show

TRACKER = "arm-tracker"
STRONGEST = (
    "global-cts(switch_rate={rate})",
    "per-arm-cts(switch_rate={arm_rate})",
    "per-arm-cts2(switch_rate={arm_rate})",
    "glr-kl-ucb(n_changes={changes})",
    "glr-kl-ucb-global(n_changes={changes})",
    "sw-thompson(window=100, per_arm=True)",
)
"""Each agent that is the best of the rest on one of the seven problems."""

HORIZONS = {"pb1": 5000, "pb2": 5000, "gm_abrupt": 10_000}
YES_OR_NO = (
    "global-cts",
    "np-global-cts",
    "per-arm-cts2",
    "glr-kl-ucb-global",
    "discounted-ucb",
    "recency-ucb",
    STRONGEST[-1],
    "thompson",
)
REAL = ("ucb", "sw-ucb(exploration=0.1)", "sw-ucb", "discounted-ucb", "recency-ucb")
OTHERS: dict[str, tuple[dict[str, Any], Sequence[str]]] = {
    "Sinusoids": ({"drift": "sinusoidal"}, YES_OR_NO),
    "Random walks": ({"drift": "random-walk"}, YES_OR_NO),
    "Per-arm, rate 0.01": (
        {"drift": {"kind": "per-arm-switching", "switch_rate": 0.01}},
        (*YES_OR_NO, "per-arm-cts(switch_rate=0.01)"),
    ),
    "Clicks, 0.5% to 7%": (
        {
            "drift": {"kind": "switching", "switch_rate": 1e-4},
            "mean_range": (0.005, 0.07),
            "horizon": 30_000,
        },
        (*YES_OR_NO, "global-cts(switch_rate=1e-4)"),
    ),
    "2 arms": ({"drift": "switching", "n_arms": 2}, YES_OR_NO),
    "50 arms": ({"drift": "switching", "n_arms": 50}, YES_OR_NO),
    "Gaussian, sd 0.5": ({"drift": "switching", "noise": 0.5}, REAL),
    "Gaussian, sd 3": ({"drift": "switching", "noise": 3}, REAL),
    "Profit, 90% zeros": ({"drift": "switching", "noise": "purchases"}, REAL),
    "Student's t, 2 degrees": (
        {"drift": "switching", "noise": {"kind": "heavy-tailed", "scale": 0.3, "degrees": 2}},
        REAL,
    ),
}


def regrets(env: str, agents: Sequence[str], runs: int, **options: Any) -> dict[str, float]:
    results = evaluation.benchmark(env, list(agents), runs=runs, seed=0, jobs=1, **options)
    return dict(results.runs.groupby("agent", sort=False)["regret"].mean())


def contest(label: str, env: str, rivals: Sequence[str], runs: int) -> list[float]:
    """Show a row, and return the tracker's regret as a share of the first and the best rival's."""
    regret = regrets(env, [TRACKER, *rivals], runs)
    ours, best = regret.pop(TRACKER), min(regret, key=regret.__getitem__)
    first = next(iter(regret.values()))
    figures = (f"{figure:,.0f}" for figure in (ours, first, regret[best]))
    show(label, *figures, f"`{best}`", f"{ours / regret[best]:.2f}")
    return [ours / first, ours / regret[best]]


def main() -> None:
    show("Problem", TRACKER, "First rival", "Best rival", "Which", "Ratio")
    shares = []
    for label, (env, n_arms, changes) in ARM_PROBLEMS.items():
        rate = changes / HORIZONS.get(label, 20_000)
        arm_rate = rate / n_arms if label == "Per-arm" else rate
        rivals = [r.format(changes=changes, rate=rate, arm_rate=arm_rate) for r in STRONGEST]
        shares.append(contest(label, env, rivals, 100))
    print("Geometric means: {:.2f} of Global CTS, {:.2f} of the best".format(*gmean(shares)))

    for label, name, rival in [("Global", "", "global"), ("Per-arm", "PerArm", "per-arm")]:
        env = f"{name}SwitchingBernoulli-v0(switch_rate=1e-4, horizon=1_000_000)"
        contest(f"Poster, {label}", env, [f"{rival}-cts(switch_rate=1e-4)"], 10)
    for horizon, runs in [(1000, 200), (10_000, 200), (100_000, 50)]:
        env = f"SwitchingBernoulli-v0(switch_rate=0, horizon={horizon})"
        contest(f"No change, {horizon:,} steps", env, ["thompson"], runs)
    for label, (settings, others) in OTHERS.items():
        arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
        contest(label, f"DriftingArms-v0({arguments})", others, 20)

    for delay in (0, 20):
        late = regrets("SwitchingBernoulli-v0", [TRACKER, "global-cts"], 100, delay=delay)
        show(f"Delay {delay}", *(f"{regret:,.0f}" for regret in late.values()))


if __name__ == "__main__":
    main()
