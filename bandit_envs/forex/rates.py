"""Exchange rates from an ECB, Dukascopy, HistData or plain CSV file."""

import functools
from pathlib import Path

import numpy as np

from bandit_envs.arrays import Floats
from bandit_envs.files import dates
from bandit_envs.files.column import Column, numbers
from bandit_envs.files.decimals import NUMERIC
from bandit_envs.files.layout import key
from bandit_envs.files.source import Source
from bandit_envs.files.table import Table

BUNDLED = Path(__file__).with_name("ecb.csv.gz")
"""An extract of the euro reference rates. Source: European Central Bank."""

RATE = ("close", "closing price", "last", "mid", "rate", "exchange rate", "price", "obs value")
PAIR = ("pair", "symbol", "ticker", "currency")
NOT_RATES = ("", "volume", "vol", "index", "id", "row", "year", "month", "week")
BARS = ["open", "high", "low", "close", "volume"]
HEADERLESS = {
    1: ["rate"],
    2: ["time", "rate"],
    4: ["time", "bid", "ask", "volume"],
    6: ["time", *BARS],
    7: ["date", "time", *BARS],
}
"""By the number of columns. The last three are HistData's: ticks, bars, and bars for MetaTrader."""


@functools.lru_cache(maxsize=4)
def read_rates(
    source: Source, column: str | None, decimal: str | None, day_first: bool | None
) -> dict[str, Floats]:
    """Each series of the file by its name, oldest first and without gaps."""
    table = Table(source, [*dates.NAMES, *RATE, "bid", "ask"])
    if not any(table.names):
        if len(table.names) not in HEADERLESS:
            raise ValueError(f"{source.name} needs a header, such as 'date,rate'")
        table.names = HEADERLESS[len(table.names)]
    clocks, pair = table.time_columns(), table.find(*PAIR)
    pairs = [] if pair is None else [pair]
    places, one_series = rate_columns(table, None if pairs else column, clocks + pairs)
    columns = table.read(*places, *clocks, *pairs)
    quotes, stamps = columns[: len(places)], columns[len(places) :][: len(clocks)]
    if not one_series:
        quotes = [quote for quote in quotes if any(map(NUMERIC.match, quote))]
    if not quotes or not len(quotes[0]):
        raise ValueError(f"{source.name} holds no rates")
    rates = numbers(quotes, decimal, gaps=True)
    for quote, values in zip(quotes, rates.T, strict=True):
        quote.check(~(values <= 0), "is not a rate: it must be above 0")
    if one_series:
        series = {" and ".join(quote.name for quote in quotes): rates.mean(axis=1)}
    else:
        series = {quote.name: values for quote, values in zip(quotes, rates.T, strict=True)}
    times = (
        dates.joined(stamps, day_first, decimal) if stamps else np.arange(len(rates), dtype=float)
    )
    if not pairs:
        rows = in_order(np.arange(len(times)), times, rates, stamps)
        return {name: without_gaps(values[rows]) for name, values in series.items()}
    if len(series) > 1:
        raise ValueError(f"{source.name} has a row for each pair: name its rates' column 'rate'")
    [values] = series.values()
    return {
        name: without_gaps(values[in_order(rows, times, rates, stamps)])
        for name, rows in by_pair(columns[-1], column).items()
    }


def rate_columns(table: Table, column: str | None, taken: list[int]) -> tuple[list[int], bool]:
    """The columns to read, and whether they make one series rather than one each."""
    if column is not None:
        return [table.require(column)], True
    if (rate := table.find(*RATE)) is not None:
        return [rate], True
    if table.find("bid") is not None and table.find("ask") is not None:
        return [table.require("bid"), table.require("ask")], True
    others = [place for place, name in enumerate(table.names) if key(name) not in NOT_RATES]
    return [place for place in others if place not in taken], False


def by_pair(pairs: Column, wanted: str | None) -> dict[str, np.ndarray]:
    """The rows of each pair, in a file that names one on every row."""
    pairs.check(pairs.texts != "", "must name a currency or a pair")
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(pairs):
        rows.setdefault(name.upper(), []).append(row)
    kept = [name for name in rows if wanted is None or key(name) == key(wanted)]
    if not kept:
        raise ValueError(f"{pairs.source.name} has no {wanted!r}, only {list(rows)!r:.300}")
    return {name: np.array(rows[name]) for name in kept}


def in_order(rows: np.ndarray, times: Floats, rates: Floats, stamps: list[Column]) -> np.ndarray:
    """Ticks may share a time, and keep their order. Two rates for one day are an error."""
    rows = rows[dates.oldest_first(times[rows])]
    if stamps and not (times % dates.DAY).any():
        differs = (np.abs(np.diff(rates[rows], axis=0)) > 0).any(axis=1)
        repeats = rows[1:][differs & (np.diff(times[rows]) == 0)]
        if len(repeats):
            raise stamps[0].error(repeats[0], "comes twice, with different rates: keep one row")
    return rows


def without_gaps(values: Floats) -> Floats:
    return values[~np.isnan(values)]
