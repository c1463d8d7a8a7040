"""How far `driftbandits.split` can be believed, after its own weights have been played.

python -m benchmarks.traffic_intervals
"""

import argparse
from collections.abc import Sequence
from typing import cast

import gymnasium as gym
import numpy as np

import agents
from bandit_core import spec
from bandit_envs.arrays import Floats
from bandit_envs.files.dates import DAY
from bandit_envs.periods import Facts
from bandit_envs.traffic.env import DailyTrafficEnv
from benchmarks.rivals import show
from benchmarks.tuned import cases
from driftbandits.splitting.estimates import RECENT_DAYS
from driftbandits.splitting.gain import gain_over
from driftbandits.splitting.history import History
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


def booked(observations: Sequence[Facts]) -> dict[str, Floats]:
    """What a warehouse would hold after these days. Late outcomes join their visits."""
    names: list[str] = [
        name for name in ("visits", "conversions", "revenue") if name in observations[0]
    ]
    totals = {
        name: np.array([np.atleast_2d(seen[name]) for seen in observations]) for name in names
    }
    for day, seen in enumerate(observations):
        for name in names:
            for wait, late in enumerate(seen.get(f"late_{name}", ())[:day], 1):
                totals[name][day - wait] += late
    return totals


def played(problem: str, seed: int) -> tuple[Plan, Floats, Floats]:
    """The plan after a whole run; and by day, segment and arm, the true rates and the visits.

    A rate leaves out the conversions that are still on their way, as the table does.
    """
    name, parameters = spec.parse(problem)
    env = gym.make(name, **parameters)
    agent = agents.make("split-tracker", env.action_space, observation_space=env.observation_space)
    observations, rates, truncated = [env.reset(seed=seed)[0]], [], False
    while not truncated:
        observation, _, _, truncated, info = env.step(agent.act(observations[-1]))
        rates.append(np.where(observations[-1]["offered"], np.atleast_2d(info["rates"]), np.nan))
        observations.append(observation)
    world = cast(DailyTrafficEnv, env.unwrapped)
    for age, arrived in enumerate(world.waits.cumsum() if world.revises else ()):
        rates[-1 - age] = rates[-1 - age] * arrived
    totals = booked(observations[1:])
    days, segments, arms = totals["visits"].shape
    labels = list(range(segments)), list(range(arms))
    history = History(
        np.arange(days, dtype=np.float64) * DAY, False, *labels, totals, totals["visits"] > 0
    )
    offered = np.flatnonzero(observations[-2]["offered"]).tolist()
    return (
        make_plan(history, offered, 0, None, None, looks_back=True),
        np.array(rates),
        totals["visits"],
    )


def covered(problem: str, seed: int) -> list[float]:
    """Of the arms' rates; of the gain over an even split; and of that over the first arm.

    Last is half the width of the second, as a share of all that was earned.
    """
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
    true = now[table["segment"], table["arm"]]
    found = [((table["rate_low"] <= true) & (true <= table["rate_high"])).mean()]
    widths = []
    first = past.live & (np.array(plan.history.arms) == 0)
    for arms, instead in ((past.live, np.nanmean(rates, axis=2)), (first, rates[..., 0])):
        gain = gain_over(arms, past)
        found.append(gain.low <= (earned - traffic * instead).sum() <= gain.high)
        widths.append((gain.high - gain.low) / 2 / earned.sum())
    return [*found, widths[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)
    show(
        "90% intervals that cover", "Rates", "Gain over even", "Gain over a control", "± over even"
    )
    show(*["---"] * 5)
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
