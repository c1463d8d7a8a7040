"""A least-squares parabola that forgets, with probes on both sides of its peak."""

import math
from typing import Any, Self

from gymnasium import Space

from agents.compiled import Constant, compiled
from agents.prices.base import PriceAgent
from agents.prices.parabola import ParabolaFit, highest_point
from bandit_core import checks

OPENING = (0.0, -0.7, 0.7, 0.0, -0.4, 0.4)
"""The first prices, on a range from -1 to 1. They repeat until they fix a parabola."""
LEVEL_DISCOUNT = 0.9
WIDEST_PROBE = 0.5


class DiscountedLeastSquares(PriceAgent, name="discounted-ls"):
    """Fit a parabola to recent rewards, and probe on alternate sides of its highest point.

    Probes near the peak show the slope well and the curvature hardly at all, so one discount
    cannot suit both. The level is forgotten fastest, then the slope, then the curvature.
    Rewards are discounted in the order in which they come.

    Args:
        discount: For the slope. The memory is about 1 / (1 - discount) rewards.
        probe: What a probe may cost, by the fitted parabola, in standard deviations of the noise.
            So the probes widen with the noise, and need no units.
        curvature_discount: For the curvature and the noise.
    """

    discount: Constant[float]
    probe: Constant[float]
    curvature_discount: Constant[float]
    fit: ParabolaFit
    evidence: float
    """The discounted number of rewards behind the estimate of the noise."""
    centre: float
    reach: float
    """How far the probes are from the centre; 0 during the opening. Both are in the fit's units."""

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        discount: float = 0.99,
        probe: float = 0.02,
        curvature_discount: float = 0.9998,
    ) -> None:
        super().__init__(action_space, seed)
        self.discount = checks.number("discount", discount, at_least=0.5, at_most=1)
        self.probe = checks.number("probe", probe, above=0)
        self.curvature_discount = checks.number(
            "curvature_discount", curvature_discount, at_least=0.9, at_most=1
        )
        self.fit = ParabolaFit(self.low, self.high)

    @compiled
    def choose(self) -> float:
        if self.reach == 0:
            u = OPENING[(self.clock - 1) % len(OPENING)]
        else:
            u = self.centre + (self.reach if self.clock % 2 else -self.reach)
        return self.clip(self.fit.origin + self.fit.scale * u)

    @compiled
    def learn(self, price: float, reward: float, step: int) -> None:
        fit = self.fit
        if self.reach > 0:
            fit.fade(self.curvature_discount)
            fit.fade_slope(min(self.discount / self.curvature_discount, 1.0))
            fit.count *= LEVEL_DISCOUNT
            self.evidence *= self.curvature_discount
        fit.add(price, reward)
        self.evidence += 1
        if self.evidence >= len(OPENING) and fit.uu > 1e-100 and fit.determined():
            self.aim()
        else:
            self.reach = 0.0

    @compiled
    def aim(self) -> None:
        fit = self.fit
        slope, bend = fit.coefficients()
        noise = math.sqrt(fit.residual() / (self.evidence - 3))
        error = noise * math.sqrt(fit.uu / fit.determinant())
        # Step as if the curve bent at least by its standard error; probe as if it bent less.
        steep = min(bend, -error)
        self.centre = highest_point(slope + (bend - steep) * fit.uq / fit.uu, steep)
        gentle = -bend - 2 * error
        reach = math.sqrt(self.probe * noise / gentle) if gentle > 0 else WIDEST_PROBE
        self.reach = min(max(reach, 0.002), WIDEST_PROBE)

    def carry_over(self, old: Self) -> None:
        self.fit.carry_over(old.fit)
        self.evidence = old.evidence
        if old.reach > 0 and self.fit.determined():
            self.aim()

    def belief(self) -> dict[str, Any]:
        return {"best_action": self.clip(self.fit.origin + self.fit.scale * self.centre)}
