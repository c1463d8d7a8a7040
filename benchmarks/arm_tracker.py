"""The tables of docs/evidence/arm-tracker.md: the tracker against rivals tuned per problem."""

import evaluation
from benchmarks.tuned import Case, cases, compare

STILL = {"still": Case("DriftingArms-v0(drift='none')")}
POSTER = "{}SwitchingBernoulli-v0(switch_rate=1e-4, horizon=1_000_000)"
COMEBACK = "DriftingArms-v0(drift={{'kind': 'comeback', 'calm': {}, 'lead': {}}}, horizon={})"


def regret(env: str, runs: int) -> float:
    results = evaluation.benchmark(env, "arm-tracker", runs=runs, seed=0, jobs=1)
    return float(results.runs["regret"].mean())


def main() -> None:
    for problems in (cases("standard-arms"), cases("arms-v2"), cases("large-levels"), STILL):
        compare(problems)
    for label, prefix in [("Global", ""), ("Per-Arm", "PerArm")]:
        print(f"The poster's {label} world: {regret(POSTER.format(prefix), 10) / 1000:.2f}")
    calm, lead = 100_000, 0.3
    before, after = (regret(COMEBACK.format(calm, lead, calm + more), 30) for more in (0, 20_000))
    print(f"A calm costs {before:.0f}, and a comeback about {(after - before) / lead:,.0f} steps")


if __name__ == "__main__":
    main()
