"""Intervals and tests over runs."""

from typing import Any

import numpy as np
from scipy import special

from bandit_envs.arrays import Floats


def half_width(squares: Any, count: int) -> Any:
    """Half of Student's 95% interval for a mean, from the sum of squared deviations."""
    if count < 2:
        return squares * np.nan
    return special.stdtrit(count - 1, 0.975) * np.sqrt(squares / (count * (count - 1)))


def interval(values: Floats) -> tuple[float, float, float]:
    """The mean and the ends of its 95% interval."""
    mean = values.mean()
    half = half_width(np.square(values - mean).sum(), len(values))
    return mean, mean - half, mean + half


def paired_p_value(differences: Floats) -> float:
    """Two-sided, from the paired t test that the mean difference is 0."""
    if len(differences) < 2:
        return np.nan
    if (spread := differences.std(ddof=1)) == 0:
        return float(differences[0] == 0)
    statistic = differences.mean() / spread * np.sqrt(len(differences))
    return float(2 * special.stdtr(len(differences) - 1, -abs(statistic)))
