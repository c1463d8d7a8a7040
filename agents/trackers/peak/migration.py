"""Read what earlier models of the tracker saved. Their curve had the same basis as today's."""

import numpy as np

from agents.algorithm import State
from agents.compiled import Floats
from agents.live.migration import AS_BUILT, renamed
from agents.live.state import Leaf, leaves
from agents.trackers.peak.basis import design
from agents.trackers.peak.filter import COMBINED
from agents.trackers.peak.learner import Learner
from agents.trackers.peak.no_sale import FixedAmount
from agents.trackers.peak.transfer import adopt

RENAMED = {
    "pool": "batch",
    "locality": "local_change",
    "places": "points",
    "doubts": "variances",
    "marks": "indicators",
    "limit": "threshold",
}
"""The names that changed from version 1 to version 2, of those that are still read."""
KEPT = (
    "model.time",
    "model.local_change.strength",
    "model.changes.cubic",
    "model.changes.waves",
    "model.noise.variance",
    "model.noise.count",
    "model.noise.kurtosis",
    "batch.size",
    "batch.count",
    "batch.information",
)
OLD_COMBINED = 10
OLD_KINDS = [1, 2, 1, 2, 3, 5, 6, 7, 8, 9]
OLD_RATES = np.array([0, 1.6e-4, 1.6e-4, 7e-4, 1.9e-4, 7.7e-5, 1.3e-4, 7.3e-5, 1.9e-4, 5.8e-5])
"""For each of today's kinds of change, the old one like it; and the old first guesses."""
MOVED = {
    "opening.origin": "opening.sample.origin",
    "opening.unit": "opening.sample.unit",
    "model.noise.threshold": "screen.threshold",
}
ADDED_IN_4 = (
    "learner.model.height.sunk",
    "learner.screen.previous_point",
    "learner.screen.repeats",
    "scatter.sweep_length",
    *(f"requests.{name}" for name in ("rewards", "wait", "sale_delay")),
)
ADDED_IN_5 = (
    "floor.",
    "no_sale.",
    *(f"learner.{name}" for name in ("ladder.", "trial.", "screen.strays", "screen.exact")),
    *(f"learner.{name}" for name in ("opened_at", "shaped_at", "ceiling")),
)
"""The beginnings of paths."""


def as_version_2(state: State) -> State:
    """Arrays that were never written to are left out."""
    return renamed({path: value for path, value in state.items() if value is not AS_BUILT}, RENAMED)


def from_version_3(state: State, fields: dict[str, Leaf]) -> State:
    """In version 3, `imputed_from` stood still while the zeros were counted."""
    state = {path: fields[path].get() for path in ADDED_IN_4} | state
    state["learner.model.height.lowest"] = state["learner.model.height.average"]
    if state["requests.imputed_from"]:
        state["requests.imputed_from"] = state["requests.answered"] + 1
    elif not state["requests.prompt_zeros"]:  # No sales were kept, so none can be met again.
        state["requests.first"] = state["requests.last"] + 1
    return state


def from_version_4(state: State, fields: dict[str, Leaf]) -> State:
    """Version 4 knew only a fixed amount for no sale, and version 3 not even that."""
    added = {path: leaf.get() for path, leaf in fields.items() if path.startswith(ADDED_IN_5)}
    moved = {f"no_sale.{name}": f"no_sale.fixed.{name}" for name in FixedAmount.fields}
    return added | {moved.get(path, path): value for path, value in state.items()}


def opening_rewards(old: State) -> tuple[Floats, Floats]:
    """The points and the rewards that the old opening kept in its ring, oldest first."""
    count, ring = old["opening.count"], np.zeros(64)
    order = np.arange(max(count - len(ring), 0), count) % len(ring)
    return old.get("opening.points", ring)[order], old.get("opening.rewards", ring)[order]


def take_curve(learner: Learner, old: State) -> None:
    """Take over all that an old model knew once its opening was over."""
    fields, batch = leaves(learner), learner.batch
    for path, new_path in ({path: path for path in KEPT} | MOVED).items():
        if path in old:
            fields[new_path].set(old[path])
    fields["newest"].set(int(old["model.time"]))

    for name in ("points", "forecasts", "variances", "counts", "errors", "steps"):
        column = old.get(f"batch.{name}", np.zeros(0))
        getattr(batch, name)[: len(column)] = column
    batch.regressors, batch.noises[:] = design(batch.points), old["model.noise.variance"]
    batch.squares = old["batch.scatter"] * batch.counts / max(batch.count, 1)

    rates, learnt = learner.model.rates, old.get("model.rates.per_step", OLD_RATES)
    rates.per_step[1:] *= learnt[OLD_KINDS] / OLD_RATES[OLD_KINDS]
    rates.expected[1:] = old.get("model.rates.expected", 0 * OLD_RATES)[OLD_KINDS]
    if "model.beliefs.indicators" in old:
        learner.model.beliefs.indicators[COMBINED] = old["model.beliefs.indicators"][OLD_COMBINED]

    rewards, screen = opening_rewards(old)[1], learner.screen
    screen.tie_share = float(np.mean(rewards == 0))
    screen.lowest, screen.highest = np.sort(rewards)[[1, -2]].tolist()
    means, covariances = old["model.beliefs.means"], old["model.beliefs.covariances"]
    adopt(learner, means[OLD_COMBINED], covariances[OLD_COMBINED], old["clock"])
