"""Counts that run on from period to period, which must never be taken for each period's own."""

from dataclasses import replace

import numpy as np

from bandit_envs.arrays import Floats
from driftbandits.splitting.columns import say
from driftbandits.splitting.history import History

CHOICE = "cumulative=True or cumulative=False"
RESTATED = 0.02
"""So large a share of running totals may fall, as when bots are taken out."""
LONG_RISE = 8
"""Counts by period hardly ever rise for so many periods on end."""
SMOOTH = 0.3
"""The median squared change of a rate, in its sampling variances. It is about 0.9 by period."""
OLD_START = 5
"""A first row this many times the size of the usual step holds a past of unknown weights."""


def carried(history: History, name: str) -> Floats:
    """With each missing row filled from the last one before it."""
    periods = np.arange(len(history.times))[:, None, None]
    latest = np.maximum.accumulate(periods * history.listed)
    return np.take_along_axis(history.totals[name], latest, 0)


def looks_cumulative(history: History, title: str) -> bool:
    """Whether they surely are. It raises if they well may be, and warns if they just might be."""
    count = len(history.times)
    pairs = history.listed[1:] & history.listed[:-1]
    rising = [
        name
        for name, values in history.totals.items()
        if ((values[1:] < values[:-1]) & pairs).sum() <= RESTATED * pairs.sum()
    ]
    if not rising or not pairs.any():
        return False
    traffic = carried(history, "visits" if "visits" in rising else rising[0]).sum(axis=(1, 2))
    is_long = count >= LONG_RISE and (np.diff(traffic) > 0).mean() > 0.7
    is_steep = traffic[-1] > max(0.6 * count, 1.4) * traffic[0]
    if not (is_long or is_steep):
        return False
    if "visits" not in rising or not {"conversions", history.metric} & set(rising):
        if is_long:
            say(f"Only the {rising[0]} of {title} keep rising; they are not taken as cumulative.")
        return False
    if count >= 3 and is_smooth(history):
        say(f"The counts of {title} are taken as running totals. To settle it, pass {CHOICE}.")
        return True
    if count >= 5:
        raise ValueError(f"the counts of {title} keep rising, as cumulative ones do: pass {CHOICE}")
    say(f"The counts of {title} may be cumulative, but are not taken so: pass {CHOICE}.")
    return False


def is_smooth(history: History) -> bool:
    """Whether the arms' rates move less than fresh visitors would make them, or do so together."""
    if "conversions" not in history.totals:
        return False
    visits, counts = history.visits, history.totals["conversions"]
    usable = (counts[1:] > 0) & (counts[:-1] > 0)
    rates = np.log((counts + 1e-9) / (visits + 1e-9))
    moves, weights = np.diff(rates, axis=0), counts[1:] * usable
    sums = weights.sum(axis=2, keepdims=True) + 1e-9
    apart = moves - (moves * weights).sum(axis=2, keepdims=True) / sums
    usable &= weights < 0.9999 * sums
    squares = (
        np.array([moves**2, apart**2 / (1 - weights / sums + 1e-9)])[:, usable] * weights[usable]
    )
    # A handful of small moves can be chance.
    return bool(
        usable.any() and np.median(squares, axis=1).min() < SMOOTH * min(usable.sum() / 12, 1) ** 2
    )


def differenced(history: History) -> History:
    """A total that was restated downwards counts from its lower value."""
    totals = {}
    for name in history.totals:
        lowest_ahead = np.minimum.accumulate(carried(history, name)[::-1])[::-1]
        totals[name] = np.diff(lowest_ahead, axis=0, prepend=0)
    result = replace(history, totals=totals)
    traffic, first = result.visits.sum(axis=(1, 2)), result.visits[0].sum(axis=0)
    is_old = len(traffic) > 2 and traffic[0] > OLD_START * np.median(traffic[1:])
    is_uneven = first.max() > 1.5 * first[first > 0].min(initial=np.inf)
    return result.only(slice(1, None)) if is_old and is_uneven else result
