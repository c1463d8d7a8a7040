"""Checks of an environment's parameters."""

import math
from numbers import Real
from typing import Any

import numpy as np

from bandit_envs.arrays import Floats

LARGEST = 1e30
"""Prices and rewards stay below this, so that they fit a float32 observation."""


def number(name: str, value: Any, low: float = -LARGEST, high: float = LARGEST) -> float:
    """A number from `low` to `high`, both included."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, not {value}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if number(name, value, -math.inf) <= 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def integer(name: str, value: Any, low: int = 1, high: int = 10**12) -> int:
    if not number(name, value, low, high).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value)


def table(name: str, value: Any, form: str, *shape: int | None) -> Floats:
    """An array of finite numbers. `None` in the shape is any length; `form` is for the message."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if not (fits and (np.abs(array) <= LARGEST).all()):
        raise ValueError(f"{name} must be {form}, not {value!r:.200}")
    return array
