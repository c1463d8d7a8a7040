"""Tables as people save them: any usual separator, titles above the header, empty rows.

    table = Table(path, expected=["action", "reward"])
    actions, rewards = table.read(table.require("action", "arm"), table.require("reward"))
    rewards.numbers()

Whatever cannot be read is a ValueError that names the file, the line and the value.
"""

import csv
import functools
import io
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from bandit_envs.arrays import Ints
from bandit_envs.files import binary
from bandit_envs.files.column import TEXT, Column
from bandit_envs.files.layout import SEPARATORS, find_layout, key
from bandit_envs.files.source import File, Source

MAX_BYTES = 2 * 10**9
MAX_CELLS = 100_000_000
"""The limits of `read`, which holds its columns in memory. `rows` has none."""
MAX_LINE = 1 << 22
HEAD_LINES, HEAD_CHARACTERS = 100, 1 << 18
CHUNK_CELLS = 20_000

Row = tuple[int, list[str]]
"""A line number, from 1, and the cells that start on that line."""


class Table:
    """A CSV file, plain, gzipped or zipped; the first sheet of a workbook; or a Parquet file.

    `expected` holds names that the header may have; they help to tell it from a title.
    """

    def __init__(self, file: File | Source, expected: Iterable[str] = ()) -> None:
        self.source = file if isinstance(file, Source) else Source.of(file)
        head: list[str] = []
        used = size = 0
        with self.lines() as lines:
            for line in lines:
                head.append(line)
                used, size = used + bool(line.strip(f'{SEPARATORS}"\r\n ')), size + len(line)
                if used == HEAD_LINES or (used > 5 and size > HEAD_CHARACTERS):
                    break
        if not used:
            raise ValueError(f"{self.source.name} is empty")
        # Under the wrong separator, a whole line is one cell.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        self.separator, self.names, self.skip = find_layout(head, expected)
        self.has_header = any(self.names)

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        name, encoding = self.source.name, self.source.encoding
        try:
            with self.source.open() as file, io.TextIOWrapper(file, encoding) as text:
                yield short_lines(text, self.source)
        except UnicodeError as error:
            raise ValueError(
                f"{name} is not {encoding.removesuffix('-sig').upper()} text: save it as "
                "'CSV UTF-8', or state its encoding, as in encoding='cp1252' or encoding='utf-16'"
            ) from error

    def find(self, *names: str) -> int | None:
        """The place of the column with the first of these names that the header has."""
        keys = [key(name) for name in self.names]
        for wanted in map(key, names):
            if keys.count(wanted) > 1:
                raise self.source.error(self.skip, f"two columns are named {wanted!r}; rename one")
            if wanted in keys:
                return keys.index(wanted)
        return None

    def require(self, *names: str) -> int:
        if (place := self.find(*names)) is None:
            found = f"its header is {self.names!r:.300}" if any(self.names) else "it has no header"
            if self.source.path.suffix.lower() in binary.WORKBOOKS:
                found += ", and only the first sheet is read"
            wanted = " or ".join(map(repr, names))
            raise ValueError(f"{self.source.name} needs a column named {wanted}; {found}")
        return place

    def rename(self, names: list[str], skip: int | None = None) -> None:
        """Give the columns other names, and perhaps start the data below another line."""
        self.names, self.skip = names, self.skip if skip is None else skip
        self.__dict__.pop("head", None)

    @functools.cached_property
    def head(self) -> list[Column]:
        """Every column's first rows."""
        places = range(len(self.names))
        with closing(self.rows()) as rows:
            first = itertools.islice(rows, min(HEAD_LINES, CHUNK_CELLS // len(places) + 5))
            return self.columns(places, *gather(list(first), places))

    def rows(self) -> Generator[Row, None, None]:
        """Each row's line and cells, less empty rows, comments and repeats of the header.

        Cells keep their trailing spaces. Short rows are padded; a long one is left for `overfull`.
        """
        width, first_name = len(self.names), self.names[0]
        with self.lines() as lines:
            data = itertools.islice(lines, self.skip, None)
            reader = csv.reader(data, delimiter=self.separator, skipinitialspace=True, strict=True)
            line = self.skip + 1
            try:
                for cells in reader:
                    # Most rows need no `is_data`. An empty first cell does: "" is in any string.
                    usual = len(cells) >= width and cells[0][:1] not in "#`\t\xa0\ufeff"
                    if (usual and cells[0].rstrip() != first_name) or self.is_data(cells):
                        yield line, cells
                    line = self.skip + reader.line_num + 1
            except csv.Error as error:
                cause = f"a quotation mark is not closed or is out of place ({error})"
                raise self.source.error(line, cause) from error

    def is_data(self, cells: list[str]) -> bool:
        """Also tidies and pads the row."""
        width = len(self.names)
        cells[:] = [cell.strip().lstrip("\ufeff") for cell in cells] + [""] * (width - len(cells))
        count = sum(map(bool, cells))
        comment = count == 1 and width > 1 and cells[0].startswith(("#", "```"))
        return count > 0 and not comment and cells[:width] != self.names

    def overfull(self, cells: list[str]) -> bool:
        return len(cells) > len(self.names) and bool("".join(cells[len(self.names) :]).strip())

    def read(self, *places: int) -> list[Column]:
        """These columns, whole. A table may have no rows."""
        width, name = len(self.names), self.source.name
        if self.source.size > MAX_BYTES:
            raise ValueError(f"{name} is over the limit of {MAX_BYTES // 10**9} GB; split it")
        rows, count, parts = self.rows(), 0, [gather([], places)]
        while chunk := list(itertools.islice(rows, CHUNK_CELLS // width + 1)):
            if (count := count + len(chunk) * len(places)) > MAX_CELLS:
                raise ValueError(f"{name} is over the limit of {MAX_CELLS:,} cells; split it")
            for line, cells in chunk:
                if len(cells) > width and self.overfull(cells):
                    raise self.source.error(
                        line,
                        f"{self.separator.join(cells)!r:.80} has more than the table's {width} "
                        f"cells; put quotes around a value that holds {self.separator!r}",
                    )
            parts.append(gather(chunk, places))
        return self.columns(places, *map(np.concatenate, zip(*parts, strict=True)))

    def columns(self, places: Sequence[int], lines: Ints, texts: np.ndarray) -> list[Column]:
        names = [self.names[place] or f"column {place + 1}" for place in places]
        return [
            Column(self.source, name, lines, cells, self.separator)
            for name, cells in zip(names, texts.T, strict=True)
        ]


def gather(rows: list[Row], places: Sequence[int]) -> tuple[Ints, np.ndarray]:
    """The rows' line numbers, and their cells at these places."""
    picked = [cells[place].strip() for _, cells in rows for place in places]
    lines = np.array([line for line, _ in rows], np.int64)
    return lines, np.array(picked, TEXT).reshape(len(rows), len(places))


def short_lines(text: io.TextIOWrapper, source: Source) -> Iterator[str]:
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise ValueError(f"{source.name} has a line over the limit of {MAX_LINE:,} characters")
        yield line
