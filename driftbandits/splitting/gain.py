"""What the weights have gained over another split of the same visitors.

Within a period, visitors meet arms at random, with weights that were fixed beforehand. So an arm's
outcome, scaled to the other split's visits, has the right mean whatever those weights were, and the
errors of the periods are uncorrelated. Only where an arm had next to no traffic does the tracker's
belief stand in, with its own doubt.
"""

from typing import NamedTuple

import numpy as np

from bandit_envs.arrays import Bools
from driftbandits.splitting.estimates import Z
from driftbandits.splitting.hindsight import Hindsight

THIN = 0.05
"""An arm's own outcome and the belief count equally where so many conversions were expected."""


class Gain(NamedTuple):
    """In conversions or revenue, with its 90% interval; and what the other split would have had."""

    amount: float
    low: float
    high: float
    baseline: float


def gain_over(arms: Bools, past: Hindsight) -> Gain:
    """Over an even split of these arms, by period and segment. With none, nothing is gained."""
    outcome, exposures, (scale, luck) = past.history.outcome, past.exposures, past.noise
    count = arms.sum(axis=2, keepdims=True)
    other = np.where(count, exposures.sum(axis=2, keepdims=True) * arms / count.clip(1), exposures)
    rates = np.exp(past.means)
    par = (exposures * rates).sum(axis=2, keepdims=True)
    rates *= outcome.sum(axis=2, keepdims=True) / (par + 1e-300)

    expected, at_stake = exposures * rates, (exposures - other) * rates
    reliance = 1 / (expected + THIN * scale + 1e-300)
    amount = float((at_stake * (1 + reliance * (outcome - expected))).sum())
    sampling = ((at_stake * reliance) ** 2 * expected * (scale + luck * expected)).sum()
    believed = at_stake * (1 - reliance * expected)
    reach = Z * (sampling + sum(path.variance_of_sum(believed) for path in past.paths)) ** 0.5
    return Gain(amount, amount - reach, amount + reach, float(outcome.sum()) - amount)
