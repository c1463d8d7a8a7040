"""The options of the commands that read a user's table."""

from pathlib import Path
from typing import Annotated

from typer import Option

Decimal = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, if the numbers do not show it.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="That of a CSV file, such as cp1252.")]
DayFirst = Annotated[
    bool | None,
    Option("--day-first/--month-first", help="How to read 01/02/2026, if no date shows it."),
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="ROLE=NAME", help="A column that is not found, as in date=Tag."),
]
Report = Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML page.")]


def roles(columns: list[str] | None) -> dict[str, str]:
    if not all("=" in text for text in columns or ()):
        raise ValueError("write --column as ROLE=NAME, as in date=Tag")
    return dict(text.split("=", 1) for text in columns or ())
