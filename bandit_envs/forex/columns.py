"""Which columns of a file hold its rates, times and currency pairs, judged by its first rows."""

from typing import NamedTuple

import numpy as np

from bandit_envs.files import dates, times
from bandit_envs.files.column import Column
from bandit_envs.files.decimals import NUMERIC
from bandit_envs.files.layout import key, words
from bandit_envs.files.source import Source
from bandit_envs.files.table import Table

RATE = (
    "close",
    "closing price",
    "last",
    "mid",
    "rate",
    "exchange rate",
    "price",
    "obs value",
    "adj close",
)
PAIR = ("pair", "symbol", "ticker", "currency")
PAIR_WORDS = {*PAIR, "ccy", "instrument", "base", "quote", "from", "to"}
NOT_RATES = {"", "index", "id", "row", "spread", "flags", *times.PARTS}
VOLUME_WORDS = {"volume", "vol", "tickvol", "trades", "count", "change"}
BARS = ["open", "high", "low", "close"]
UNNAMED = {1: ["rate"], 2: ["bid", "ask"], 3: ["bid", "ask"], 4: BARS, 5: BARS, 6: BARS, 7: BARS}
"""In a file with no header, by how many columns follow the time. The rest are volumes."""


class Places(NamedTuple):
    quotes: list[int]
    one_series: bool
    """Whether the quotes are the bid and ask, or the one rate, rather than a series each."""
    stamps: list[int]
    pairs: list[int]


def open_rates(source: Source) -> Table:
    """The table, with a name for each column of rates."""
    table = Table(source, [*times.NAMES, *RATE, "bid", "ask"])
    if not any(table.names):
        table.rename(vendor_names(table.head))
        if not any(table.names) or misfit(table):
            raise ValueError(
                f"{source.name} needs a header, such as 'date,rate': its columns are not "
                "a time and then a rate, a bid and an ask, or an open, high, low and close"
            )
    elif "Close" in table.names[1:]:
        join_header(table)
    if cause := misfit(table):
        raise ValueError(f"{source.name} {cause}; check that each name stands above its column")
    return table


def vendor_names(head: list[Column]) -> list[str]:
    """As HistData, MetaTrader and TrueFX leave them out. All are empty if the columns differ."""
    names: list[str] = []
    if len(head) > 1:
        if not (NUMERIC.match(head[0].typical()) or dates.is_date(head[0].typical())):
            names.append("pair")
        stamp, *rest = head[len(names) :]
        if dates.is_number(stamp.typical()) and not may_be_times(stamp):
            return [""] * len(head)
        names += ["date", "time"] if rest and dates.is_clock(rest[0].typical()) else ["time"]
    if (quotes := UNNAMED.get(len(head) - len(names))) is None:
        return [""] * len(head)
    return (names + quotes + [""] * len(head))[: len(head)]


def may_be_times(column: Column) -> bool:
    values = column.glance()
    are_whole, are_large = not (values % 1).any(), values.min() > 20_000
    return are_large or (are_whole and 2 * len(np.unique(values)) > len(values))


def join_header(table: Table) -> None:
    """Below the kinds of price, yfinance writes a row of tickers, and one that names the dates."""
    names, skip = table.names, table.skip
    for row, line in enumerate(table.head[0].lines[:2]):
        first, *rest = (column.texts[row] for column in table.head)
        if first in ("Ticker", "") and all(rest) and not any(map(dates.is_number, rest)):
            if len(set(rest)) > 1:
                tickers = zip(names, [first, *rest], strict=True)
                names = [ticker if name == "Close" else "" for name, ticker in tickers]
        elif first not in ("Date", "Datetime") or any(rest):
            break
        names, skip = ["date", *names[1:]], line
    table.rename(names, skip)


def misfit(table: Table) -> str:
    """How the values of most rows belie the names, if they do."""
    named = {key(column.name): column for column in table.head}
    if {"low", "close", "high"} <= set(named):
        low, close, high = (named[name].glance() for name in ("low", "close", "high"))
        if 2 * np.count_nonzero((close < low) | (close > high)) > len(close):
            return "has closes that are not between the low and the high"
    if {"bid", "ask"} <= set(named):
        bid, ask = named["bid"].glance(), named["ask"].glance()
        widest = 0.25 if table.has_header else 0.03
        if 2 * np.count_nonzero(np.abs(ask - bid) > widest * bid) > len(bid):
            return "has bids that are far from the asks"
    return ""


def find_places(table: Table, column: str | None) -> Places:
    stamps = times.time_columns(table)
    pairs = [p for p, cells in enumerate(table.head) if names_pairs(cells) and p not in stamps]
    if column is not None and (not pairs or table.find(column) is not None):
        return Places([table.require(column)], True, stamps, pairs)
    named = [place for place in map(table.find, RATE) if place is not None]
    sides = [place for place in map(table.find, ("bid", "ask")) if place is not None]
    # Ticks have a column for the last trade, which is empty or 0 in a market of quotes.
    filled = [p for p in named if 2 * (table.head[p].glance() > 0).sum() > len(table.head[p])]
    if quotes := filled[:1] or (sides if len(sides) == 2 else named[:1]):
        return Places(quotes, True, stamps, pairs)
    taken = stamps + pairs + times.date_columns(table)
    others = [
        place
        for place, name in enumerate(table.names)
        if not (place in taken or key(name) in NOT_RATES or words(name) & VOLUME_WORDS)
    ]
    counters = [place for place in others if counts_rows(table.head[place])][: len(others) - 1]
    return Places([p for p in others if p not in counters], False, stamps or counters[:1], pairs)


def names_pairs(column: Column) -> bool:
    is_text = column.typical()[:1].isalpha()
    return key(column.name) in PAIR or (is_text and bool(words(column.name) & PAIR_WORDS))


def counts_rows(column: Column) -> bool:
    """Whole numbers that only rise or only fall are row numbers or times, not rates."""
    values = column.glance()
    directions = np.unique(np.sign(np.diff(values))).tolist()
    return len(values) > 4 and not (values % 1).any() and directions in ([1], [-1])
