"""Workbooks and Parquet files as CSV text, so that one reader serves every kind of table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (*WORKBOOKS, ".parquet")


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except (ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:  # The libraries raise errors of many kinds for a damaged file.
        raise ValueError(f"{path.name} cannot be read as {path.suffix}: {error}") from error


def as_frame(path: Path) -> "pd.DataFrame":
    """A Parquet file."""
    import pandas as pd

    with opened(path) as file:
        return pd.read_parquet(file)


def as_csv(path: Path) -> bytes:
    """In UTF-8. A line's number is that of its row in the sheet."""
    import pandas as pd

    if path.suffix.lower() == ".parquet":
        frame = as_frame(path)
        labelled = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
        return frame.to_csv(index=labelled).encode()
    with opened(path) as file:
        sheets = pd.read_excel(
            file, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    (title, first), *others = sheets.items()
    for other, sheet in others:
        if headings(first) & headings(sheet):
            raise ValueError(
                f"{path.name} has the same table on the sheets {title!r} and {other!r}: "
                "keep one, or put all rows on the first"
            )
    one_line = first.map(lambda cell: " ".join(cell.splitlines()) if type(cell) is str else cell)
    return one_line.to_csv(header=False, index=False).encode()


def headings(sheet: "pd.DataFrame") -> set[tuple[str, ...]]:
    """The rows near the top that hold several cells, all of them text."""
    rows = (tuple(cell for cell in row if cell != "") for row in sheet.head(20).to_numpy())
    return {row for row in rows if len(row) > 1 and all(type(cell) is str for cell in row)}
