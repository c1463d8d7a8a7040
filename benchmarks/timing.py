"""What the measurements share."""

import timeit
from collections.abc import Callable, Iterator

Rows = Iterator[list[str]]
"""A table, with its header first."""


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The best of a few tries, which leaves out compiling and other programs' interruptions."""
    return min(timeit.repeat(work, "import gc; gc.enable()", number=1, repeat=repeat))


def millions(steps: float, taken: float) -> str:
    return f"{steps / taken / 1e6:.3g}"
