"""The formats of click logs: Yahoo! R6A and R6B, and tables such as Open Bandit's."""

import functools
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from bandit_envs.clicks.visits import CHUNK, Visits, visits
from bandit_envs.files import dates, decimals
from bandit_envs.files.source import Source
from bandit_envs.files.table import MAX_LINE, Table

MAX_ARTICLES = 10_000
CHUNK_ARTICLES = 1 << 19
"""A chunk also ends when its pools hold this many."""
SAMPLE = 512

YAHOO_LINE = re.compile(rb"^\W*\d+\s+\S+\s+\S+\s+\|user\b", re.MULTILINE)
YAHOO_ID = re.compile(rb"\|([^ |]*)")
ARTICLE = (
    "item id",
    "article id",
    "arm id",
    "arm",
    "article",
    "item",
    "action",
    "shown",
    "variant",
)
CLICK = ("click", "clicked", "reward", "clicks", "converted", "conversion")
PROPENSITY = ("propensity score", "propensity", "pscore")
CLICKS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

Visit = tuple[Any, bool, frozenset | None]
"""The article shown, the click, and the pool if the file has one."""


class Reader:
    """One pass over a log. A subclass supplies `parse`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.numbers: dict[Any, int] = {}
        """Of the articles, by id."""
        self.malformed = 0
        self.first_malformed = ""
        self.sample: list[tuple[int, Any]] = []
        """Evenly spaced visits from the whole file: the line's number and its fields."""
        self._stride = 1

    def parse(self) -> Iterator[Visit]:
        raise NotImplementedError

    def times(self) -> list[list[float]]:
        """The times of the sample, NaN where unknown: one list for each way to read them."""
        raise NotImplementedError

    def reject(self, line: int, cause: str) -> None:
        self.malformed += 1
        self.first_malformed = self.first_malformed or f"line {line}, {cause}"

    def keep(self, line: int, fields: Any) -> int:
        """Add to the sample. Returns how many visits later the next is due."""
        self.sample.append((line, fields))
        if len(self.sample) > 2 * SAMPLE:
            self.sample, self._stride = self.sample[::2], 2 * self._stride
        return self._stride

    def chunks(self) -> Iterator[Visits]:
        numbers, parsed = self.numbers, self.parse()
        while True:
            shown, clicks, pool_of = [], [], []
            pools: list[np.ndarray] = []
            latest, held = None, 0
            for article, click, pool in itertools.islice(parsed, CHUNK):
                if pool is not latest and pool:
                    ids = [numbers.setdefault(member, len(numbers)) for member in pool]
                    pools.append(np.array(ids, np.int16 if len(numbers) <= MAX_ARTICLES else int))
                    latest, held = pool, held + len(pool)
                shown.append(numbers.setdefault(article, len(numbers)))
                clicks.append(click)
                pool_of.append(len(pools) - 1)
                if held > CHUNK_ARTICLES:
                    break
            if len(numbers) > MAX_ARTICLES:
                raise ValueError(
                    f"{self.source.name} is over the limit of {MAX_ARTICLES:,} articles"
                )
            if not shown:
                return
            yield visits(shown, clicks, pool_of, pools)


class YahooReader(Reader):
    """`time shown click |user features |article features |article ...`. Features are not read."""

    def parse(self) -> Iterator[Visit]:
        pool_in = PoolReader(YAHOO_ID.findall)
        due = 1
        with self.source.open() as file, io.BufferedReader(file, 1 << 20) as lines:  # type: ignore[type-var]
            next_line = functools.partial(lines.readline, MAX_LINE)
            for number, line in enumerate(iter(next_line, b""), 1):
                head, _, rest = line.partition(b"|user")
                fields = head.removeprefix(b"\xef\xbb\xbf").split()
                pool = pool_in(rest[rest.find(b"|") :].rstrip())
                if len(fields) != 3 or not pool or b"user" in pool or not fields[0].isdigit():
                    if line.strip():
                        self.reject(number, "is not 'time article click |user ... |article ...'")
                elif fields[2] not in (b"0", b"1"):
                    self.reject(number, "has a click that is neither 0 nor 1")
                elif fields[1] not in pool:
                    self.reject(number, "shows an article that is not in its pool")
                else:
                    due -= 1
                    if due == 0:
                        due = self.keep(number, fields[0])
                    yield fields[1], fields[2] == b"1", pool

    def times(self) -> list[list[float]]:
        return [[float(time) for _, time in self.sample]]


class TableReader(Reader):
    """A row for each visit, with its article and click, and perhaps its time and pool."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.table = Table(source, [*ARTICLE, *CLICK, *PROPENSITY, *dates.NAMES, "pool"])

    def parse(self) -> Iterator[Visit]:
        table = self.table
        at_article, at_click = table.require(*ARTICLE), table.require(*CLICK)
        at_pool, width = table.find("pool"), len(table.names)
        pool_in = PoolReader(split_pool)
        due = 1
        for line, cells in table.rows():
            article, click = article_id(cells[at_article]), clicked(cells[at_click])
            pool = None if at_pool is None else pool_in(cells[at_pool])
            if len(cells) > width and table.overfull(cells):
                self.reject(line, "has more cells than the header")
            elif not article:
                self.reject(line, "names no article")
            elif click is None:
                self.reject(line, f"has the click {cells[at_click]!r:.40}, which is not 0 or 1")
            elif pool is not None and article not in pool:
                self.reject(line, "shows an article that is not in its pool")
            else:
                due -= 1
                if due == 0:
                    due = self.keep(line, cells)
                yield article, click, pool
        self.check_propensities()

    def check_propensities(self) -> None:
        place = self.table.find(*PROPENSITY)
        if place is None:
            return
        for line, cells in self.sample:
            chance = decimals.value(cells[place].replace(",", "."), ".")
            if 1e-9 < chance <= 1 and abs(chance * round(1 / chance) - 1) > 0.03:
                cause = f"the propensity {chance:g} is not 1 / n; replay needs a uniform random log"
                raise self.source.error(line, cause)

    def times(self) -> list[list[float]]:
        places = self.table.time_columns()
        texts = [" ".join(cells[place].strip() for place in places) for _, cells in self.sample]
        if 2 * sum(map(dates.is_number, texts)) > len(texts):
            return [[decimals.value(text, mark) for text in texts] for mark in ".,"]
        return [[dates.moment(text, order) for text in texts] for order in (True, False)]


class PoolReader:
    """The pool in a piece of a line. It is the same object for as long as the pool lasts."""

    def __init__(self, split: Callable[[Any], Iterable]) -> None:
        self.split = split
        self.text: Any = None
        self.pool: frozenset = frozenset()

    def __call__(self, text: Any) -> frozenset:
        if text != self.text:
            self.text, pool = text, frozenset(self.split(text))
            if pool != self.pool:
                self.pool = pool
        return self.pool


def split_pool(cell: str) -> list[str]:
    """Ids between bars, semicolons or commas, or else between spaces."""
    parts = re.split("[|;,]", cell.strip("[] "))
    if len(parts) == 1:
        parts = parts[0].split()
    ids = (article_id(part.strip("'\" ")) for part in parts)
    return list(filter(None, ids))


@functools.lru_cache(maxsize=MAX_ARTICLES)
def article_id(cell: str) -> str:
    """The same for 14 and 14.0, and however an accent is encoded."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", unicodedata.normalize("NFKC", cell).strip())


@functools.lru_cache(maxsize=64)
def clicked(cell: str) -> bool | None:
    text = cell.strip().lower()
    number = decimals.value(text.replace(",", "."), ".")
    return CLICKS.get(text if math.isnan(number) else f"{number:g}")


def reader_for(source: Source) -> Reader:
    with source.open() as file:
        is_yahoo = YAHOO_LINE.search(file.read(1 << 16))
    return YahooReader(source) if is_yahoo else TableReader(source)
