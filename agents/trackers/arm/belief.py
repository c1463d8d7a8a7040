"""What the tracker believes, in the rewards' own units."""

from typing import Any

import numpy as np

from agents.compiled import Bools
from agents.trackers.arm.forecaster import Forecaster
from agents.trackers.arm.model import KINDS

RECENT = 50
"""A change is recent for this many times the rewards that the prior is worth, or 100 steps."""


def describe(forecaster: Forecaster, now: int, active: Bools) -> dict[str, Any]:
    scale, level, say = forecaster.scale, forecaster.level, forecaster.say()
    models, weights = (forecaster.absolute, forecaster.relative), np.array([1 - say, say])
    population = forecaster.absolute.population
    noise = forecaster.absolute.noise * population.switch_size / population.size
    recent = max(100, round(RECENT * 2 * noise))
    tables = np.zeros((2, 3, len(active)))
    for model, table in zip(models, tables, strict=True):
        model.summarise(now, now - recent, scale, forecaster.mixture, table)
    means, variances, switched = tables.transpose(1, 0, 2)
    # Where the level rests on an arm, errors in the level and in the arm's mean cancel.
    apart = np.array([level.contrast(arm).information for arm in range(len(active))])
    variances[1] = apart * level.factor**2 * variances[1] + means[1] ** 2 * level.variance()
    means[1] = np.minimum(level.factor * means[1], 1)
    mean = weights @ means
    deviations = scale.span * np.sqrt(weights @ (variances + (means - mean) ** 2))
    best = int(np.where(active, mean, -np.inf).argmax())
    return {
        "best_action": best,
        "means": (scale.origin + scale.floor + scale.span * mean).tolist(),
        "uncertainty": float(deviations[best]),
        "uncertainties": deviations.tolist(),
        "change_probability": min(float((weights @ switched)[active].max()), 1.0),
        "recent_steps": recent,
        "change_rate": float(weights @ [model.rate for model in models]),
        "worlds": {
            kind: float(weights @ [getattr(model, kind).share for model in models])
            for kind in KINDS
        },
        "shared_level": forecaster.shared,
    }
