"""What the tracker believes, in the rewards' own units."""

from typing import Any

import numpy as np

from agents.compiled import Bools, Floats
from agents.trackers.arm.forecaster import Forecaster
from agents.trackers.arm.model import KINDS
from agents.trackers.arm.switchback.model import Switchback

RECENT, LEAST_RECENT = 50, 100
"""A change is recent for so many times the rewards that the prior is worth, or so many steps."""


def describe(forecaster: Forecaster, now: int, active: Bools) -> dict[str, Any]:
    scale, level, say = forecaster.scale, forecaster.level, forecaster.say()
    models, weights = (forecaster.absolute, forecaster.relative), np.array([1 - say, say])
    population = forecaster.absolute.population
    noise = forecaster.absolute.noise * population.switch_size / population.size
    recent = max(LEAST_RECENT, round(RECENT * 2 * noise))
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
    return {
        **of_arms(scale.origin + scale.floor + scale.span * mean, deviations, mean, active),
        "change_probability": min(float((weights @ switched)[active].max()), 1.0),
        "recent_steps": recent,
        "change_rate": float(weights @ [model.rate for model in models]),
        "worlds": {
            kind: float(weights @ [getattr(model, kind).share for model in models])
            for kind in KINDS
        },
        "shared_level": forecaster.shared,
    }


def describe_switchback(model: Switchback, active: Bools) -> dict[str, Any]:
    """The latest reward gives the level, so all the means share its noise."""
    series, effects = model.series, model.effects
    now = series.newest
    latest = series.arm(now)
    variances = np.array([effects.variance(arm, now, effects.rate) for arm in range(len(active))])
    variances += variances[latest]
    variances[latest] = 0
    means = series.reward(now) + model.unit * (effects.means - effects.means[latest])
    return {
        **of_arms(means, model.unit * np.sqrt(0.5 + variances), effects.means, active),
        "change_probability": 0.0,
        "recent_steps": LEAST_RECENT,
        "change_rate": effects.rate,
        "worlds": {kind: float(kind == "wandering") for kind in KINDS},
        "shared_level": 1.0,
    }


def of_arms(means: Floats, deviations: Floats, merits: Floats, active: Bools) -> dict[str, Any]:
    """The `merits` are in the order of the means, without the rounding of a large offset."""
    best = int(np.where(active, merits, -np.inf).argmax())
    return {
        "best_action": best,
        "means": means.tolist(),
        "uncertainty": float(deviations[best]),
        "uncertainties": deviations.tolist(),
    }
