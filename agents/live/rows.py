"""Check a batch of rows, all of them before any is used."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Row = TypeVar("Row")


class RowError(ValueError):
    """A batch was refused, as a whole, because of the row at `index` (counting from 0)."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return f"at index {self.index}: {self.cause}"


def checked_rows(check: Callable[..., Row], **columns: Iterable[object]) -> list[Row]:
    """Call `check` on each row of the columns, and return its results."""
    cells = {name: list(column) for name, column in columns.items()}
    if len({len(column) for column in cells.values()}) > 1:
        counts = ", ".join(f"{len(column):,} {name}" for name, column in cells.items())
        raise ValueError(f"the columns must be equally long, but there are {counts}")
    rows: list[Row] = []
    try:
        for row in zip(*cells.values(), strict=True):
            rows.append(check(*row))
    except (TypeError, ValueError) as error:
        raise RowError(len(rows), str(error)) from None
    return rows
