"""How far from its best guess a price should go, for the sake of what that shows."""

import numpy as np

from agents.shop.base import Floats
from agents.shop.tracker.outlook import Outlook

CYCLE = 4
"""A probe spends two periods on one side of the best price and two on the other."""


def amplitudes(outlook: Outlook) -> Floats:
    """As log ratios.

    A probe of size a costs profit in proportion to a², and adds w·a² to the precision of the
    elasticity, where w is that of a period's log demand. With variance V, and a best price that
    moves by s for each unit of elasticity, that saves w·a²·V²·s² in each of H periods. So probing
    pays until 1 / V reaches s·√(H·w). Doubt that a category shares counts once for each product.
    """
    model, priors = outlook.model, outlook.model.priors
    at_best = np.maximum(outlook.elasticity_at(outlook.best), 1)
    sensitivity = 1 / np.maximum(outlook.elasticity, 1)
    sensitivity /= np.maximum(at_best - 1 + outlook.steepening, 1)
    category, shared = model.pooling.category, outlook.shared_variance
    peers = priors.peer_weight * (np.bincount(category)[category] - 1)
    variance = np.sqrt((outlook.own_variance + shared) ** 2 + peers * shared**2) + 1e-12
    precision, haste = model.counts.precision + 1e-9, model.period**priors.patience
    lacking = sensitivity * np.sqrt(priors.payback / haste * precision) - 1 / variance
    squared = np.maximum(lacking, 0) * haste / (precision * priors.probe_periods)
    return np.minimum(np.sqrt(squared), priors.largest_probe)


def probes(amplitude: Floats, smallest: Floats, seed: int, period: int) -> Floats:
    """Signed log ratios. They depend on the seed and the date alone, so no state is needed.

    An amplitude below the smallest is met by probing in a share of the cycles.
    """
    cycle, phase = divmod(period, CYCLE)
    side, chance = np.random.default_rng([seed, cycle % 2**32]).random((2, len(amplitude)))
    sign = np.where(side < 0.5, 1, -1) * (1 if 2 * phase < CYCLE else -1)
    size = np.maximum(amplitude, smallest)
    return sign * size * (chance < (amplitude / size) ** 2)
