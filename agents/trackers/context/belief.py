"""The model as plain numbers, in the units of the rewards."""

from typing import Any

import numpy as np

from agents.compiled import Floats
from agents.trackers.context.filters import FIRST_DRIFT, FIRST_TREND
from agents.trackers.context.model import Model
from agents.trackers.context.worlds import APART, DRIFTING, TOGETHER


def describe(model: Model, names: list[str]) -> dict[str, Any]:
    rewards, terms, chances = model.rewards, model.terms, model.worlds.chances
    if rewards.values < 2:
        return {}
    trending, unit = (
        DRIFTING + FIRST_TREND - FIRST_DRIFT,
        1 if rewards.values == 2 else rewards.unit,
    )
    sizes = unit * model.filters.means[np.arange(len(model.likeliest)), model.likeliest].std(axis=0)
    effects = dict.fromkeys(names, 0.0)
    for term in range(1, terms.count):
        factors = [names[factor - 1] for factor in terms.pairs[term, ::-1] if factor]
        effects[" × ".join(factors)] = sizes.item(term)
    noise = float(np.mean([model.noise_of(arm) for arm in range(len(model.likeliest))]))
    return {
        "effects": effects,
        "scale": "log-odds" if rewards.values == 2 else "rewards",
        **({} if rewards.values == 2 else {"noise": unit * noise**0.5}),
        "worlds": {
            "together": chances.item(TOGETHER),
            "apart": chances.item(APART),
            "wandering": float(chances[DRIFTING:trending].sum()),
            "trending": float(chances[trending:].sum()),
        },
        "change_rate": model.change_rate,
        "shared_level": 1 - model.level.chances.item(0),
    }


def in_rewards(model: Model, means: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    """Forecasts, from the scale that the model works on."""
    rewards = model.rewards
    if rewards.values < 2:
        return np.full_like(means, rewards.low), np.zeros_like(deviations)
    means = rewards.base + model.level.mean + means
    if rewards.values == 2:
        means = (1 + np.tanh(means / 2)) / 2
        deviations = means * (1 - means) * deviations
    return rewards.centre + rewards.unit * means, rewards.unit * deviations
