"""Refuse a sheet whose rows one agent must not pool: several products, or totals over visits."""

import numpy as np

from bandit_envs.arrays import Floats
from bandit_envs.files.column import TEXT, Column
from bandit_envs.files.layout import key, words
from bandit_envs.files.meanings import COUNTS, counts_visits, divides
from driftbandits.labels import fold

PRODUCT = {"product", "sku", "item", "article", "asin", "ean", "upc", "gtin", "listing"}
IDENTITY = {"id", "no", "nr", "number", "code", "name", "title"}
"""What may stand beside such a word in the name of a column of products."""
ONE_EACH = (
    "An agent learns about one product: give the table to `driftbandits price`, or make an agent "
    "and a file for each product"
)
ELSE = ". If the rows do belong together, remove the column"
ONE_VISIT = (
    "An agent takes each row for one visit, so it would favour whatever had the most traffic: "
    "give the totals to `driftbandits split`, or give a row for each visit"
)


def check_products(others: list[Column], arms: Column | None) -> None:
    """A column of products must hold one, unless it only names what each arm shows."""
    for column in others:
        named = words(column.name) - IDENTITY
        is_joined = any(key(column.name) == a + b for a in PRODUCT for b in IDENTITY)
        if is_joined or (named and named <= PRODUCT):
            known = ~column.gaps()
            products = column.only(known)
            spelt = {text: fold(text).rstrip(".") for text in set(products)}
            names = np.array([spelt[text] for text in products], TEXT)
            arm = np.zeros(len(names), int) if arms is None else arms.only(known).codes()
            _, first_row = np.unique(arm, return_index=True)
            is_same = names == names[first_row[arm]]
            products.check(is_same, f"is a second product. {ONE_EACH}{ELSE}")


def check_prices(others: list[Column], prices: Floats, times: Floats | None) -> None:
    check_traffic(others, prices, np.zeros(len(prices)) if times is None else times)
    if times is not None:
        check_series(others, prices, times)


def check_series(others: list[Column], prices: Floats, times: Floats) -> None:
    """Products under any other name show as series side by side, at prices that never meet."""
    for column in others:
        if divides(column, times):
            codes = column.codes()
            lows, highs = np.full((2, codes.max() + 1), [[np.inf], [-np.inf]])
            np.minimum.at(lows, codes, prices)
            np.maximum.at(highs, codes, prices)
            if lows.max() > highs.min() and not np.array_equal(column.glance(), prices):
                cause = "starts a second series of prices, as another product would"
                column.check(codes == 0, f"{cause}. {ONE_EACH}{ELSE}")


def check_visits(
    others: list[Column], arms: Column | None, rewards: Floats, times: Floats | None
) -> None:
    """A row for an arm must be one visit."""
    are_totals = bool((rewards > 1).any())
    is_panel = are_totals and arms is not None and times is not None and divides(arms, times)
    for column in others:
        counts = column.glance()
        if (
            counts_visits(column)
            or (are_totals and words(column.name) & COUNTS and (counts >= rewards).all())
            or (is_panel and arms is not None and exposes(counts, arms, rewards))
        ):
            column.check(~(counts > 1), f"makes the row a total over many visits. {ONE_VISIT}")


def exposes(counts: Floats, arms: Column, rewards: Floats) -> bool:
    """Whether these could be the visits behind the rewards, and differ from arm to arm."""
    if (counts % 1).any() or (rewards % 1).any() or not (counts > rewards).all():
        return False
    means = np.bincount(arms.codes(), counts) / np.bincount(arms.codes())
    return bool(means.max() > 1.2 * means.min() and (np.diff(counts) != 1).any())


def check_traffic(others: list[Column], prices: Floats, times: Floats) -> None:
    """A price's row may be a period's total, but prices tried side by side need like traffic."""
    for column in filter(counts_visits, others):
        _, first_row, moment = np.unique(times, return_index=True, return_inverse=True)
        counts, first = column.glance(), first_row[moment]
        is_uneven = np.maximum(counts, counts[first]) > 1.5 * np.minimum(counts, counts[first])
        if 2 * (is_uneven & (prices != prices[first])).sum() > len(prices) - len(first_row):
            cause = "is far from the traffic at another price, so their totals cannot be compared"
            column.check(~is_uneven, f"{cause}: give rewards per visit, and remove the column")
