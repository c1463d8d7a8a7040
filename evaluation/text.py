"""Keep users' text as text, in a terminal and in a spreadsheet."""

from bandit_core.cells import FORMULA_STARTS


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, apart from those in `keep`."""
    return "".join(c if c.isprintable() or c in keep else repr(c)[1:-1] for c in text)


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if text.startswith(FORMULA_STARTS) else text


def from_cell(cell: str) -> str:
    return cell.removeprefix("'")
