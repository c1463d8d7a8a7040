"""Numbers and arrays as JSON values, and back, without losing a bit."""

import math
from typing import Any

import numpy as np


def encode(value: float | np.ndarray) -> Any:
    """An array is flat, with the length of each run of equal values if that makes it shorter."""
    if not isinstance(value, np.ndarray):
        return spelled(value)
    saved: dict[str, Any] = {"dtype": value.dtype.name, "shape": list(value.shape)}
    values = value.ravel()
    bits = values.view(f"u{values.itemsize}")
    starts = np.flatnonzero(np.append(True, bits[1:] != bits[:-1]))
    if 2 * len(starts) < len(values):
        saved["repeats"], values = np.diff(starts, append=len(values)).tolist(), values[starts]
    numbers = values.tolist()
    return saved | {"values": numbers if np.isfinite(values).all() else list(map(spelled, numbers))}


def decode(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return float(saved) if isinstance(saved, str) else saved
    values = np.array(saved["values"], saved["dtype"])
    return np.repeat(values, saved.get("repeats", 1)).reshape(saved["shape"])


def spelled(number: float) -> float | str:
    """JSON has no infinity, so that is written as text, which `float` reads back."""
    return number if math.isfinite(number) else str(number)
