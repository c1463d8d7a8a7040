"""Exchange rates from a vendor's file or a plain table."""

import functools
from pathlib import Path

import numpy as np

from bandit_envs.arrays import Floats, Ints
from bandit_envs.files.column import Column, numbers
from bandit_envs.files.dates import DAY
from bandit_envs.files.decimals import NUMERIC
from bandit_envs.files.layout import key
from bandit_envs.files.meanings import divides
from bandit_envs.files.source import Source
from bandit_envs.files.table import Table
from bandit_envs.files.times import oldest_first, read_times
from bandit_envs.forex.columns import Places, find_places, open_rates

BUNDLED = Path(__file__).with_name("ecb.csv.gz")
"""An extract of the euro reference rates. Source: European Central Bank."""


@functools.lru_cache(maxsize=4)
def read_rates(
    source: Source, column: str | None, decimal: str | None, day_first: bool | None
) -> dict[str, Floats]:
    """Each series of the file by its name, oldest first and without gaps."""
    table = open_rates(source)
    places = find_places(table, column)
    wanted = [*places.quotes, *places.stamps, *places.pairs]
    read = dict(zip(wanted, table.read(*wanted), strict=True)) if places.quotes else {}
    quotes = [read[place] for place in places.quotes]
    if not places.one_series:
        quotes = [quote for quote in quotes if any(map(NUMERIC.match, quote))]
    if not quotes or not len(quotes[0]):
        raise ValueError(f"{source.name} holds no rates")
    stamps, pairs = ([read[place] for place in kind] for kind in (places.stamps, places.pairs))
    rates = numbers(quotes, decimal, gaps=True)
    for quote, values in zip(quotes, rates.T, strict=True):
        quote.check(~(values <= 0), "is not a rate: it must be above 0")
    times = read_times(stamps, day_first, decimal) if stamps else np.arange(float(len(rates)))

    is_column = column is not None and table.find(column) is not None
    groups = by_pair(pairs, None if is_column else column) if pairs else {"": np.arange(len(rates))}
    is_wide = len(quotes) > 1 and not places.one_series
    if is_wide and len(groups) > 1:
        raise ValueError(f"{source.name} has a row for each pair: name its rates' column 'rate'")
    series = {}
    for pair, rows in groups.items():
        rows = rows[oldest_first(times[rows])]
        if stamps:
            check_repeats(table, places, stamps[0], rows, times[rows], rates[rows])
        if is_wide:
            series = {quote.name: rates[rows, i] for i, quote in enumerate(quotes)}
        else:
            series[pair or " and ".join(quote.name for quote in quotes)] = middle(rates[rows])
    series = {name: values[~np.isnan(values)] for name, values in series.items()}
    if not is_column:
        for name, values in series.items():
            check_moves(source, name, values, is_guess=not places.one_series)
    return series


def middle(sides: Floats) -> Floats:
    """The mean of the bid and the ask. A tick may give only the one that moved."""
    known = ~np.isnan(sides)
    latest = np.maximum.accumulate(known * np.arange(len(sides))[:, None], axis=0)
    return np.take_along_axis(sides, latest, axis=0).mean(axis=1)[known.any(axis=1)]


def by_pair(pairs: list[Column], wanted: str | None) -> dict[str, Ints]:
    """The rows of each pair, in a file that names one on every row, in one column or several."""
    pairs = [column for column in pairs if (column.texts != column.texts[0]).any()] or pairs[:1]
    pairs[0].check(pairs[0].texts != "", "must name a currency or a pair")
    rows: dict[str, list[int]] = {}
    for row, parts in enumerate(zip(*pairs, strict=True)):
        rows.setdefault("/".join(parts).upper(), []).append(row)
    kept = [name for name in rows if wanted is None or key(name) == key(wanted)]
    if wanted and len(pairs) > 1:
        kept = kept or [name for name in rows if wanted.upper() in name.split("/")]
    if not kept:
        raise ValueError(f"{pairs[0].source.name} has no {wanted!r}, only {list(rows)!r:.300}")
    return {name: np.array(rows[name]) for name in kept}


def check_repeats(
    table: Table, places: Places, stamp: Column, rows: Ints, times: Floats, rates: Floats
) -> None:
    """Ticks may share a time. Two rates for one day, or series side by side, are an error."""
    differs = (np.abs(np.diff(rates, axis=0)) > 0).any(axis=1)
    repeats = rows[1:][differs & (np.diff(times) == 0)]
    if 4 * len(repeats) > len(rows):
        used = places.quotes + places.stamps
        unused = [place for place in range(len(table.names)) if place not in used]
        for column in table.read(*unused) if unused else []:
            if divides(column.only(rows), times):
                raise ValueError(
                    f"{table.source.name} has a series for each {column.name!r}: "
                    "name that column 'pair', or keep one series"
                )
    if len(repeats) and not (times % DAY).any():
        raise stamp.error(repeats[0], "comes twice, with different rates: keep one row")


def check_moves(source: Source, name: str, rates: Floats, is_guess: bool) -> None:
    """Refuse a series that leaps as volumes do. A guess that is all whole numbers may leap less."""
    move = np.expm1(np.median(np.abs(np.diff(np.log(rates))))) if len(rates) > 10 else 0
    if move > (0.05 if is_guess and not (rates % 1).any() else 0.5):
        raise ValueError(
            f"{name!r} in {source.name} does not look like a rate: it usually moves by {move:.0%} "
            "from row to row. Name the column of rates with column="
        )
