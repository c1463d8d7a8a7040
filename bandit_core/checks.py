"""Checks of parameters. Compiled code trusts whatever has passed them."""

import difflib
import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

LARGEST = 1e100
"""Squares and products of numbers below this cannot overflow."""


def number(
    name: str,
    value: object,
    at_least: float = -LARGEST,
    at_most: float = LARGEST,
    *,
    above: float = -math.inf,
    below: float = math.inf,
) -> float:
    if isinstance(value, bool) or not isinstance(value, (float, int, Real)):
        raise TypeError(f"{name} must be a number, not {value!r}")
    checked: Any = value if isinstance(value, (float, int)) else float(value)
    if above < checked < below and at_least <= checked <= at_most:
        return float(value)
    rules = (
        ("above", above, checked > above),
        ("at least", at_least, checked >= at_least),
        ("below", below, checked < below),
        ("at most", at_most, checked <= at_most),
    )
    rule, bound = next((rule, bound) for rule, bound, holds in rules if not holds)
    need = "finite" if math.isinf(bound) or value != value else f"{rule} {bound:,}"
    raise ValueError(f"{name} must be {need}, not {value}")


def integer(name: str, value: object, at_least: int = 1, at_most: int = 10**12) -> int:
    """A whole number, also when it is written like 1e6."""
    if type(value) is int and at_least <= value <= at_most:
        return value
    whole = number(name, value, at_least, at_most)
    if not whole.is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value) if isinstance(value, (int, Integral)) else int(whole)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return value


def choice(what: str, name: object, known: Collection[str]) -> str:
    """The name, if it is one of the known ones."""
    if isinstance(name, str) and name in known:
        return name
    raise ValueError(unknown(what, name, known))


def known_parameters(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise TypeError(unknown("parameter", name, known))


def unknown(what: str, name: object, known: Iterable[str], listed: Iterable[str] = ()) -> str:
    """The message for an unknown name, with the nearest known ones or else the `listed`."""
    by_lower = {option.lower(): option for option in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower)
    if nearest:
        return f"unknown {what} {name!r}; did you mean {' or '.join(by_lower[n] for n in nearest)}?"
    choices = ", ".join(listed or by_lower.values()) or "none"
    return f"unknown {what} {name!r}; the choices are: {choices}"
