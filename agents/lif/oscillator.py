"""The lock-in amplifier: swing the price around a centre, and read the slope off the rewards."""

import functools

import numpy as np

from agents.compiled import Constant, Floats, Ints, Struct, compiled, inlined


@functools.lru_cache(maxsize=8)
def cosines(period: int) -> Floats:
    return np.cos(np.arange(period) * (2 * np.pi / period))


class Oscillator(Struct):
    """The price x_t = centre + amplitude · cos(2πt / T), and a window of the last T rewards.

    The window has one slot for each phase, so a late reward is credited to the right phase, and
    one that never comes leaves the previous reward of its phase in place.

    A late reward tells of the slope where the centre was, not where it is. Climbing on it as the
    thesis does would count one slope once for each reward of a batch, and overshoot without
    bound. So each move also gives back 2 / T of the way that the centre has come since the reward
    was earned: any number of rewards from one place move it by half an oscillation's worth. When
    rewards are prompt the centre has come no way at all, and the rule is the thesis'.
    """

    low: Constant[float]
    high: Constant[float]
    centre: float
    amplitude: float
    learning_rate: float
    period: int
    cosines: Floats
    prices: Floats
    rewards: Floats
    steps: Ints
    """The step of each slot's reward."""
    since: int
    """The window holds only rewards of this step and later ones."""
    filled: int
    total: float
    """The sum of reward · cosine over the slots."""
    travelled: float
    """How far the centre has moved since the reward added last was earned."""
    outdated: bool
    """Whether that reward was too old for the window."""

    def __init__(
        self,
        low: float,
        high: float,
        centre: float,
        amplitude: float,
        learning_rate: float,
        period: int,
    ) -> None:
        self.low, self.high, self.centre, self.amplitude = low, high, centre, amplitude
        self.learning_rate, self.period = learning_rate, period
        self.cosines = cosines(period).copy()
        self.prices, self.rewards = np.zeros(period), np.zeros(period)
        self.steps = np.full(period, -1)

    @inlined
    def phase(self, step: int) -> np.uint64:
        return np.uint64(step) % np.uint64(self.period)

    @inlined
    def price(self, amplitude: float, step: int) -> float:
        swing: float = amplitude * self.cosines[self.phase(step)]
        return self.clip(self.centre + swing)

    @inlined
    def add(self, price: float, reward: float, step: int) -> None:
        phase = self.phase(step)
        self.outdated = step < self.since or step < self.steps[phase]
        if self.outdated:
            return
        self.travelled = self.price(self.amplitude, step) - price
        self.filled += self.steps[phase] < self.since
        self.total += (reward - self.rewards[phase]) * self.cosines[phase]
        self.prices[phase], self.rewards[phase], self.steps[phase] = price, reward, step
        if phase == 0:  # Sum afresh once a period, so that rounding errors cannot pile up.
            total = 0.0
            for slot in range(self.period):
                total += self.rewards[slot] * self.cosines[slot]
            self.total = total

    @inlined
    def full(self) -> bool:
        return self.filled == self.period

    @compiled
    def restart(self, step: int) -> None:
        """Empty the window; from now on it takes rewards of `step` and later."""
        self.since, self.filled = step, 0

    @inlined
    def slope(self) -> float:
        """The thesis' y*: the mean of reward · cosine, about amplitude · f'(centre) / 2."""
        return self.total * (1 / self.period)

    @inlined
    def climb(self) -> None:
        if self.outdated:
            return
        if self.travelled != 0:
            self.centre -= 2 / self.period * self.travelled
        self.centre = self.clip(self.centre + self.learning_rate / self.period * self.total)

    @inlined
    def clip(self, price: float) -> float:
        # As a loop this compiles to a branch, which keeps it off the path from step to step.
        while not self.low <= price <= self.high:
            price = self.high if price > self.high else self.low
        return price
