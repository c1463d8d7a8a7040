"""A user's click log, checked and made ready for replay."""

import functools
import logging
import math
import multiprocessing
from collections.abc import Iterable, Iterator

import numpy as np

from bandit_envs.clicks.formats import Reader, reader_for
from bandit_envs.clicks.visits import DROPPED, Spool, Visits
from bandit_envs.files.source import Source


class Log:
    """The visits in order of time, each with its pool. Articles are numbered in order of id."""

    def __init__(self, source: Source) -> None:
        reader = reader_for(source)
        as_read = Spool(reader.chunks())
        self.name, self.malformed = source.name, reader.malformed
        self.complaint = ""
        if self.malformed:
            lines = "line" if self.malformed == 1 else "lines"
            self.complaint = (
                f"Skipped {self.malformed:,} malformed {lines} of {self.name!r}; "
                f"the first, {reader.first_malformed}."
            )
        self.visits = sum(len(chunk.shown) for chunk in as_read)
        if self.malformed >= self.visits:
            raise ValueError(f"{self.name} holds {self.visits:,} visits. {self.complaint}".strip())
        ids = [i if isinstance(i, str) else i.decode(errors="replace") for i in reader.numbers]
        order = in_order_of_id(ids, self.name)
        self.articles = [ids[number] for number in order]
        if len(ids) < 2:
            raise ValueError(f"{self.name} has only the article {ids[0]!r}: there is no choice")

        chunks: Iterable[Visits] = as_read
        if not as_read[0].pools:
            chunks = Spool(with_pools(as_read, len(ids)))
        if newest_first(reader):
            chunks = map(Visits.backwards, reversed(chunks))  # type: ignore[call-overload]
        self.spool = Spool(renumbered(chunk, np.argsort(order)) for chunk in chunks)
        self.largest_pool = max(len(pool) for chunk in self.spool for pool in chunk.pools)
        self.clicks = sum(int(chunk.clicks.sum()) for chunk in self.spool)
        self.check_uniform()

    def check_uniform(self) -> None:
        """Refuse a log that shows articles far more or less often than chance would."""
        count = len(self.articles)
        seen, expected = np.zeros(count), np.zeros(count)
        for chunk in self.spool:
            seen += np.bincount(chunk.shown, minlength=count)
            for pool, visits in zip(chunk.pools, np.bincount(chunk.pool_of), strict=True):
                expected[pool] += visits / len(pool)
        if 2 * sum(np.count_nonzero(c.pool_sizes() == 1) for c in self.spool) > self.visits:
            raise ValueError(f"{self.name} offers one article at a time; sort the log by time")
        gaps = np.abs(seen - expected)
        if gaps.sum() > 0.1 * self.visits + 3 * np.sqrt(expected).sum():
            worst = gaps.argmax()
            raise ValueError(
                f"{self.name} shows {self.articles[worst]!r} {seen[worst]:,.0f} times, where a "
                f"uniform random choice gives about {expected[worst]:,.0f}, so replay would be "
                "biased. If the articles on offer varied, list them in a column named 'pool'"
            )

    def margin(self) -> float:
        """The 95% sampling error of a click-through rate that is replayed from the whole log."""
        rate = (self.clicks + 1) / (self.visits + 2)
        return 1.96 * math.sqrt(rate * (1 - rate) * self.largest_pool / self.visits)


@functools.lru_cache(maxsize=8)
def read_log(source: Source) -> Log:
    log = Log(source)
    if log.complaint and multiprocessing.parent_process() is None:
        logging.getLogger("driftbandits").warning("%s", log.complaint)
    return log


class Thinned:
    """An iterator over a log, in which each visit is kept with a chance that grows with its pool.

    A visit matches the agent's choice with a chance of 1 / its pool's size, so all count equally.
    """

    def __init__(self, source: Source, keep: float, rng: np.random.Generator) -> None:
        self.source, self.keep, self.rng, self.done = source, keep, rng, 0

    def __next__(self) -> Visits:
        log = read_log(self.source)
        if self.done == len(log.spool):
            raise StopIteration
        chunk = log.spool[self.done]
        self.done += 1
        kept = self.rng.random(len(chunk.shown)) < self.keep * chunk.pool_sizes() / log.largest_pool
        kept[-1] |= self.done == len(log.spool)  # So that every episode has a step.
        return chunk._replace(shown=np.where(kept, chunk.shown, DROPPED).astype(np.int32))


def in_order_of_id(ids: list[str], name: str) -> list[int]:
    """Numbers come first, by value. Ids that may be slips for each other are an error."""
    alike: dict[str, str] = {}
    for article in ids:
        if (other := alike.setdefault(article.casefold().rstrip("."), article)) != article:
            raise ValueError(
                f"{name} has the articles {other!r:.60} and {article!r:.60}: spell them alike if "
                "they are one, or rename one if not"
            )
    keys = [(0, len(text), text) if text.isdigit() else (1, 0, text) for text in ids]
    return sorted(range(len(ids)), key=keys.__getitem__)


def renumbered(chunk: Visits, numbers: np.ndarray) -> Visits:
    pools = [numbers[pool].astype(np.int16) for pool in chunk.pools]
    return chunk._replace(shown=numbers[chunk.shown].astype(np.int32), pools=pools)


def with_pools(log: Spool, count: int) -> Iterator[Visits]:
    """For a log that names no pools: an article is on offer from its first showing to its last.

    One that is shown as near to an end of the log as chance explains is on offer up to that end.
    """
    first, last, seen, total = np.full(count, np.inf), np.zeros(count), np.zeros(count), 0
    for chunk in log:
        places = total + np.arange(len(chunk.shown), dtype=float)
        total += len(places)
        np.minimum.at(first, chunk.shown, places)
        np.maximum.at(last, chunk.shown, places)
        seen += np.bincount(chunk.shown, minlength=count)
    slack = 12 * np.where(seen > 3, (last - first + 1) / seen, total)
    first, ends = np.where(first < slack, 0, first), np.where(total - last < slack, total, last + 1)
    changes, total = np.union1d(first, ends), 0
    for chunk in log:
        places = total + np.arange(len(chunk.shown))
        total += len(places)
        era = changes.searchsorted(places, side="right") - 1
        starts = changes[era[0] : era[-1] + 1]
        pools = [np.flatnonzero((first <= at) & (at < ends)).astype(np.int16) for at in starts]
        yield chunk._replace(pool_of=(era - era[0]).astype(np.int32), pools=pools)


def newest_first(reader: Reader) -> bool:
    """Whether the log runs backwards. Apart from some jitter, it must run one way or the other."""
    for direction in (1, -1):
        for times in map(np.array, best_readings(reader)):
            known = np.flatnonzero(~np.isnan(times))
            moved = (direction * times[known]).argsort(kind="stable") - np.arange(len(known))
            if np.abs(moved).max(initial=0) <= len(known) // 20:
                return direction < 0
    first_fall = (np.diff(times[known]) < 0).argmax()
    line, _ = reader.sample[known[first_fall + 1]]
    raise reader.source.error(line, "the time goes back; sort the log by time")


def best_readings(reader: Reader) -> list[list[float]]:
    readings = reader.times()
    gaps = [np.isnan(times).sum() for times in readings]
    return [times for times, count in zip(readings, gaps, strict=True) if count == min(gaps)]
