"""A table of results, as analytics tools export it, read into a `History`."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from bandit_envs.arrays import Ints
from bandit_envs.files.fields import Field, first_rows
from bandit_envs.files.layout import words
from bandit_envs.files.rows import Rows
from driftbandits.labels import fold
from driftbandits.splitting import columns, counts, cumulative
from driftbandits.splitting.history import History
from driftbandits.splitting.periods import periods

MAX_ARMS, MAX_CELLS, MAX_PERIOD_CELLS = 2000, 50_000_000, 100_000
"""A cell is an arm in a segment in a period."""
SUMMARIES = {"total", "totals", "grand total", "subtotal", "(not set)"}
"""Rows under these labels sum up other rows, or are of visitors outside the experiment."""
LARGEST_RESTATEMENT = 0.2


def read(rows: Rows, named: Mapping[str, str], metric: str | None, running: bool | None) -> History:
    places = columns.find_roles(rows, named, metric)
    stamps = columns.find_time(rows, named, places)
    amounts = [places[name] for name in counts.NAMES if name in places]
    every = without_summaries(rows.read(*places.values(), *stamps, numeric=amounts), list(places))
    fields, clocks = dict(zip(places, every, strict=False)), every[len(places) :]
    if "experiment" in fields:
        cause = "is a second experiment: split each one from its own rows, or name this the segment"
        fields["experiment"].check(fields["experiment"].labels()[0] == 0, cause)

    period, times, are_dates = periods(rows, clocks, len(every[0]))
    segment, segments = np.zeros_like(period), [None]
    if "segment" in fields:
        segment, segments = labelled(fields["segment"], period)
    arm, arms = labelled(fields["arm"], period * len(segments) + segment)
    shape = len(times), max(len(segments), 1), len(arms)
    require_size(rows.title, *shape)
    cells = (period * shape[1] + segment) * shape[2] + arm
    repeats = np.bincount(cells, minlength=int(np.prod(shape)))
    if not clocks and repeats.max(initial=0) > 1:
        raise columns.missing(rows, "date", ", since arms are compared within each period")

    has_others = len(rows.names) > len(every)
    values = counts.by_row(rows, fields, cells, repeats, has_others)
    totals = {
        name: np.bincount(cells, v, len(repeats)).astype(float).reshape(shape)
        for name, v in values.items()
    }
    history = History(
        times, are_dates, segments or [None], arms, totals, repeats.reshape(shape) > 0
    )
    if running is None and "visits" in fields:
        is_named = all(
            words(fields[name].name) & columns.CUMULATIVE for name in fields.keys() & totals
        )
        running = is_named or cumulative.looks_cumulative(history, rows.title)
    if running and len(cells):
        peaks = np.maximum.accumulate(history.visits)
        holds = (history.visits >= (1 - LARGEST_RESTATEMENT) * peaks).ravel()[cells]
        fields.get("visits", fields["arm"]).check(
            holds, "is less than before, so is not cumulative"
        )
        history = cumulative.differenced(history)
    has_begun = history.visits.sum(axis=(1, 2)).cumsum() > 0
    return (history if has_begun.all() else history.only(has_begun)).by_day_if_safe()


def without_summaries(fields: list[Field], roles: list[str]) -> list[Field]:
    """Less the rows of totals, and those with neither an arm nor a time."""
    arm, clocks = fields[roles.index("arm")], fields[len(roles) :][:1]
    labels = [arm, *clocks, *(fields[p] for p, role in enumerate(roles) if role == "segment")]
    dropped = np.zeros(len(arm), bool)
    for field in labels:
        if field.cells.dtype.kind not in "biufM":
            dropped |= np.isin(np.strings.lower(field.distinct.texts), list(SUMMARIES))[field.codes]
    if clocks and (unnamed := (arm.distinct.texts == "")[arm.codes]).any():
        dropped |= unnamed & clocks[0].gaps()
    return [field.only(~dropped) for field in fields] if dropped.any() else fields


def labelled(field: Field, slots: Ints) -> tuple[Ints, list[Any]]:
    """By row, a code; by code, its label, in natural order.

    Labels that differ only in letter case are one, in its commonest spelling, unless they meet in
    the same one of `slots`.
    """
    codes, texts = field.labels()
    field.check(np.array([bool(text) for text in texts], bool)[codes], "needs a name")
    labels = list(field.cells[first_rows(codes)].tolist()) if field.is_numeric else texts
    same, firsts = np.arange(len(texts)), dict[str, int]()
    for code in np.argsort(-np.bincount(codes), kind="stable").tolist():
        first = firsts.setdefault(fold(texts[code]), code)
        if first != code and not np.isin(slots[codes == code], slots[codes == first]).any():
            same[code] = first
    order = sorted(set(same.tolist()), key=lambda code: natural(texts[code]))
    ranks = np.zeros(len(texts), int)
    ranks[order] = np.arange(len(order))
    return ranks[same][codes], [labels[code] for code in order]


def natural(text: str) -> tuple[str, str]:
    """Sorts arm 2 before arm 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), fold(text)), text


def require_size(title: str, periods: int, segments: int, arms: int) -> None:
    if arms > MAX_ARMS:
        raise ValueError(f"{title} has {arms:,} arms; the limit is {MAX_ARMS:,}")
    if segments * arms > MAX_PERIOD_CELLS or periods * segments * arms > MAX_CELLS:
        raise ValueError(
            f"{title} has {arms:,} arms in {segments:,} segments over {periods:,} periods; the "
            f"limits are {MAX_PERIOD_CELLS:,} for arms × segments and {MAX_CELLS:,} for all three"
        )
