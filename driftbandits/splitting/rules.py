"""What the user lays down: the arms on offer, a floor, and a control with a fixed share."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from agents.traffic.tracker.allocation import with_floor
from bandit_core import checks
from bandit_envs.arrays import Bools, Floats
from bandit_envs.files.fields import as_text
from driftbandits.labels import fold
from driftbandits.splitting.columns import say
from driftbandits.splitting.history import History

CONTROL_SHARE = 0.1
GONE_DAYS, GONE_VISITS = 3, 20
"""An arm is gone if it has had no rows for so long, though its weight was worth so many visits."""


class Control(NamedTuple):
    arm: int
    share: float


def place_of(arm: object, arms: list[Any]) -> int | None:
    """By its text, so 7 finds "7"; and in any letter case that is not ambiguous."""
    text, texts = as_text(arm), list(map(as_text, arms))
    if text in texts:
        return texts.index(text)
    similar = [place for place, other in enumerate(texts) if fold(other) == fold(text)]
    return similar[0] if len(similar) == 1 else None


def with_listed(history: History, arms: Iterable[Any]) -> tuple[History, dict[int, Any]]:
    """The history with room for the new arms, and by place the arms as the user spelt them."""
    if isinstance(arms, str) or not isinstance(arms, Iterable):
        raise TypeError(f"arms must be a list of names, not {arms!r}")
    listed: dict[int, Any] = {}
    new: dict[str, Any] = {}
    known = {as_text(arm): place for place, arm in enumerate(history.arms)}
    wanted = [(as_text(arm), arm) for arm in arms]
    exact = {known[text] for text, _ in wanted if text in known}
    for text, arm in wanted:
        place = known.get(text)
        if place is None and (place := place_of(arm, history.arms)) in (None, *exact):
            place = len(known) + len(new)
        if not text or place in listed or text in new:
            raise ValueError(f"each arm needs a name of its own, and {arm!r} is not one")
        assert place is not None
        listed[place] = arm
        if place >= len(known):
            new[text] = arm
    if not listed:
        raise ValueError("arms must list at least one arm")
    if known and len(new) == len(listed):
        say(f"No listed arm is in the table, whose arms are {', '.join(known):.200}.")
    return history.with_arms(list(new.values())), listed


def still_offered(history: History, weights: Floats) -> Bools:
    """By segment and arm. An arm with a tiny weight may well have no rows for a while."""
    since = ~np.logical_or.accumulate(history.listed[::-1])[::-1]
    traffic = history.visits.sum(axis=2, keepdims=True)
    days = (since * (traffic > 0) * history.days.clip(max=1)[:, None, None]).sum(axis=0)
    owed = weights * (since * traffic).sum(axis=0)
    return (days < GONE_DAYS - 1e-6) | (owed < GONE_VISITS)


def control_of(control: Any, share: float | None, arms: list[Any]) -> Control | None:
    """From an arm, `(arm, share)` or `{arm: share}`."""
    if control is None:
        if share is not None:
            raise ValueError("a control's share needs a control: name its arm")
        return None
    if isinstance(control, Mapping | tuple | list):
        pairs = list(control.items()) if isinstance(control, Mapping) else [control]
        if len(pairs) != 1 or len(pairs[0]) != 2 or share is not None:
            raise ValueError(f"give one control and one share, as in {{'A': 0.1}}, not {control!r}")
        control, share = pairs[0]
    if (place := place_of(control, arms)) is None:
        raise ValueError(checks.unknown("control", control, map(as_text, arms)))
    share = CONTROL_SHARE if share is None else share
    return Control(place, checks.number("the control's share", share, above=0, below=1))


def obeyed(weights: Floats, free: Bools, floor: float, control: Control | None) -> Floats:
    """`weights` are those of the `free` arms among themselves. The floor is not for the control."""
    room, count = 1 - (control.share if control else 0), int(free.sum(axis=1).max())
    if floor * count > room + 1e-12:
        raise ValueError(
            f"a floor of {floor:g} for {count} arms is more than the {room:g} to share"
        )
    weights = with_floor(room * weights, np.where(free, floor, 0))
    if control:
        weights[:, control.arm] = np.where(free.any(axis=1), control.share, 1)
    return weights
