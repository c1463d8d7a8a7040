"""States that earlier versions of the tracker saved."""

from agents.algorithm import State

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
    return {
        ".".join(RENAMED.get(part, part) for part in path.split(".")): value
        for path, value in state.items()
    }
