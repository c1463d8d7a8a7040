"""The chance that each of several independent normal variables is the largest."""

import numpy as np
from scipy.special import log_ndtr

from agents.traffic.base import Bools, Floats, shares

REACH = np.array([-5, -3.5, -2.5, -1.8, -1.2, -0.6, 0, 0.6, 1.2, 1.8, 2.5, 3.5, 5])
"""Where an arm's distribution is cut into slices, in standard deviations."""
SLICERS = 12
"""So many of the most promising arms lend their cuts."""


def best_chances(means: Floats, sds: Floats, offered: Bools) -> Floats:
    """By segment and arm.

    The line is cut into slices. The chance that the largest value lies in a slice is exact, and is
    shared among the arms by how much the logarithm of each one's distribution function grows there.
    """
    sds = np.maximum(sds, 1e-9 * np.abs(means) + 1e-100)
    promising = np.argsort(np.where(offered, -means - 2 * sds, np.inf), kind="stable")[:, :SLICERS]
    centres, widths = (np.take_along_axis(a, promising, 1)[..., None] for a in (means, sds))
    cuts = np.sort((centres + widths * REACH).reshape(len(means), 1, -1))
    logs = log_ndtr((cuts - means[..., None]) / sds[..., None]) * offered[..., None]
    growth = np.diff(logs, append=0.0).clip(0)
    masses = np.diff(np.exp(logs.sum(axis=1, keepdims=True)), append=1.0).clip(0)
    return shares((masses * growth / (growth.sum(axis=1, keepdims=True) + 1e-300)).sum(axis=2))
