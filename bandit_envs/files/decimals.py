"""Numbers as people type them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 12%, €3."""

import contextlib
import math
import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from bandit_envs.arrays import Floats

if TYPE_CHECKING:
    from bandit_envs.files.column import Column

FORMS = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
DECORATION = str.maketrans({"−": "-", "$": None, "€": None, "£": None, "¥": None})


def value(text: str, mark: str) -> float:
    """NaN if the text is not a number under this decimal mark."""
    text = unicodedata.normalize("NFKC", text).translate(DECORATION).strip()
    digits = text.removesuffix("%").rstrip()
    if FORMS[mark].fullmatch(digits):
        with contextlib.suppress(ValueError):
            number = float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
            return number if digits == text else number / 100
    return math.nan


def decimal_mark(columns: list["Column"]) -> str:
    """The mark under which the first telling value is a number.

    1,234 tells nothing. Nor does 1.234, unless commas separate the cells, as they do only where
    the point is the decimal mark.
    """
    doubt = None
    for column in columns:
        for row, text in enumerate(column):
            if "." in text or "," in text:
                as_point, as_comma = value(text, "."), value(text, ",")
                if math.isnan(as_point) != math.isnan(as_comma):
                    return "." if math.isnan(as_comma) else ","
                if not math.isnan(as_point) and ("," in text or column.separator != ","):
                    readings = f"could be {as_point:g} or {as_comma:g}"
                    fix = "state the decimal mark, with decimal='.' or decimal=','"
                    doubt = doubt or column.error(row, f"{readings}: {fix}")
    if doubt:
        raise doubt
    return "."


def parse(column: "Column", mark: str) -> Floats:
    try:
        values = plain(column.texts, mark)
    except ValueError:
        values = np.array([value(text, mark) for text in column])
    column.check(np.isfinite(values), f"is not a number (with {mark!r} as the decimal mark)")
    return values


def plain(texts: np.ndarray, mark: str) -> Floats:
    """The quick way, for numbers with no grouping and no signs of unit."""
    if mark == ",":
        texts = np.strings.replace(np.strings.replace(texts, ".", "?"), ",", ".")
    with np.errstate(over="ignore"):
        return texts.astype(float)
