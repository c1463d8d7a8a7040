"""The Yahoo! R6A and R6B click logs."""

import functools
import io
import re
from collections.abc import Iterator

from bandit_envs.clicks.reader import PoolReader, Reader, Visit
from bandit_envs.files.source import Source
from bandit_envs.files.table import MAX_LINE

YAHOO_LINE = re.compile(rb"^\W*\d+\s+\S+\s+\S+\s+\|user\b", re.MULTILINE)
YAHOO_ID = re.compile(rb"\|([^ |]+)")


def is_yahoo(source: Source) -> bool:
    with source.open() as file:
        return bool(YAHOO_LINE.search(file.read(1 << 16)))


class YahooReader(Reader[bytes]):
    """`time shown click |user features |article features |article ...`. Features are not read."""

    def parse(self) -> Iterator[Visit[bytes]]:
        pool_in = PoolReader[bytes](lambda text: YAHOO_ID.findall(text.rstrip()))
        due = 1
        with self.source.open() as file, io.BufferedReader(file, 1 << 20) as lines:  # type: ignore[type-var]
            next_line = functools.partial(lines.readline, MAX_LINE)
            for number, line in enumerate(iter(next_line, b""), 1):
                user = line.find(b"|user")
                fields = line[:user].removeprefix(b"\xef\xbb\xbf").split()
                pool = pool_in(line[line.find(b"|", user + 1) :])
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
                        due = self.keep(number, fields)
                    yield fields[1], fields[2] == b"1", pool

    def times(self) -> list[list[float]]:
        return [[float(fields[0]) for _, fields in self.sample]]
