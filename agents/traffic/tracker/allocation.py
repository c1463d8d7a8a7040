"""The weights: each challenger gets the share of traffic at which learning about it pays best."""

import numpy as np
from scipy.special import ndtr

from agents.traffic.base import Bools, Floats, shares
from agents.traffic.tracker.bank import Belief
from agents.traffic.tracker.priors import Priors

LEAST_WEIGHT = 1e-4
"""A hundredth of a percent, which is the finest that many feature-flag services take."""
LEAST_IN_ALL = 2e-3
"""With many arms, the least weight is lowered so that they take no more than this together."""
CROWD = 12
"""More arms than this share the watching of so many: a switch seldom makes one of them the best."""
CANDIDATES = np.geomspace(1e-5, 1, 64)[:, None, None]
LEAST_TRAFFIC = 1.0
"""Before the first conversions, a day is taken to bring this many."""


def allocate(beliefs: list[Belief], offered: Bools, priors: Priors) -> Floats:
    """By segment and arm. The leader gets what is left, and never less than a challenger."""
    means = np.where(offered, sum(belief.means for belief in beliefs), -np.inf)
    is_leader = np.arange(means.shape[1]) == means.argmax(axis=1, keepdims=True)
    gaps = np.where(offered, means.max(axis=1, keepdims=True) - means, 0)
    count = offered.sum(axis=1, keepdims=True)
    watched = for_change(gaps, beliefs, priors) * np.minimum(CROWD / count, 1)
    weights = (
        np.maximum(for_doubt(gaps, is_leader, beliefs, priors), watched) * offered * ~is_leader
    )
    left = np.maximum(1 - weights.sum(axis=1), weights.max(axis=1))
    weights = shares(weights + is_leader * left[:, None])
    least = np.minimum(LEAST_WEIGHT, LEAST_IN_ALL / count)
    return with_floor(weights, least * offered)


def for_doubt(gaps: Floats, is_leader: Bools, beliefs: list[Belief], priors: Priors) -> Floats:
    """A knowledge gradient: a share costs the gap, and buys evidence that may reverse it."""
    doubt = revision = np.zeros(1)
    for belief in beliefs:
        variances = belief.variances + belief.drift
        variances = variances + (variances * is_leader).sum(axis=1, keepdims=True)
        counts = priors.persistence * (belief.traffic + LEAST_TRAFFIC) * CANDIDATES
        noise = 1 / (counts * (1 - CANDIDATES / 2)) + belief.luck
        doubt, revision = doubt + variances, revision + variances**2 / (variances + noise)
    costs = CANDIDATES * (gaps + priors.toll * np.sqrt(doubt))
    return CANDIDATES.ravel()[(priors.payback * improvement(gaps, revision) - costs).argmax(axis=0)]


def for_change(gaps: Floats, beliefs: list[Belief], priors: Priors) -> Floats:
    """What it takes to notice a switch. The cost grows with the share and the delay falls with it,
    so the best share goes with the square root of the hazard over the traffic."""
    widest = max(beliefs, key=lambda belief: belief.spread)
    hazard, traffic = widest.hazard + priors.unforeseen, widest.traffic
    balance = np.sqrt(hazard * traffic) / (traffic + priors.thin_traffic)
    return priors.vigilance * balance / (gaps + priors.near)


def improvement(gaps: Floats, variances: Floats) -> Floats:
    """The expected gain from changing arms, if the gap is to be revised with this variance."""
    sds = np.sqrt(variances)
    z = gaps / sds
    return sds * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - gaps * ndtr(-z)


def with_floor(weights: Floats, floors: Floats) -> Floats:
    """Each raised to its floor, at the cost of those above theirs. Rows keep their sums."""
    above = np.maximum(weights - floors, 0)
    room = np.maximum((weights - floors).sum(axis=1, keepdims=True), 0)
    return floors + above * room / (above.sum(axis=1, keepdims=True) + 1e-300)
