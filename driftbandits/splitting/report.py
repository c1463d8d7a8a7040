"""The page that explains a split."""

from typing import Any

import numpy as np

from driftbandits.splitting import pictures
from driftbandits.splitting.gain import Gain, gain_over
from driftbandits.splitting.hindsight import Hindsight
from driftbandits.splitting.plan import Plan
from evaluation import report
from evaluation.text import printable

MAX_SEGMENTS, MAX_ARMS, MAX_CHANGES = 12, 30, 15
"""The page shows the largest segments, the arms with the most weight, and the surest changes."""


def page(plan: Plan) -> str:
    history, past = plan.history, plan.hindsight
    traffic = history.visits.sum(axis=(0, 2))
    largest = sorted(np.argsort(-traffic, kind="stable")[:MAX_SEGMENTS].tolist())
    colours = pictures.palette(history.visits.sum(axis=(0, 1)), plan.offered.max(axis=0))
    leads = past.leads() if past else None
    sections = []
    for segment in largest:
        drawn = {}
        if past and leads is not None and len(history.times) > 1:
            drawn = {
                "weights": pictures.weights(history, segment, colours),
                "rates": pictures.rates(past, leads, segment, colours),
                "level": pictures.level(past, leads, segment),
            }
        sections.append(arms_of(plan, segment, colours) | {"pictures": drawn})
    return report.render(
        "split.html",
        metric=history.metric,
        span=span(plan),
        notes=notes(plan),
        gains=gains(plan, past) if past else None,
        changes=changes(past) if past else None,
        sections=sections,
        other_segments=len(traffic) - len(largest),
    )


def span(plan: Plan) -> str:
    history = plan.history
    if not len(history.times):
        return "There are no results yet, so the split is even."
    outcome = f"{history.outcome.sum():,.0f} " + {"revenue": "in revenue"}.get(
        history.metric, "conversions"
    )
    dates = f", from {history.when(0)} to {history.when(-1)}" if len(history.times) > 1 else ""
    return f"{history.visits.sum():,.0f} visits and {outcome}{dates}."


def notes(plan: Plan) -> list[str]:
    found = []
    if plan.control:
        control = name(plan.history.arms[plan.control.arm])
        found.append(f"“{control}” keeps a fixed {percent(plan.control.share)}.")
    if plan.floor:
        found.append(f"No {'other ' * bool(plan.control)}arm gets less than {percent(plan.floor)}.")
    if wait := plan.model.lag.mean_wait:
        found.append(f"Conversions seem to be booked about {wait:.1f} periods after their visits.")
    return found


def arms_of(plan: Plan, segment: int, colours: list[str]) -> dict[str, Any]:
    """A segment's table, with the arms that have left at its end."""
    history, label = plan.history, plan.history.segments[segment]
    table = plan.table if label is None else plan.table[plan.table["segment"] == label]
    places = {arm: place for place, arm in enumerate(history.arms)}
    rate = percent if history.metric == "conversions" else lambda value: f"{value:,.4g}"
    rows, keys = [], []
    for row in table.sort_values("weight", ascending=False, kind="stable")[:MAX_ARMS].itertuples():
        cells = {"Arm": name(row.arm), "Next weight": percent(row.weight)}
        cells["Chance of being best"] = chance(row.chance_best)
        if np.isfinite(row.rate):
            cells["Rate now"] = rate(row.rate)
            cells["90% interval"] = f"{rate(row.rate_low)} to {rate(row.rate_high)}"
        rows.append(cells)
        keys.append(places[row.arm])
    gone = np.flatnonzero(history.listed[:, segment].any(axis=0) & ~plan.offered[segment])
    for arm in gone[: MAX_ARMS - len(rows)].tolist():
        rows.append({"Arm": name(history.arms[arm]), "Next weight": "not on offer"})
        keys.append(arm)
    for cells, arm in zip(rows, keys, strict=True):
        cells["Visits so far"] = f"{history.visits[:, segment, arm].sum():,.0f}"
    columns = [
        "Arm",
        "Next weight",
        "Chance of being best",
        "Rate now",
        "90% interval",
        "Visits so far",
    ]
    return {
        "title": "The arms" if label is None else f"Segment {name(label)}",
        "table": {"columns": columns, "rows": rows},
        "colours": [colours[arm] for arm in keys],
        "others": max(len(table) - MAX_ARMS, 0),
    }


def gains(plan: Plan, past: Hindsight) -> dict[str, Any]:
    def row(over: str, gain: Gain) -> dict[str, str]:
        cells = {"Compared with": over, "Gain": f"{gain.amount:+z,.0f}"}
        cells["90% interval"] = f"{gain.low:+z,.0f} to {gain.high:+z,.0f}"
        if gain.baseline > 0:
            lift, low, high = (f"{value / gain.baseline:+z.1%}" for value in gain[:3])
            cells["As a share"] = f"{lift} ({low} to {high})"
        return cells

    arms = plan.history.arms
    rows = [row("An even split", gain_over(past.live, past))]
    named = [
        place
        for place, arm in enumerate(arms)
        if str(arm).lower() in ("control", "original", "baseline")
    ]
    for control in [plan.control.arm] if plan.control else named[:1]:
        alone = past.live & (np.arange(len(arms)) == control)
        if alone.any():
            rows.append(row(f"Showing only “{name(arms[control])}”", gain_over(alone, past)))
    return {"columns": ["Compared with", "Gain", "90% interval", "As a share"], "rows": rows}


def changes(past: Hindsight) -> dict[str, Any]:
    history, found = past.history, past.changes()
    rows = [
        {
            "About": history.when(change.period),
            "Segment": name(history.segments[change.segment]),
            "Arm": name(history.arms[change.arm]),
            "Against the other arms": f"{change.ratio - 1:+.0%}",
        }
        for change in sorted(found[:MAX_CHANGES])
    ]
    columns = [
        "About",
        *["Segment"] * (history.segments != [None]),
        "Arm",
        "Against the other arms",
    ]
    return {"columns": columns, "rows": rows, "others": max(len(found) - MAX_CHANGES, 0)}


def name(label: object) -> str:
    return printable(str(label))


def percent(share: float) -> str:
    return f"{100 * share:.{2 if share >= 1e-4 or not share else 4}f}%"


def chance(value: float) -> str:
    return "over 99%" if value > 0.99 else "under 1%" if value < 0.01 else f"{value:.0%}"
