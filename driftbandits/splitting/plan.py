"""From a history to the next weights, through the same agent that the harness plays."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from gymnasium import spaces

from agents.traffic import SplitTracker
from agents.traffic.tracker.bank import Belief
from agents.traffic.tracker.model import Model
from bandit_envs.arrays import Bools, Floats
from driftbandits.splitting import rules
from driftbandits.splitting.columns import say
from driftbandits.splitting.estimates import estimates
from driftbandits.splitting.hindsight import Hindsight
from driftbandits.splitting.history import History
from driftbandits.splitting.reading import require_size


@dataclass(frozen=True)
class Plan:
    history: History
    model: Model
    control: rules.Control | None
    floor: float
    offered: Bools
    table: pd.DataFrame
    """What `split` returns."""
    hindsight: Hindsight | None


def make_plan(
    history: History,
    arms: Iterable[Any] | None,
    floor: float,
    control: Any,
    share: float | None,
    looks_back: bool,
) -> Plan:
    listed = dict(enumerate(history.arms))
    if arms is not None:
        history, listed = rules.with_listed(history, arms)
    if not listed:
        raise ValueError("there are no results yet, so list the arms: arms=['A', 'B']")
    history = replace(history, arms=[listed.get(p, arm) for p, arm in enumerate(history.arms)])
    shape = len(history.segments), len(history.arms)
    require_size("the experiment", len(history.times), *shape)
    fixed = rules.control_of(control, share, history.arms)
    if fixed and fixed.arm not in listed:
        raise ValueError(f"the control {history.arms[fixed.arm]!r} is not among the arms on offer")

    agent = tracker(shape)
    exposures, beliefs = replay(agent.model, history, looks_back)
    offered = np.zeros(shape, bool)
    offered[:, list(listed)] = True
    is_control = np.arange(shape[1]) == (fixed.arm if fixed else -1)
    weights = among(agent, offered & ~is_control)
    if arms is None and not history.listed[-1:].all():
        offered = rules.still_offered(history, weights) | is_control
        if gone := [str(history.arms[arm]) for arm in np.flatnonzero(~offered.any(axis=0))]:
            advice = "To keep them, pass arms=['A', 'B']."
            say(f"Left out, as they have no recent rows: {', '.join(gone):.300}. {advice}")
        weights = among(agent, offered & ~is_control)

    figures = {"weight": rules.obeyed(weights, offered & ~is_control, floor, fixed)}
    figures |= estimates(agent.model, history, exposures, offered)
    hindsight = (
        Hindsight(history, beliefs, exposures, offered, agent.model.noise()) if beliefs else None
    )
    table = tabulated(history, list(listed), offered, figures)
    return Plan(history, agent.model, fixed, floor, offered, table, hindsight)


def tracker(shape: tuple[int, int]) -> SplitTracker:
    box = spaces.Box(0, 1, shape, np.float64)
    return SplitTracker(
        box, observation_space=spaces.Dict(dict.fromkeys(SplitTracker.observes, box))
    )


def replay(model: Model, history: History, looks_back: bool) -> tuple[Floats, list[list[Belief]]]:
    """Teach the model. Returns the visits behind each period's outcomes, and any beliefs."""
    exposures, beliefs = np.empty_like(history.visits), []
    for t, period in enumerate(history.periods()):
        model.learn(period)
        exposures[t] = model.exposure
        if looks_back:
            beliefs.append(model.beliefs())
    return exposures, beliefs


def among(agent: SplitTracker, arms: Bools) -> Floats:
    """The weights of these arms. A segment that has none of them gets none."""
    return agent.weights(agent.model, arms | ~arms.any(axis=1, keepdims=True)) * arms


def tabulated(
    history: History, order: list[int], offered: Bools, figures: dict[str, Floats]
) -> pd.DataFrame:
    segments, places = np.nonzero(offered[:, order])
    arms = np.array(order)[places]
    labels = {"arm": [history.arms[arm] for arm in arms]}
    if history.segments != [None]:
        labels = {"segment": [history.segments[segment] for segment in segments]} | labels
    return pd.DataFrame(labels | {name: values[segments, arms] for name, values in figures.items()})
