"""The switching Bernoulli arms of Mellor and Shapiro (2013)."""

import math

import numpy as np

from bandit_envs import checks
from bandit_envs.arms.base import ArmEnv
from bandit_envs.arrays import Bools, Floats
from bandit_envs.noise import Bernoulli


class Events:
    """Which of the trials numbered `first`, `first` + 1, ... succeed, each with chance `rate`.

    It draws the gaps between successes, so rare events cost nothing on the trials between them.
    """

    def __init__(self, rng: np.random.Generator, rate: float, first: int) -> None:
        self.rng, self.rate = rng, rate
        self.drawn_to = first - 1.0 if rate > 0 else math.inf
        self.ahead = np.empty(0)

    def before(self, end: int) -> np.ndarray:
        """The successes below `end` that have not been returned yet."""
        while self.drawn_to < end:
            count = int((end - self.drawn_to) * self.rate) + 16
            drawn = self.drawn_to + self.rng.geometric(self.rate, count).cumsum(dtype=float)
            self.ahead, self.drawn_to = np.concatenate([self.ahead, drawn]), drawn[-1]
        due = self.ahead.searchsorted(end)
        events, self.ahead = self.ahead[:due], self.ahead[due:]
        return events.astype(np.int64)


class SwitchingBernoulliEnv(ArmEnv):
    """Bernoulli arms whose means are all redrawn together, at random times.

    ## Action
    `Discrete(n_arms)`: the arm to pull.

    ## Reward
    1 with the arm's mean as its chance, and otherwise 0. The means start as draws from U(0, 1).
    Before each later step, with chance `switch_rate`, all of them are drawn again.

    ## Arguments
    `n_arms=5`, `switch_rate=1e-3`, `horizon=10_000`.

    The observation, the end and `info` are those of `BanditEnv` and `SimulatedEnv`.
    """

    per_arm = False

    def __init__(
        self,
        n_arms: int = 5,
        switch_rate: float = 1e-3,
        horizon: int = 10_000,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(n_arms, Bernoulli(), horizon, render_mode)
        self.switch_rate = checks.number("switch_rate", switch_rate, 0, 1)
        self.groups = self.n_arms if self.per_arm else 1

    def begin(self) -> None:
        self._rng, timing = self.generators(2)
        self._switches = Events(timing, self.switch_rate, first=self.groups)
        self._means = self._rng.random((self.groups, self.n_arms // self.groups))

    def means(self, start: int, steps: int) -> tuple[Bools, Floats]:
        # A group is the arms that switch together. There is one trial for each step and group.
        when, group = np.divmod(self._switches.before((start + steps) * self.groups), self.groups)
        changed = np.zeros(steps, bool)
        changed[when - start] = True
        draws = np.concatenate([self._means, self._rng.random((len(when), self._means.shape[1]))])
        row = np.cumsum(np.diff(when, prepend=-1) > 0)
        latest = np.tile(np.arange(self.groups), (int(changed.sum()) + 1, 1))
        latest[row, group] = self.groups + np.arange(len(when))
        means = draws[np.maximum.accumulate(latest)]
        self._means = means[-1]
        return changed, means.reshape(-1, self.n_arms)


class PerArmSwitchingBernoulliEnv(SwitchingBernoulliEnv):
    """Bernoulli arms whose means are redrawn one by one, at random times.

    As `SwitchingBernoulliEnv`, with the same arguments, except that before each step every arm is
    redrawn from U(0, 1) with chance `switch_rate`, independently of the others.
    """

    per_arm = True
