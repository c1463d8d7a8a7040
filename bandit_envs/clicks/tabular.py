"""Click logs that are tables, such as Open Bandit's."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from bandit_envs.clicks.reader import MAX_ARTICLES, PoolReader, Reader, Visit
from bandit_envs.files import dates, decimals, times
from bandit_envs.files.column import GAPS
from bandit_envs.files.layout import key
from bandit_envs.files.meanings import counts_visits
from bandit_envs.files.source import Source
from bandit_envs.files.table import Table, gather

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
PROPENSITY = ("propensity score", "propensity", "pscore", "probability", "action prob")
CLICKS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class TableReader(Reader[str]):
    """A row for each visit, with its article and click, and perhaps its time, pool and chance."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.table = Table(source, [*ARTICLE, *CLICK, *PROPENSITY, *times.NAMES, "pool"])

    def parse(self) -> Iterator[Visit[str]]:
        table = self.table
        at_article, at_click = table.require(*ARTICLE), table.require(*CLICK)
        at_pool, width = table.find("pool"), len(table.names)
        at_chance = table.find(*PROPENSITY)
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
                if at_chance is not None:
                    if (chance := propensity(cells[at_chance])) is None:
                        cause = f"the propensity {cells[at_chance]!r:.40} is not in (0, 1]"
                        raise self.source.error(line, cause)
                    self.chances.append(chance)
                yield article, click, pool
        places = [place for place in range(width) if place not in (at_article, at_click)]
        sample = table.columns(places, *gather(self.sample, places))
        for column in filter(counts_visits, sample):
            column.check(~(column.glance() > 1), "counts visits, but replay needs a row for each")

    def times(self) -> list[list[float]]:
        places = times.time_columns(self.table)
        if len(places) > 1 or places != [self.table.find("day")]:
            # The number of an hour or a month may only describe the visit.
            head = self.table.head
            places = [
                place
                for place in places
                if key(head[place].name) not in times.PARTS or dates.is_date(head[place].typical())
            ]
        texts = [" ".join(cells[place].strip() for place in places) for _, cells in self.sample]
        if 2 * sum(map(dates.is_number, texts)) > len(texts):
            return [[decimals.value(text, mark) for text in texts] for mark in ".,"]
        readings = [[dates.moment(text, order) for text in texts] for order in (True, False)]
        if dates.is_clock(texts[0]):
            return [times.unwrapped(np.array(readings[0]), dates.DAY).tolist()]
        return readings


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


@functools.lru_cache(maxsize=4096)
def propensity(cell: str) -> float | None:
    """NaN if the cell is empty, and None if it holds no chance above 0."""
    if cell.strip().lower() in GAPS:
        return math.nan
    try:
        chance = float(cell)
    except ValueError:
        chance = decimals.value(cell.replace(",", "."), ".")
    return chance if 1e-30 < chance <= 1 else None
