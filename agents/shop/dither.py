"""The usual recipe: an elasticity regression for each product, with a dither or Thompson draws."""

from gymnasium import Space

from agents.periods import Facts
from agents.shop.base import Floats, Period, ShopAgent
from agents.shop.regression import Regression
from bandit_core import checks


class ElasticityRegression(ShopAgent, name="elasticity-regression"):
    """Plays the best price of a `Regression`, which describes the last five parameters.

    Args:
        dither: The price is in turn this share above and below its centre.
        thompson: The elasticity is drawn, with this times its posterior standard deviation.
        step: The share of the way to the best price that the centre moves in a period.
    """

    def __init__(
        self,
        action_space: Space,
        seed: int | None = None,
        *,
        observation_space: Space | None = None,
        dither: float = 0.05,
        thompson: float = 0.0,
        step: float = 1.0,
        curve: str = "power",
        elasticity: float | None = 2.5,
        doubt: float = 1.0,
        level_drift: float = 0.03,
        elasticity_drift: float = 0.02,
    ) -> None:
        super().__init__(action_space, seed, observation_space=observation_space)
        self.dither = checks.number("dither", dither, 0, 0.5)
        self.thompson = checks.number("thompson", thompson, 0, 10)
        self.step = checks.number("step", step, above=0, at_most=1)
        self.regression = Regression(curve, elasticity, doubt, level_drift, elasticity_drift)
        self.side = self.rng.choice([-1, 1], self.n)

    def begin(self, observation: Facts) -> None:
        self.regression.begin(observation)
        self.centre = self.regression.today.copy()

    def learn(self, period: Period) -> None:
        self.regression.learn(period)

    def choose(self, observation: Facts) -> Floats:
        draws = self.thompson * self.rng.normal(size=self.n)
        best = self.regression.best(observation["next_cost"], draws)
        self.centre *= (best / self.centre) ** self.step
        self.side = -self.side
        return self.centre * (1 + self.dither * self.side)
