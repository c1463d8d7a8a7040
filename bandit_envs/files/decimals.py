"""Numbers as people type them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 12%, €3."""

import contextlib
import math
import re
import unicodedata

import numpy as np

from bandit_envs.arrays import Floats

FORMS = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
DECORATION = str.maketrans({"−": "-", "$": None, "€": None, "£": None, "¥": None})
NUMERIC = re.compile(r"[-+−$€£]?[.,]?\d")
"""The start of a number, or of a date in figures."""


def value(text: str, mark: str) -> float:
    """NaN if the text is not a number under this decimal mark."""
    text = unicodedata.normalize("NFKC", text).translate(DECORATION).strip()
    digits = text.removesuffix("%").rstrip()
    if FORMS[mark].fullmatch(digits):
        with contextlib.suppress(ValueError):
            number = float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
            return number if digits == text else number / 100
    return math.nan


def values(texts: np.ndarray, mark: str) -> Floats:
    """The `value` of each. It is quick where none has grouped digits or a sign of its unit."""
    plain = texts
    if mark == ",":
        plain = np.strings.replace(np.strings.replace(texts, ".", "?"), ",", ".")
    try:
        with np.errstate(over="ignore"):
            return plain.astype(float)
    except ValueError:
        return np.array([value(text, mark) for text in texts])
