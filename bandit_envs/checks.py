"""The checks that the author of an environment needs for its parameters."""

import functools

import numpy as np
from numpy.typing import ArrayLike

from bandit_core import checks
from bandit_core.checks import choice as choice
from bandit_core.checks import flag as flag
from bandit_core.checks import integer as integer
from bandit_envs.arrays import Floats

LARGEST = 1e30
"""Prices and rewards stay below this, so that they fit a float32 observation."""

positive = functools.partial(checks.number, above=0, at_most=LARGEST)


def number(name: str, value: object, at_least: float = -LARGEST, at_most: float = LARGEST) -> float:
    return checks.number(name, value, at_least, at_most)


def table(name: str, value: ArrayLike, form: str, *shape: int | None) -> Floats:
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
