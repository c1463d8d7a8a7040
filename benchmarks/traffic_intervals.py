"""How far `driftbandits.split` can be believed, after its own weights have been played.

python -m benchmarks.traffic_intervals
"""

import argparse
from collections.abc import Sequence

import gymnasium as gym
import numpy as np
import pandas as pd

import agents
from bandit_core import spec
from bandit_envs.arrays import Floats
from bandit_envs.files.rows import Rows
from bandit_envs.periods import Facts
from benchmarks.rivals import show
from benchmarks.tuned import cases
from driftbandits.splitting import reading
from driftbandits.splitting.estimates import RECENT_DAYS
from driftbandits.splitting.gain import gain_over
from driftbandits.splitting.plan import Plan, make_plan

EQUAL_ARMS = [
    "n_arms=2",
    "n_arms=2, visits=500",
    "n_arms=2, visits=5_000_000, level='asos'",
    "n_arms=2, visits=200_000, overdispersion=0.1",
    "n_arms=2, skew=1.5",
    "n_arms=2, horizon=14",
    "n_arms=5, level=['sale', 'weekdays', 'shocks']",
]


def as_table(observations: Sequence[Facts]) -> pd.DataFrame:
    """What a warehouse would hold after these days. Late outcomes join their visits' rows."""
    names = [name for name in ("visits", "conversions", "revenue") if name in observations[0]]
    totals = {
        name: np.array([np.atleast_2d(seen[name]) for seen in observations]) for name in names
    }
    for day, seen in enumerate(observations):
        for name in names:
            for wait, late in enumerate(seen.get(f"late_{name}", ())[:day], 1):
                totals[name][day - wait] += late
    days, segments, arms = np.nonzero(totals["visits"] + totals["conversions"])
    table = pd.DataFrame({"date": days.astype("M8[D]"), "arm": arms})
    table = table.assign(segment=segments) if segments.any() else table
    return table.assign(**{name: values[days, segments, arms] for name, values in totals.items()})


def played(problem: str, seed: int) -> tuple[Plan, Floats, Floats]:
    """The plan after a whole run; and by day, segment and arm, the true rates and the visits."""
    name, parameters = spec.parse(problem)
    env = gym.make(name, **parameters)
    agent = agents.make("split-tracker", env.action_space, observation_space=env.observation_space)
    observations, rates, truncated = [env.reset(seed=seed)[0]], [], False
    while not truncated:
        observation, _, _, truncated, info = env.step(agent.act(observations[-1]))
        rates.append(np.where(observations[-1]["offered"], np.atleast_2d(info["rates"]), np.nan))
        observations.append(observation)
    table = as_table(observations[1:])
    # Conversions booked by arrival may outnumber a day's visits, which `split` refuses.
    table["conversions"] = table[["conversions", "visits"]].min(axis=1)
    metric = "revenue" if "revenue" in table else "conversions"
    history = reading.read(Rows(table, "results"), {}, metric, False)
    offered = np.flatnonzero(observations[-2]["offered"]).tolist()
    visits = np.array([np.atleast_2d(seen["visits"]) for seen in observations[1:]])
    return make_plan(history, offered, 0, None, None, looks_back=True), np.array(rates), visits


def covered(problem: str, seed: int) -> list[float]:
    """Of the arms' rates; of the gain over an even split; and of that over the first arm."""
    plan, rates, visits = played(problem, seed)
    past, table = plan.hindsight, plan.table
    assert past is not None
    traffic, earned = visits.sum(axis=2), np.nansum(visits * rates, axis=2)
    # Today's rates, at the level at which they would have earned what the last week did.
    recent = slice(-RECENT_DAYS, None)
    now = (
        rates[-1]
        * (earned[recent].sum(axis=0) / np.nansum(visits[recent] * rates[-1], axis=(0, 2)))[:, None]
    )
    true = now[table.get("segment", 0), table["arm"]]
    found = [((table["rate_low"] <= true) & (true <= table["rate_high"])).mean()]
    first = past.live & (np.array(plan.history.arms) == 0)
    for arms, instead in ((past.live, np.nanmean(rates, axis=2)), (first, rates[..., 0])):
        gain = gain_over(arms, past)
        found.append(gain.low <= (earned - traffic * instead).sum() <= gain.high)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)
    show("90% intervals that cover", "Rates", "Gain over even", "Gain over a control")
    show(*["---"] * 4)
    rows = []
    for label, case in cases("traffic").items():
        rows.append(np.mean([covered(case.env, seed) for seed in seeds], axis=0))
        show(label, *(f"{share:.0%}" for share in rows[-1]))
    show("Mean", *(f"{share:.0%}" for share in np.mean(rows, axis=0)))
    print()
    show("Equal arms", "Runs that end with a 95% chance of being best")
    show("---", "---")
    for parameters in EQUAL_ARMS:
        problem = f"DailyTraffic-v0(spread=0, {parameters})"
        sure = [played(problem, seed)[0].table["chance_best"].max() >= 0.95 for seed in seeds]
        show(f"`{parameters}`", f"{np.mean(sure):.0%}")


if __name__ == "__main__":
    main()
