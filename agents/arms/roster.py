"""The arms' names, and which arms are retired."""

import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from agents.compiled import Bools
from bandit_core import checks

MAX_NAME = 1000


class Roster:
    """An arm keeps its number for good. Until it is named, its name is None."""

    def __init__(self, names: Iterable[str | None], retired: Iterable[int] = ()) -> None:
        self.names = tuple(name if name is None else checked_name(name) for name in names)
        self.numbers: dict[str, int] = {}
        for arm, name in enumerate(self.names):
            if name is not None and self.numbers.setdefault(name, arm) != arm:
                raise ValueError(f"two arms cannot both be named {name!r}")
        self.active = np.ones(len(self.names), dtype=bool)
        self.active[list(retired)] = False

    @property
    def retired(self) -> list[int]:
        return np.flatnonzero(~self.active).tolist()

    def number(self, name: str) -> int:
        if name not in self.numbers:
            listed = list(self.numbers)[:20] or [f"the numbers 0 to {len(self.names) - 1}"]
            raise ValueError(checks.unknown("arm", name, self.numbers, listed))
        return self.numbers[name]

    def label(self, arm: int) -> str:
        """The arm as a message should call it."""
        return str(arm) if self.names[arm] is None else repr(self.names[arm])

    def offered(self, mask: Any) -> Bools:
        """The arms that are neither retired nor masked out."""
        if mask is None:
            return self.active
        mask = np.asarray(mask)
        if mask.shape != self.active.shape:
            raise ValueError(f"mask needs one entry for each of {len(self.active)} arms: {mask}")
        if mask.dtype != bool and not ((mask == 0) | (mask == 1)).all():
            raise ValueError(f"mask must hold True or False (or 1 or 0) for each arm: {mask}")
        offered = np.logical_and(mask, self.active)
        if not offered.any():
            raise ValueError("mask leaves no arm available")
        return offered


def checked_name(name: Any) -> str:
    """A name must come back unchanged from a CSV file, and be safe to print."""
    if not isinstance(name, str):
        raise TypeError(f"an arm's name must be text, not {name!r}")
    if not 0 < len(name) <= MAX_NAME:
        raise ValueError(f"an arm's name must have 1 to {MAX_NAME:,} characters, not {len(name):,}")
    if name != name.strip() or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise ValueError(
            f"an arm's name cannot have control characters, or spaces at its ends: {name!r}"
        )
    return str(name)
