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
    changes = bits[1:] != bits[:-1]
    if 2 * (np.count_nonzero(changes) + 1) < len(values):
        edges = np.concatenate(([0], changes.nonzero()[0] + 1, [len(values)]))
        saved["repeats"], values = (edges[1:] - edges[:-1]).tolist(), values[edges[:-1]]
    numbers = values.tolist()
    return saved | {"values": numbers if np.isfinite(values).all() else list(map(spelled, numbers))}


def decode(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return float(saved) if isinstance(saved, str) else saved
    values = np.array(saved["values"], saved["dtype"])
    if "repeats" in saved:
        values = values.repeat(saved["repeats"])
    return values.reshape(saved["shape"])


def spelled(number: float) -> float | str:
    """JSON has no infinity, so that is written as text, which `float` reads back."""
    return number if math.isfinite(number) else str(number)
