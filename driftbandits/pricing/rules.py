"""A shop's rules, and the allowed price that is nearest to a wanted one.

Where they conflict, the order is: the margin, `low` and `high`, `max_change`, the ending.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.shop.base import Bools, Floats
from bandit_core import checks

INSIDE = 1e-12
"""Computed limits are drawn in by this share, so that they hold however a checker rounds."""


class Ladder(NamedTuple):
    """The prices (k·step + offset) / scale for whole k. The other three are whole too."""

    step: Floats | float
    offset: float
    scale: Floats | float

    def price(self, rung: Floats) -> Floats:
        return (rung * self.step + self.offset) / self.scale

    def rung(self, price: Floats) -> Floats:
        return np.round((price * self.scale - self.offset) / self.step)

    def nearest(self, wanted: Floats, low: Floats, high: Floats) -> tuple[Floats, Bools]:
        """The nearest price within bounds, and whether there is one."""
        bottom, top = self.rung(low), self.rung(high)
        bottom, top = bottom + (self.price(bottom) < low), top - (self.price(top) > high)
        return self.price(np.clip(self.rung(wanted), bottom, top)), bottom <= top


class Limits(NamedTuple):
    """By product. NaN is no limit."""

    last: Floats
    cost: Floats
    low: Floats
    high: Floats


class Ruling(NamedTuple):
    price: Floats
    rule: np.ndarray
    """The rule that kept each price from where it was wanted, or ""."""
    broken: dict[str, Bools]
    """By rule: where it had to yield."""


@dataclass(frozen=True)
class Rules:
    max_change: float | None
    ending: float | None
    min_margin: float | str
    """An amount, or a percentage of the cost such as "20%"."""

    def __post_init__(self) -> None:
        self.margin()
        for name, example in (("max_change", "0.1"), ("ending", ".99")):
            value = getattr(self, name)
            if value is None:
                continue
            if checks.number(name, value, 0) > 1 or (name == "ending" and value == 1):
                kind = "what follows the decimal mark" if name == "ending" else "a share"
                raise ValueError(f"{name} is {kind}, such as {example}, so it cannot be {value:g}")
        if self.ending is not None and abs(self.ending * 1e4 - round(self.ending * 1e4)) > 1e-3:
            raise ValueError(f"ending can have four decimals at most, not {self.ending}")

    def margin(self) -> tuple[float, float]:
        """The least margin as an amount and as a share of the cost. One of them is 0."""
        if not isinstance(self.min_margin, str):
            return checks.number("min_margin", self.min_margin, 0), 0.0
        if not (found := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(%?)", self.min_margin.strip())):
            raise ValueError(
                "min_margin is an amount, such as 0.5, or a percentage of the cost, such as 20%, "
                f"so it cannot be {self.min_margin!r}"
            )
        return (0.0, float(found[1]) / 100) if found[2] else (float(found[1]), 0.0)

    def smallest_move(self, last: Floats) -> Floats:
        """As a log ratio. A move that the ending makes too large counts as none."""
        move = (1 if self.ending is not None else 0.01) / last
        return np.log1p(np.where(move <= (self.max_change or 0.1), move, 0))

    def apply(self, wanted: Floats, limits: Limits, coins: Ladder) -> Ruling:
        amount, share = self.margin()
        floor = (limits.cost * (1 + share) + amount) * (1 + INSIDE * (amount + share > 0))
        step = np.nan if self.max_change is None else max(self.max_change - INSIDE, 0)
        low, high = np.fmax(floor, 1e-9), np.full(len(wanted), np.inf)
        bounds = (
            ("low", limits.low, np.nan),
            ("high", np.nan, limits.high),
            ("max_change", limits.last * (1 - step), limits.last * (1 + step)),
        )
        setters, broken = np.full((2, len(wanted)), "min_margin", object), {}
        for name, bottom, top in bounds:
            too_low, too_high = top < low, bottom > high
            broken[name] = yields = too_low | too_high
            setters[0, ~yields & (bottom > low)] = setters[1, ~yields & (top < high)] = name
            low = np.where(yields, low, np.fmax(low, bottom))
            high = np.where(yields, high, np.fmin(high, top))
            # A rule that must yield is still met as nearly as the earlier ones allow.
            wanted = np.where(too_low, 0, np.where(too_high, np.inf, wanted))
        price = np.clip(wanted, low, high)
        rule = np.where(price > wanted, setters[0], np.where(price < wanted, setters[1], ""))

        rounded, fits = coins.nearest(price, low, high)
        rounded = np.where(fits, rounded, price)
        if self.ending is not None:
            ended, fits = Ladder(1e4, round(self.ending * 1e4), 1e4).nearest(price, low, high)
            rule = np.where((rule == "") & fits & (ended != rounded), "ending", rule)
            rounded, broken["ending"] = np.where(fits, ended, rounded), ~fits & ~np.isnan(price)
        return Ruling(rounded, rule, broken)


def coins_of(last: Floats) -> Ladder:
    """Cents; whole numbers in a currency that has no others; more decimals for tiny prices."""
    known = last[~np.isnan(last)]
    if len(known) and (known % 1 == 0).all() and known.min() >= 100:
        return Ladder(1, 0, 1)
    is_fine = (last < 0.5) & (np.abs(last * 100 - np.round(last * 100)) > 1e-6)
    return Ladder(1, 0, 10 ** np.where(is_fine, 2 - np.floor(np.log10(last)), 2))
