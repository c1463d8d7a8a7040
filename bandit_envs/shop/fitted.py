"""A catalogue that is like a user's own: a Poisson regression of each product's sales."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from bandit_envs.arrays import Floats
from bandit_envs.files.rows import Rows
from bandit_envs.files.source import Source
from bandit_envs.shop.products import Products, draw_shapes
from bandit_envs.shop.sales.gaps import forward
from bandit_envs.shop.sales.lines import EXPECTED
from bandit_envs.shop.sales.panel import Panel, read_panel
from bandit_envs.shop.world import YEAR

LEVEL, TREND, ELASTICITY, LIFT, COSINE, SINE, WEEKDAYS = range(7)
SPREADS = np.array([3, 0.3, 1, 0.4, 0.3, 0.3, *[0.15] * 7])
"""The prior standard deviations of those coefficients."""
RECENT_DAYS = 1100
BLOCK = 200
"""Products that are fitted at once."""


@dataclass(frozen=True)
class Likeness:
    """A table cannot show an elasticity exactly, so each world draws one that fits it."""

    typical: Products
    doubt: Floats
    """The standard deviation of each elasticity."""
    period: int
    market: dict[str, float]
    """The fields of `Market` that the table shows."""
    curve: str = "mixed"

    @property
    def prices(self) -> Floats:
        return self.typical.price

    def draw(self, rng: np.random.Generator) -> Products:
        elasticity = np.maximum(rng.normal(self.typical.elasticity, self.doubt), 1.1)
        shape = draw_shapes(self.curve, len(elasticity), rng)
        return replace(self.typical, elasticity=elasticity, shape=shape)


@functools.lru_cache(maxsize=2)
def likeness(source: Source) -> Likeness:
    panel = read_panel(Rows(source.path, source.name, EXPECTED))
    period = panel.calendar.period
    recent = slice(-max(RECENT_DAYS // period, 1), None)
    usable, promo = panel.usable[recent], np.minimum(panel.promo[recent], 1)
    sells = (panel.units[recent] * usable).any(axis=0)
    kept = np.flatnonzero(sells & ~panel.discontinued & (panel.cost[-1] > 0))
    if not len(kept):
        raise ValueError(f"{source.name} has no current product with both sales and a cost")
    regular = np.where(promo == 0, panel.price[recent], np.nan)[:, kept]
    price = np.fmax(forward(regular)[-1], panel.price[-1, kept])
    cost = np.minimum(panel.cost[-1, kept], price)

    prior = np.zeros((len(kept), len(SPREADS)))
    prior[:, ELASTICITY], prior[:, LIFT] = 1 / np.clip(1 - cost / price, 0.25, 0.8), 0.3
    blocks = (slice(start, start + BLOCK) for start in range(0, len(kept), BLOCK))
    fits = [regress(panel, recent, kept[block], price[block], prior[block]) for block in blocks]
    mean, doubt, variance, residual = map(np.concatenate, zip(*fits, strict=True))
    shared = residual.mean(axis=0)
    traffic = max(shared.var() - (residual - shared).var() / len(kept), 0) * (len(kept) > 1)
    on_sale = np.maximum.accumulate(usable[:, kept], axis=0)
    typical = Products(
        category=np.unique(panel.category_codes[kept], return_inverse=True)[1],
        shape=np.zeros(len(kept), np.int64),
        reference=price,
        elasticity=mean[:, ELASTICITY],
        size=np.exp(mean[:, LEVEL]),
        dispersion=np.sqrt(np.maximum(variance - traffic, 0)),
        price=price,
        cost=cost,
        weekdays=np.roll(mean[:, WEEKDAYS:].T, 3, axis=0),
        season=mean[:, COSINE : SINE + 1].T,
        lift=mean[:, LIFT],
    )
    market = {
        "traffic": float(np.sqrt(traffic)),
        "promotions": min(float(promo[:, kept][on_sale].mean()), 0.9),
        "stock_outs": min(1 - float(usable[:, kept][on_sale].mean()), 0.9),
    }
    return Likeness(typical, doubt, period, market)


def regress(
    panel: Panel, recent: slice, products: np.ndarray, price: Floats, prior: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """By product: coefficients, the elasticity's doubt, the extra variance, and residuals."""
    units, usable = panel.units[recent, products].T, panel.usable[recent, products].T
    day = panel.calendar.days[:-1][recent]
    terms = np.zeros((*units.shape, len(SPREADS)))
    terms[..., LEVEL], terms[..., TREND] = 1, (day - day[-1]) / YEAR
    terms[..., ELASTICITY] = -np.log(panel.price[recent, products] / price).T
    terms[..., LIFT] = np.minimum(panel.promo[recent, products], 1).T
    angle = 2 * np.pi * day / YEAR
    terms[..., COSINE], terms[..., SINE] = np.cos(angle), np.sin(angle)
    terms[..., WEEKDAYS:] = np.eye(7)[day % 7] * (panel.calendar.period == 1)

    prior[:, LEVEL] = np.log((units * usable).sum(axis=1) / usable.sum(axis=1))
    mean, variance = prior.copy(), np.full((len(products), 1), 0.1)
    for _ in range(12):  # Fisher scoring for a negative binomial, with its dispersion by moments
        expected = np.exp(np.clip(np.einsum("ntk,nk->nt", terms, mean), -10, 30))
        residual = usable * np.minimum(units / expected - 1, 4 + 5 / expected)
        weight = usable / (variance + 1 / expected)
        weighted = (terms * weight[..., None]).transpose(0, 2, 1)
        covariance = np.linalg.inv(weighted @ terms + np.diag(SPREADS**-2.0))
        score = np.einsum("nkt,nt->nk", weighted, residual) + (prior - mean) / SPREADS**2
        mean += np.einsum("njk,nk->nj", covariance, score)
        excess = np.average(residual**2 - 1 / expected, axis=1, weights=weight**2, keepdims=True)
        variance = np.clip(excess, 1e-3, 1)
    return mean, np.sqrt(covariance[:, ELASTICITY, ELASTICITY]), variance[:, 0], residual
