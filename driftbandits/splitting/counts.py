"""The visits, conversions and revenue that each row stands for."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bandit_envs.arrays import Floats, Ints
from bandit_envs.files.fields import NO, YES, Field
from bandit_envs.files.rows import Rows
from driftbandits.splitting import columns

NAMES = ("visits", "conversions", "revenue")
NO_COINCIDENCE = 50
"""Two rows of one arm and period hardly agree by chance in so many visits, and in all else."""


def by_row(
    rows: Rows, fields: Mapping[str, Field], cells: Ints, repeats: Ints, has_others: bool
) -> dict[str, Floats]:
    """A table without visits has a row for each visit.

    Args:
        cells: By row, a number for its period, segment and arm.
        repeats: By that number, how many rows have it.
        has_others: Whether there are columns that are not read, which may tell rows apart.
    """
    values = {name: numbers(name, fields[name]) for name in NAMES if name in fields}
    if "visits" not in values:
        return of_single_visits(rows, fields, values, repeats)
    visits = values["visits"]
    is_blank = np.isnan(list(values.values())).all(axis=0)
    fields["visits"].check(~np.isnan(visits) | is_blank, "is missing")
    earlier = visits
    for name, column in list(values.items())[1:]:
        fields[name].check(~(np.isnan(column) & (earlier > 0)), "is missing: write 0 for none")
        earlier = column
    values = {name: np.nan_to_num(column) for name, column in values.items()}
    visits, conversions = values["visits"], values.get("conversions")
    if conversions is None:
        fields["revenue"].check(
            (values["revenue"] == 0) | (visits > 0), "is revenue without a visit"
        )
    else:
        if repeats.max(initial=0) == 2 and are_flags(conversions, cells):
            values["conversions"] = conversions = conversions * visits
        if (excess := conversions > visits).any():
            row = int(excess.argmax())
            cause = f"is more conversions than visits ({visits[row]:,.10g})"
            advice = "count each late conversion for the date of its visit"
            raise fields["conversions"].error(row, f"{cause}. If the figures are right, {advice}")
    if repeats.max(initial=0) > 1 and not has_others:
        refuse_copies(fields["visits"], cells, values)
    return values


def numbers(name: str, field: Field) -> Floats:
    """NaN where the cell is empty."""
    if name == "revenue":
        values = field.numbers(gaps=True)
    elif name == "conversions" and holds_flags(field):
        values = field.flags(gaps=True)
    else:
        values = field.numbers(gaps=True, whole=True)
    field.check(~(values < 0), "is negative" + ": leave refunds out" * (name == "revenue"))
    return values


def holds_flags(field: Field) -> bool:
    """Whether any cell says yes or no in words."""
    texts = () if field.is_numeric else field.distinct
    return any(text.lower() in YES + NO for text in texts)


def of_single_visits(
    rows: Rows, fields: Mapping[str, Field], values: dict[str, Floats], repeats: Ints
) -> dict[str, Floats]:
    values = {name: np.nan_to_num(column) for name, column in values.items()}
    conversions = values.get("conversions", np.sign(values.get("revenue", np.zeros(0))))
    if len(conversions) > 1 and (
        conversions.all() or (repeats.max() == 1 and conversions.max() > 1)
    ):
        raise columns.missing(
            rows, "visits", ", unless it has a row for every visit, converted or not"
        )
    if "conversions" in fields:
        cause = "is more conversions than visits: with no column of visits, a row is one visit"
        fields["conversions"].check(conversions <= 1, cause)
    return values | {"visits": np.ones(len(conversions)), "conversions": conversions}


def are_flags(conversions: Floats, cells: Ints) -> bool:
    """Whether one row counts the visits that converted, and another those that did not."""
    is_binary = np.isin(conversions, (0, 1)).all()
    return bool(is_binary) and len(np.unique(2 * cells + conversions)) == len(cells)


def refuse_copies(visits: Field, cells: Ints, values: dict[str, Floats]) -> None:
    """Rows of one arm and period add up, but exports that overlap would count twice."""
    table = pd.DataFrame(values | {"cell": cells})
    is_copy = table.duplicated().to_numpy()
    is_sure = is_copy & (values["visits"] >= NO_COINCIDENCE)
    if is_sure.any() and not table["cell"][~is_copy].duplicated().any():
        visits.check(~is_sure, "is in a copy of an earlier row: remove it, or add the two up")
