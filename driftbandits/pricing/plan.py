"""The coming period: which products to price, and what is known about each."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from agents.shop.base import Floats
from bandit_envs.files.fields import Field, shared_mark
from bandit_envs.files.rows import Rows
from bandit_envs.shop.sales import names
from bandit_envs.shop.sales.lines import non_negative, products_of, promotions_of, required
from bandit_envs.shop.sales.panel import Panel

AMOUNTS = {"cost": names.COST, "low": names.LOW, "high": names.HIGH, "price": names.CURRENT_PRICE}
EXPECTED = (*names.PRODUCT, *names.COST, "low", "high", "promo")


@dataclass
class Plan:
    names: list[str]
    ids: list[Any]
    categories: list[str]
    values: dict[str, Floats] = field(default_factory=dict)
    """By column and row, with NaN for an empty cell."""

    def column(self, name: str) -> Floats:
        return self.values.get(name, np.full(len(self.names), np.nan))


def whole_catalogue(panel: Panel) -> Plan:
    return Plan(panel.names, panel.ids, panel.categories)


def read_plan(rows: Rows, panel: Panel) -> Plan:
    wanted = AMOUNTS | {"promo": names.PROMO, "category": names.CATEGORY}
    wanted |= {f"covariate {name}": (name,) for name in panel.covariates}
    wanted["covariate visits"] = names.VISITS
    places = {role: p for role, known in wanted.items() if (p := rows.find(*known)) is not None}
    product, *others = rows.read(required(rows, names.PRODUCT), *places.values())
    if not len(product):
        raise ValueError(f"{rows.title} has no products")
    fields = dict(zip(places, others, strict=True))
    codes, labels, ids = products_of(product)
    is_first = np.zeros(len(codes), bool)
    is_first[np.unique(codes, return_index=True)[1]] = True
    product.check(is_first, "is in the plan twice")

    plan = Plan([labels[c] for c in codes], [ids[c] for c in codes], [""] * len(codes))
    refuse_respelt(product, plan.names, panel.names)
    if (category := fields.pop("category", None)) is not None:
        groups, texts = category.labels()
        plan.categories = [texts[group] for group in groups]
    if "high" in fields and fields["high"].is_numeric:  # In a DataFrame, no limit may be infinity.
        cells = fields["high"].cells.astype(float)
        fields["high"] = replace(fields["high"], cells=np.where(np.isposinf(cells), np.nan, cells))
    mark = shared_mark([fields[role] for role in AMOUNTS if role in fields])
    for role, column in fields.items():
        if role == "promo":
            plan.values[role] = promotions_of(column)
        elif role == "covariate visits":
            plan.values[role] = np.log1p(non_negative(column, mark))
        else:
            plan.values[role] = (
                non_negative(column, mark) if role in AMOUNTS else column.flags(True)
            )
    for role in {"high", "price"} & fields.keys():
        fields[role].check(plan.column(role) != 0, "must be above 0, or empty")
    if "low" in fields:
        fields["low"].check(~(plan.column("low") > plan.column("high")), "is above the row's high")
    return plan


def refuse_respelt(product: Field, planned: list[str], sold: list[str]) -> None:
    """A spreadsheet turns 007 into 7. That product is not new, but nor can we be sure it is 007."""

    def plain(name: str) -> str:
        return name.casefold().lstrip("0")

    known = set(sold)
    unplanned = {plain(name): name for name in known.difference(planned)}
    for row, name in enumerate(planned):
        if name not in known and plain(name) in unplanned:
            raise product.error(
                row, f"is {unplanned[plain(name)]!r} in the sales; write both alike"
            )
