"""The rows of a sales table, checked and as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_envs.arrays import Floats, Ints
from bandit_envs.files.bulk import Progress
from bandit_envs.files.fields import Field, first_rows, shared_mark
from bandit_envs.files.rows import Rows
from bandit_envs.shop.sales import names
from bandit_envs.shop.sales.calendar import Calendar, calendar_of

EXPECTED = (*names.DATE, *names.PRODUCT, *names.PRICE, *names.UNITS, *names.COST)
MAX_COVARIATES = 20


@dataclass
class Lines:
    """Arrays by row, with NaN where a cell is empty, unless stated otherwise."""

    calendar: Calendar
    product: Ints
    names: list[str]
    """By product, sorted, so that the order of the rows does not matter."""
    ids: list[Any]
    """By product: its name as the table holds it, which in a DataFrame may be a number."""
    categories: list[str]
    """By product."""
    price: Floats
    units: Floats
    """NaN also for a return, which says nothing about the day's demand."""
    cost: Floats | None
    promo: Floats | None
    sold_out: Floats | None
    covariates: dict[str, Floats]


def read_lines(rows: Rows, covariates: Sequence[str], progress: Progress) -> Lines:
    if len(covariates) > MAX_COVARIATES:
        raise ValueError(f"there can be at most {MAX_COVARIATES} covariates")
    product, units = required(rows, names.PRODUCT), required(rows, names.UNITS)
    revenue = rows.find(*names.REVENUE) if rows.find(*names.PRICE) is None else None
    price = required(rows, names.PRICE) if revenue is None else revenue
    stamps = rows.time_columns(*names.DATE) or [required(rows, names.DATE + names.PERIOD)]
    cost, promo, stock, out, visits, category = (
        rows.find(*group)
        for group in (
            *(names.COST, names.PROMO, names.IN_STOCK),
            *(names.SOLD_OUT, names.VISITS, names.CATEGORY),
        )
    )
    extras = {name: rows.require(name) for name in covariates}
    for name, place in extras.items():
        if place in (product, price, units, *stamps):
            raise ValueError(f"{name!r} is the product, price, units or date, not a covariate")
    extras = {name: place for name, place in extras.items() if place not in (promo, visits)}
    amounts = [p for p in (price, units, cost, visits) if p is not None]
    wanted = {product, *stamps, *amounts, promo, stock, out, category, *extras.values()}
    places = sorted(place for place in wanted if place is not None)
    fields = dict(zip(places, rows.read(*places, numeric=amounts, progress=progress), strict=True))
    if not len(fields[product]):
        raise ValueError(f"{rows.title} has no rows of sales")

    codes, labels, ids = products_of(fields[product])
    mark = shared_mark([fields[place] for place in amounts])
    sold = fields[units].numbers(gaps=True, mark=mark)
    paid = prices_of(fields[price], sold, mark, revenue is not None)
    lines = Lines(
        calendar=calendar_of(rows, [fields[place] for place in stamps], codes),
        product=codes,
        names=labels,
        ids=ids,
        categories=[""] * len(labels),
        price=paid,
        units=np.where(sold >= 0, sold, np.nan),
        cost=None if cost is None else costs_of(fields[cost], paid, sold, mark),
        promo=None if promo is None else promotions_of(fields[promo]),
        sold_out=None if out is None else fields[out].flags(gaps=True),
        covariates={name: fields[place].flags(gaps=True) for name, place in extras.items()},
    )
    if stock is not None:
        lines.sold_out = np.where(fields[stock].flags(gaps=True) < 1, 1.0, 0.0)
    if visits is not None:
        lines.covariates["visits"] = np.log1p(non_negative(fields[visits], mark))
    if category is not None:
        lines.categories = categories_of(fields[category], lines)
    return lines


def required(rows: Rows, known: Sequence[str]) -> int:
    """The place of a column. The message gives our name for it, and not all the others."""
    try:
        return rows.require(known[0]) if (place := rows.find(*known)) is None else place
    except ValueError as error:
        raise ValueError(f"{error}. Name a column with columns={{'ROLE': 'NAME'}}") from None


def products_of(field: Field) -> tuple[Ints, list[str], list[Any]]:
    codes, labels = field.labels()
    field.check(np.array([bool(label) for label in labels])[codes], "should name a product")
    order = np.argsort(np.array(labels, object))
    ids = field.cells[first_rows(codes)].tolist() if field.is_numeric else labels
    return np.argsort(order)[codes], [labels[k] for k in order], [ids[k] for k in order]


def prices_of(field: Field, units: Floats, mark: str, are_totals: bool) -> Floats:
    """A row without a sale needs no price, and that of a return is not today's."""
    values = field.numbers(gaps=True, mark=mark)
    field.check(~(values < 0) | (units < 0), "is negative; a return has negative units")
    field.check((values > 0) | ~(units > 0), "must be above 0 in a row that sold something")
    if are_totals:
        values /= np.where(units > 0, units, np.nan)
    return np.where((values > 0) & ~(units < 0), values, np.nan)


def costs_of(field: Field, price: Floats, units: Floats, mark: str) -> Floats:
    cost = field.numbers(gaps=True, mark=mark)
    field.check(~(cost < 0) | (units < 0), "is negative")
    cost[units < 0] = np.nan
    rows = np.flatnonzero((cost > 0) & (units > 0))[:10_000]
    share, count = np.log(cost[rows] / price[rows]), np.log(units[rows])
    if len(rows) > 10 and np.std(share - count) < np.std(share) / 2:
        row = rows[count.argmax()]
        raise field.error(row, "grows with the units, like a total; give the cost of one unit")
    return cost


def promotions_of(field: Field) -> Floats:
    promo = field.flags(gaps=True)
    field.check(~(promo < 0), "is negative")
    return np.nan_to_num(promo)


def non_negative(field: Field, mark: str) -> Floats:
    values = field.numbers(gaps=True, mark=mark)
    field.check(~(values < 0), "is negative")
    return values


def categories_of(field: Field, lines: Lines) -> list[str]:
    """Each product's latest, of those that are filled in."""
    codes, labels = field.labels()
    filled = np.array([bool(label) for label in labels])[codes]
    order = np.argsort(np.array(labels, object))
    latest = np.zeros(len(lines.names), np.int64)
    rank = (lines.calendar.rows + 1) * filled * len(labels) + np.argsort(order)[codes]
    np.maximum.at(latest, lines.product, rank)
    return [labels[code] for code in order[latest % len(labels)]]
