"""Each arm's rate now, with its interval, and its chance of being the best."""

import numpy as np

from agents.traffic.base import shares
from agents.traffic.chances import best_chances
from agents.traffic.tracker.model import Model
from bandit_envs.arrays import Bools, Floats
from driftbandits.splitting.history import History

Z = 1.645
"""For intervals of 90%."""
RECENT_DAYS, RECENT_COUNTS = 7, 100
"""The shared level is that of so many days, or of as many more as hold so many conversions."""


def estimates(
    model: Model, history: History, exposures: Floats, offered: Bools
) -> dict[str, Floats]:
    """By name, segment and arm. `exposures` are by period: the visits behind its outcomes."""
    beliefs = model.beliefs()
    if not beliefs:
        unknown = dict.fromkeys(("rate", "rate_low", "rate_high"), np.full(offered.shape, np.nan))
        return unknown | {"chance_best": shares(offered)}
    parts = [np.broadcast_to(belief[:3], (3, *offered.shape)) for belief in beliefs]
    means, variances, core = np.sum(parts, axis=0)
    recent = recent_periods(history)
    outcome = (history.outcome * recent).sum(axis=(0, 2))[:, None]
    expected = (exposures * recent).sum(axis=0) * np.exp(means)
    par = expected.sum(axis=1, keepdims=True)
    par[par == 0] = np.nan
    served = expected / par
    # The variance of an arm's log rate less that of the mix that was served, and of the mix's own.
    doubt = core * (1 - 2 * served) + (core * served**2).sum(axis=1, keepdims=True)
    scale, luck = model.noise()
    doubt += scale / outcome.clip(max(scale / 2, 1e-300))
    doubt += luck * (served**2).sum(axis=1, keepdims=True) / recent.sum(axis=0)
    is_revenue = history.metric == "revenue"
    rates = (outcome if is_revenue else outcome.clip(0.5)) / par * np.exp(means)
    reach, most = np.exp(Z * np.sqrt(doubt)), np.inf if is_revenue else 1
    return {
        "rate": rates.clip(max=most),
        "rate_low": (rates / reach).clip(max=most) * (outcome > 0),
        "rate_high": (rates * reach).clip(max=most),
        "chance_best": best_chances(means, np.sqrt(variances), offered),
    }


def recent_periods(history: History) -> Bools:
    """By period and segment, with an axis for the arms. A table of weeks gives its last week."""
    counts = history.totals.get("conversions", history.outcome > 0).sum(axis=2, keepdims=True)
    later = counts.sum(axis=0) - counts.cumsum(axis=0)
    is_new = history.times > history.times[-1] - RECENT_DAYS * 86_400 + 1800
    enough = RECENT_COUNTS if "conversions" in history.totals else RECENT_DAYS
    return is_new[:, None, None] | (later < enough)
