"""What is fixed about each product, and how a catalogue is drawn."""

from dataclasses import dataclass

import numpy as np

from bandit_envs.arrays import Floats, Ints
from bandit_envs.shop.curves import SHAPES, Curves

WEEK = np.array([-0.7, -0.9, -0.7, -0.3, 0.7, 1.9, 0.0])
"""From Monday: the shop's weekly pattern of log demand, with a standard deviation near 1."""
PRICINGS = ("near-best", "markup")


@dataclass(frozen=True)
class Products:
    """Each array has an entry for each product, on its last axis."""

    category: Ints
    shape: Ints
    reference: Floats
    """The price at which the curve is 1 and `elasticity` holds, before any drift."""
    elasticity: Floats
    """Its size: a positive number."""
    size: Floats
    """Mean units in a period, at the reference price."""
    dispersion: Floats
    """The standard deviation of demand around its mean, as a share, before Poisson noise."""
    price: Floats
    """Today's."""
    cost: Floats
    weekdays: Floats
    """Log demand, from Monday."""
    season: Floats
    """Log demand: the weights of the cosine and the sine of the time of year."""
    lift: Floats
    """What a promotion adds to log demand, beyond the effect of its price."""


@dataclass(frozen=True)
class Assortment:
    """The kind of catalogue to draw. `CatalogueEnv` describes the fields."""

    products: int
    categories: int
    curve: str
    units: tuple[float, float]
    dispersion: float
    elasticity: float
    pricing: str
    mispricing: float
    overpricing: float
    weekdays: float
    season: float

    @property
    def prices(self) -> Floats:
        """Today's. They are the same in every world, as they give the action space."""
        return np.exp(np.random.default_rng(0).normal(2.7, 0.7, self.products)).round(2)

    def draw(self, rng: np.random.Generator) -> Products:
        n = self.products
        category = np.arange(n) * min(self.categories, n) // n

        def related(shared: float, own: float) -> Floats:
            return rng.normal(0, shared, category[-1] + 1)[category] + rng.normal(0, own, n)

        shape = draw_shapes(self.curve, n, rng)
        elasticity = 1 + (self.elasticity - 1) * np.exp(related(0.35, 0.2))
        cost_share = 1 - 1 / elasticity
        if self.pricing == "markup":
            cost_share = (1 - 1 / self.elasticity) ** np.exp(related(0, self.mispricing))
        error = self.overpricing + related(0.5, 0.87) * self.mispricing
        if self.pricing == "markup":
            error = np.full(n, self.overpricing)
        # No shop keeps a price at which it sells next to nothing, or earns next to nothing.
        relative = np.clip(np.exp(error), cost_share**0.75, 1 + 0.6 / elasticity)
        reference = self.prices / relative
        sales = np.exp(rng.uniform(np.log(self.units[0]), np.log(self.units[1]), n))
        peak = rng.uniform(0, 2 * np.pi) + related(1.2, 0.4)
        return Products(
            category=category,
            shape=shape,
            reference=reference,
            elasticity=elasticity,
            size=sales / np.maximum(Curves(shape).demand(relative, elasticity), 0.1),
            dispersion=self.dispersion * np.exp(related(0, 0.25)),
            price=self.prices,
            cost=reference * cost_share,
            weekdays=self.weekdays * (WEEK[:, None] + [related(0.3, 0.2) for _ in WEEK]),
            season=self.season * np.exp(related(0.3, 0.3)) * [np.cos(peak), np.sin(peak)],
            lift=0.45 * np.exp(related(0.25, 0.25)),
        )


def draw_shapes(curve: str, n: int, rng: np.random.Generator) -> Ints:
    mixed = rng.integers(len(SHAPES), size=n)
    return mixed if curve == "mixed" else np.full(n, list(SHAPES).index(curve))
