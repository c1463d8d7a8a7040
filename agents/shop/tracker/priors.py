"""What `demand-tracker` believes before it sees a shop.

Spreads are standard deviations: of log demand, or, for elasticities, as a share of their size.
Times are in days. The values were chosen on drawn shops by `benchmarks.shop_priors`.
"""

from typing import NamedTuple


class Pooled(NamedTuple):
    """The prior of a coefficient that is alike in all products."""

    mean: float
    shop: float
    """The spread of the shop's mean."""
    own: float
    """The spread of a product around that."""


class Priors(NamedTuple):
    elasticity: Pooled = Pooled(0.0, 0.25, 0.3)
    """Around the one under which the shop's own price is the best. `own` is then learned."""
    category: float = 0.24
    """The spread of a category's elasticity. It is then learned."""
    spread_doubt: float = 0.45
    """How far the logarithms of those two spreads may be off."""
    margin_doubt: tuple[float, float] = (0.85, 0.8)
    """How far the shop's margins may fail to tell elasticities apart: in all, and in a category."""
    typical_elasticity: float = 2.5
    largest_implied: float = 6.0

    bend: Pooled = Pooled(-0.3, 0.8, 0.55)
    """0 is exponential demand, 1 is constant elasticity, and linear demand is below 0."""
    coupling: Pooled = Pooled(0.65, 0.7, 0.7)
    """By how much the elasticity falls as the product's own log demand rises."""
    seasonal_coupling: float = 0.5
    """The share of its yearly wave that counts in that, as a slow drift can look like one."""
    shared_coupling: Pooled = Pooled(0.05, 0.18, 0.15)
    """Like `coupling`, for the demand that it shares with others."""
    confounding: Pooled = Pooled(0.0, 0.15, 0.12)
    """What comes with a lasting price, such as a season, over what a brief one does."""
    confounded: tuple[float, float] = (-1.5, 2.0)
    confounded_chance: float = 0.2
    """The mean and spread of that in a shop whose prices follow demand; the share of such shops."""
    promo: Pooled = Pooled(0.3, 0.6, 0.25)
    promo_elasticity: Pooled = Pooled(0.0, 0.13, 0.1)
    covariate: Pooled = Pooled(0.0, 0.5, 0.15)

    season: float = 0.2
    own_weekdays: float = 0.05
    shop_weekdays: float = 0.3
    category_weekdays: float = 0.07
    shop_shock: float = 0.1
    category_shock: float = 0.04
    shock_persistence: float = 0.18
    """The variance of a shared level's daily move, as a share of that of its passing shocks."""
    joint_move: float = 2.0
    """The shock that may come with a move of a whole group's prices, in units of that move."""

    dispersion: float = 0.058
    """The variance of log demand beyond Poisson noise. Each product learns a factor on both."""
    noise_weight: float = 3.0
    empty_shelf: float = 0.25
    """The move of the level that a period taken for a stock-out may hide."""
    level_drift: float = 0.018
    """In a day. It is then learned, as is the next."""
    elasticity_drift: float = 0.007
    shared_drift: float = 0.0015
    drift_memory: float = 250.0
    adaptation: float = 0.035
    """How quickly the two rates of drift are learned."""
    jump_threshold: float = 2.3
    jump: float = 0.09
    """The level's move when recent errors pass the threshold, in standard deviations."""
    jump_elasticity: float = 0.23
    shared_jump_elasticity: float = 0.3
    """The moves of elasticity that come with a unit jump of a product's level, or a group's."""
    flatter: float = 1.0
    """The interval of the best price allows for a curve so many standard deviations less bent."""
    reasoned_change: float = 1.0
    """The move of the level that may come with a change of a long-held price, in its units."""

    usual_price_memory: float = 8.0
    """In periods."""
    anchor_memory: float = 120.0
    payback: float = 165.0
    """The periods over which what a probe shows is expected to earn."""
    patience: float = 0.75
    """Longer periods have fewer of them, by this power of their days."""
    probe_periods: float = 38.0
    """The periods over which a lack of knowledge is made up."""
    peer_weight: float = 1.2
    """What a probe teaches about other products counts for this share."""
    largest_probe: float = 0.08
    smallest_probe: float = 0.03
