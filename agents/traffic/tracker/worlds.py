"""The kinds of world that a bank of filters weighs against each other."""

from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats
from agents.traffic.tracker.priors import Priors


class Kind(NamedTuple):
    weight: float
    hazard: float
    wander: float = 0.0
    has_novelty: bool = False


class Worlds(NamedTuple):
    """Each kind at each spread. The arrays have the shape (worlds, 1, 1)."""

    log_prior: Floats
    variance: Floats
    """Of the arms' log rates about their centre."""
    hazard: Floats
    """The daily chance that an arm is drawn anew."""
    wander: Floats
    """The share of `variance` that is renewed in a day."""
    lift: Floats
    """What a new arm gets from being new."""


def for_arms(priors: Priors) -> Worlds:
    least = priors.least_hazard
    kinds = [Kind(priors.still, least), Kind(priors.novelty, least, 0.003, has_novelty=True)]
    kinds += [Kind(1 / 2, hazard) for hazard in (0.008, 0.035)]
    kinds += [Kind(priors.wandering / 3, least, wander) for wander in (0.003, 0.015, 0.07)]
    return crossed(kinds, priors.spread, (0.06, 0.33, 1.0, 3.0), priors)


def for_details(spread: float, priors: Priors) -> Worlds:
    """Fewer, for what matters less or has more cells: segments' tastes, and the size of orders."""
    least = priors.least_hazard
    kinds = [Kind(priors.still, least), Kind(1, 0.012), Kind(priors.wandering, least, 0.015)]
    return crossed(kinds, spread, (0.15, 1.0, 4.0), priors)


def crossed(
    kinds: list[Kind], spread: float, multiples: tuple[float, ...], priors: Priors
) -> Worlds:
    rows = [
        (
            np.log(kind.weight) - (np.log(multiple) / priors.spread_doubt) ** 2 / 2,
            (multiple * spread) ** 2,
            kind.hazard,
            kind.wander,
            kind.has_novelty * priors.lift * multiple * spread,
        )
        for multiple in multiples
        for kind in kinds
    ]
    return Worlds(*np.array(rows).T[..., None, None].copy())
