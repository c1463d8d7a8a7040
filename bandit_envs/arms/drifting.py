"""An arm problem: a drift, a range of means and a noise, freely combined."""

from typing import Any

import numpy as np

from bandit_envs import checks, parts
from bandit_envs.arms.base import ArmEnv
from bandit_envs.arms.drifts import DRIFTS
from bandit_envs.arrays import Bools, Floats
from bandit_envs.noise import FOR_ARMS, make_noise


class DriftingArmsEnv(ArmEnv):
    """Arms whose means move smoothly or switch, with any kind of reward.

    ## Action
    `Discrete(n_arms)`: the arm to pull.

    ## Reward
    By default 1 with the arm's mean as its chance, and otherwise 0.

    ## Arguments
    A part is a name, or a dict with its parameters: `{"kind": "sinusoidal", "period": 1000}`.

    - `drift="sinusoidal"`: or `random-walk`, `switching`, `per-arm-switching`, `none`.
    - `mean_range=(0, 1)`: the drift's means are stretched over it. Click rates are like
      `(0.005, 0.07)`.
    - `noise="bernoulli"`: or the standard deviation of Gaussian rewards, `heavy-tailed`,
      `purchases`.
    - `n_arms=5`, `horizon=10_000`.

    The observation, the end and `info` are those of `BanditEnv` and `SimulatedEnv`.
    """

    def __init__(
        self,
        n_arms: int = 5,
        drift: Any = "sinusoidal",
        mean_range: tuple[float, float] = (0, 1),
        noise: Any = "bernoulli",
        horizon: int = 10_000,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(n_arms, make_noise(noise, FOR_ARMS), horizon, render_mode)
        self.compose(drift, mean_range)

    def compose(self, drift: Any, mean_range: Any) -> None:
        self.drift = parts.build("drift", drift, DRIFTS)
        low, high = checks.table("mean_range", mean_range, "(low, high)", 2).tolist()
        self.low = checks.number("the low end of mean_range", low, *self.reward_bounds)
        self.high = checks.number("the high end of mean_range", high, low, self.reward_bounds[1])

    def begin(self) -> None:
        self.drift.begin(self.n_arms, self.generators)

    def means(self, start: int, steps: int) -> tuple[Bools, Floats]:
        changed, means = self.drift.means(start, steps)
        if (self.low, self.high) != (0, 1):
            means = self.low + (self.high - self.low) * means
        return changed, means


class SwitchingBernoulliEnv(DriftingArmsEnv):
    """Bernoulli arms whose means are all redrawn together, as in Mellor and Shapiro (2013).

    ## Action
    `Discrete(n_arms)`: the arm to pull.

    ## Reward
    1 with the arm's mean as its chance, and otherwise 0. The means start as draws from U(0, 1).
    Before each later step, with chance `switch_rate`, all of them are drawn again.

    ## Arguments
    `n_arms=5`, `switch_rate=1e-3`, `horizon=10_000`, and `mean_range=(0, 1)` to draw from.

    The observation, the end and `info` are those of `BanditEnv` and `SimulatedEnv`.
    """

    kind = "switching"

    def __init__(
        self,
        n_arms: int = 5,
        switch_rate: float = 1e-3,
        mean_range: tuple[float, float] = (0, 1),
        horizon: int = 10_000,
        render_mode: str | None = None,
    ) -> None:
        drift = {"kind": self.kind, "switch_rate": switch_rate}
        super().__init__(n_arms, drift, mean_range, horizon=horizon, render_mode=render_mode)


class PerArmSwitchingBernoulliEnv(SwitchingBernoulliEnv):
    """Bernoulli arms whose means are redrawn one by one, as in Mellor and Shapiro (2013).

    As `SwitchingBernoulliEnv`, with the same arguments, except that before each step every arm is
    redrawn from U(0, 1) with chance `switch_rate`, independently of the others.
    """

    kind = "per-arm-switching"


class RandomArmsEnv(DriftingArmsEnv):
    """Bernoulli arms whose kind of drift, its pace and the range of means are drawn at `reset`.

    The range is all of (0, 1), a random part of it, or like click rates. `problem` holds what was
    drawn. The arguments are `n_arms=5` and `horizon=10_000`; all else is as in `DriftingArmsEnv`.
    """

    def __init__(
        self, n_arms: int = 5, horizon: int = 10_000, render_mode: str | None = None
    ) -> None:
        super().__init__(n_arms, horizon=horizon, render_mode=render_mode)

    def begin(self) -> None:
        [rng] = self.generators(1)
        steps = 300 * 30 ** rng.random()  # About how long the best arm stays the best.
        drifts = [
            {"kind": "none"},
            *[{"kind": "switching", "switch_rate": 1 / steps}] * 2,
            *[{"kind": "per-arm-switching", "switch_rate": 0.5 / steps}] * 2,
            {"kind": "sinusoidal", "period": 5 * steps},
            {"kind": "random-walk", "sd": 0.2 / np.sqrt(steps).item()},
        ]
        width, top = rng.uniform(0.2, 0.8), rng.uniform(0.03, 0.2)
        low = rng.uniform(0, 1 - width)
        ranges = [(0, 1), (0, 1), (low, low + width), (top / 10, top)]
        self.problem = {
            "drift": drifts[rng.integers(len(drifts))],
            "mean_range": ranges[rng.integers(len(ranges))],
        }
        self.compose(**self.problem)
        super().begin()
