"""A large, regular CSV file, read by pandas' parser at a few million rows a second."""

import contextlib
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from bandit_envs.arrays import Bools, Ints
from bandit_envs.files.table import Table

MAX_BYTES, MAX_ROWS = 4 * 10**9, 50_000_000
CHUNK_CELLS = 2_000_000

Progress = Callable[[int], None]
"""It is told how many more rows have been read."""


class IrregularError(Exception):
    """The file needs `Table.read`, which either copes with it or names the line at fault."""


def read(
    table: Table, places: Sequence[int], numeric: Collection[int], progress: Progress
) -> tuple[Ints, list[Any]]:
    """The rows' lines, and each column: floats if it is `numeric` and plain, or else categories."""
    if table.source.size > MAX_BYTES:
        raise ValueError(f"{table.source.name} is over the limit of {MAX_BYTES // 10**9} GB")
    # Only between commas does 1.234 need no second look.
    if numeric and table.separator == ",":
        with contextlib.suppress(IrregularError):
            return parsed(table, places, numeric, progress)
    return parsed(table, places, (), progress)


def parsed(
    table: Table, places: Sequence[int], floats: Collection[int], progress: Progress
) -> tuple[Ints, list[Any]]:
    lines, columns, line = [], [], table.skip + 1
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        for chunk in chunks(table, floats):
            texts = {place: categories(chunk[place]) for place in places if place not in floats}
            kept = data_rows(table, chunk, texts)
            lines.append(line + np.flatnonzero(kept))
            columns.append([texts.get(place, chunk[place].to_numpy())[kept] for place in places])
            if (line := line + len(chunk)) > MAX_ROWS:
                raise ValueError(f"{table.source.name} is over the limit of {MAX_ROWS:,} rows")
            progress(len(chunk))
    joined = [
        np.concatenate(parts) if place in floats else union_categoricals(parts)
        for place, parts in zip(places, zip(*columns, strict=True), strict=True)
    ]
    return np.concatenate(lines), joined


def chunks(table: Table, floats: Collection[int]) -> Iterator[pd.DataFrame]:
    """With one column more than the table has, which shows rows that are too long."""
    width = len(table.names)
    try:
        with (
            table.source.open() as file,
            pd.read_csv(
                file,
                sep=table.separator,
                encoding=table.source.encoding,
                names=range(width + 1),
                dtype={place: float if place in floats else object for place in range(width + 1)},
                index_col=False,
                skiprows=table.skip,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                chunksize=CHUNK_CELLS // width + 1,
            ) as reader,
        ):
            for chunk in reader:
                if chunk[width].notna().any():
                    raise IrregularError
                yield chunk
    except (ValueError, pd.errors.ParserWarning) as error:
        raise IrregularError from error


def categories(column: pd.Series) -> pd.Categorical:
    """Asked for categories itself, the parser would turn 007 into 7."""
    codes, texts = pd.factorize(column.to_numpy())
    return pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object), validate=False)


def data_rows(table: Table, chunk: pd.DataFrame, texts: dict[int, pd.Categorical]) -> Bools:
    """Not the empty rows, comments and repeats of the header. Each has an odd cell anywhere."""
    odd = np.ones(len(chunk), bool)
    for place, column in texts.items():
        if odd.any():
            cells = column.categories.str.strip()
            unusual = cells.isin(["", table.names[place]]) | cells.str.startswith(("#", "`"))
            odd &= np.append(unusual, True)[column.codes]
    rows = chunk[odd].astype(object).fillna("").astype(str).to_numpy().tolist()
    odd[odd] = [not table.is_data(row) for row in rows]
    return ~odd
