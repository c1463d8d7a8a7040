"""States that earlier versions of the tracker saved."""

import numpy as np

from agents.algorithm import State
from agents.compiled import Floats
from agents.live.migration import AS_BUILT, renamed
from agents.trackers.arm.drifting import COVARIANCE, MEAN_VARIANCE, SLOPE, SLOPE_VARIANCE
from agents.trackers.arm.model import KINDS
from agents.trackers.arm.priors import FITTED
from agents.trackers.arm.scale import SEMIVARIANCE
from agents.trackers.arm.screen import RECENT
from agents.trackers.arm.switching import RUNS

RENAMED = {
    "prior": "population",
    "later_size": "switch_size",
    "odds": "posterior",
    "variety": "n_distinct",
    "waiting": "outstanding",
    "heard": "newest",
}
"""The parts of paths that version 2 renamed."""


def from_version_1(state: State) -> State:
    return renamed(state, RENAMED)


def from_version_2(old: State) -> State:
    """Version 2 had one model and no level. Both models start as that one, at a level of 1."""
    state: State = {}
    for path, value in old.items():
        part = path.partition(".")[0]
        if part in (*KINDS, "population", "rate", "last_fit"):
            state[f"forecaster.absolute.{path}"] = state[f"forecaster.relative.{path}"] = value
        else:
            state[f"forecaster.{path}" if part in ("scale", "rewards") else path] = value
    if rewards := old["rewards"]:
        state |= {
            "forecaster.last_fit": rewards,
            "forecaster.scale.started": True,
            "forecaster.level.times": np.array([old["outstanding.newest"]]),
            "outstanding.batch_start": old["clock"],
            "backlog.arrivals": np.array([rewards, rewards]),
            "screen.lowest": old["scale.origin"] + old["scale.lowest"],
            "screen.highest": old["scale.origin"] + old["scale.highest"],
            "screen.n_distinct": old["scale.n_distinct"],
        }
    if rewards and "population.counts" in old:  # Only format 1 kept these.
        state |= level_of_one(old)
    return state


def from_version_4(old: State) -> State:
    """Also from version 3. The fields that they lacked must be there, as built."""
    state = dict(old)
    if (latest := state.pop("screen.latest", AS_BUILT)) is not AS_BUILT:
        state["screen.recent"] = np.repeat(latest[:, None], RECENT, axis=1)
    if (sums := state["forecaster.scale.own"]) is not AS_BUILT:
        state["forecaster.scale.varied"] = int(np.count_nonzero(sums[:, SEMIVARIANCE]))
    if state["forecaster.rewards"]:
        state["opening.sales_left"] = 0
    for model in ("absolute", "relative"):
        if (states := state[path := f"forecaster.{model}.trending.states"]) is not AS_BUILT:
            state[path] = with_possible_slopes(states)
    return state


def with_possible_slopes(states: Floats) -> Floats:
    """A slope is forgotten if its covariance did not lie between 0 and the prior's."""
    states = states.copy()
    by_entry = states.transpose(1, 0, 2)
    p, q, r = by_entry[[MEAN_VARIANCE, COVARIANCE, SLOPE_VARIANCE]]
    spoilt = ~(q * q <= np.minimum(p * r, (1 - p) * (1 - r)) + 1e-9)
    by_entry[SLOPE, spoilt] = by_entry[COVARIANCE, spoilt] = 0
    by_entry[SLOPE_VARIANCE, spoilt] = 1
    return states


def level_of_one(old: State) -> State:
    """A level whose only run rests on the rewards of each arm's likeliest run."""
    counts, first_run = old["population.counts"], np.eye(RUNS)[0]
    if counts is AS_BUILT or old["population.totals"] is AS_BUILT:
        return {}
    wins = (old["population.totals"] - counts * old["scale.floor"]) / old["scale.span"]
    wins = wins.clip(0, counts)
    with_prior = FITTED.level_wins + wins.sum() * first_run
    return {
        "forecaster.level.counts": np.outer(counts, first_run),
        "forecaster.level.totals": np.outer(wins, first_run),
        "forecaster.level.pulls": counts.sum() * first_run[None],
        "forecaster.level.means": wins / np.maximum(counts, 1e-9),
        "forecaster.level.wins": with_prior,
        "forecaster.level.expected": with_prior,
    }
