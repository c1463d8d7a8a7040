"""The names that the saved numbers had in the first release."""

from agents.algorithm import State

RENAMED = {
    "pool": "batch",
    "summit": "optimum",
    "locality": "local_change",
    "places": "points",
    "doubts": "variances",
    "marks": "indicators",
    "unrest": "volatility",
    "limit": "threshold",
    "slope_doubt": "slope_sd",
    "bend": "curvature",
    "rival": "challenger",
    "rival_score": "challenger_z",
    "rival_share": "challenger_share",
    "menu": "candidates",
}


def renamed(state: State) -> State:
    """A state of version 1, as one of version 2."""
    return {
        ".".join(RENAMED.get(name, name) for name in path.split(".")): value
        for path, value in state.items()
    }
