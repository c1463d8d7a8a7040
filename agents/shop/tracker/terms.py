"""The terms of a product's log demand.

With u = price / first price − 1, f its distance from the usual price, and s the usual price as
the shop set it, log demand is

    level + season + shared effects + promo + covariates
    − elasticity·u + bend·(u − s − log((1 + u) / (1 + s))) − confounding·s
    − (drift + promo_elasticity·promo − coupling·(rise of demand))·f
"""

import numpy as np

from agents.shop.base import Floats, time_of_year
from agents.shop.tracker.anchors import Anchors

LEVEL, COSINE, SINE, DRIFT, ELASTICITY, BEND, CONFOUNDING = range(7)
COUPLING, SHARED_COUPLING, PROMO_ELASTICITY, PROMO, COVARIATES = range(7, 12)
SHARED = slice(DRIFT, None)
"""The terms that can move together in a group of products."""
POOLED = slice(ELASTICITY, None)
"""The coefficients that do not change with time, and are pooled over products."""


def values(
    day: int, u: Floats, anchors: Anchors, rise: Floats, promo: Floats, covariates: Floats
) -> Floats:
    """Terms by products. `rise` has a row for the product's own demand and one for the shared."""
    brief = u - anchors.usual
    terms = np.empty((COVARIATES + len(covariates), len(u)))
    terms[LEVEL] = 1
    terms[COSINE], terms[SINE] = time_of_year(day)
    terms[DRIFT], terms[ELASTICITY], terms[CONFOUNDING] = -brief, -u, -anchors.chosen
    terms[BEND] = u - anchors.chosen - np.log((1 + u) / (1 + anchors.chosen))
    terms[COUPLING : SHARED_COUPLING + 1] = rise * brief
    terms[PROMO_ELASTICITY], terms[PROMO] = -promo * brief, promo
    terms[COVARIATES:] = covariates
    return terms


def slopes(u: Floats, rise: Floats, promo: Floats, size: int) -> Floats:
    """What each of `size` coefficients adds to the size of the elasticity at u."""
    ratio = 1 + u
    terms = np.zeros((size, len(u)))
    terms[DRIFT] = terms[ELASTICITY] = ratio
    terms[BEND] = -u
    terms[COUPLING : SHARED_COUPLING + 1] = -rise * ratio
    terms[PROMO_ELASTICITY] = promo * ratio
    return terms
