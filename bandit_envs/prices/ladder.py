"""A price ladder: a price is rounded to the nearest rung before it is charged."""

import numpy as np

from bandit_envs import checks
from bandit_envs.arrays import Floats
from bandit_envs.payoff import Mean, Reward, State
from bandit_envs.variants import callable_from_compiled, variant


class Ladder:
    """Rungs `spacing` apart, from `low` up to at most `high`.

    A state holds its `numbers` from `column` on, where the compiled functions read them.
    """

    def __init__(self, spacing: float, low: float, high: float, column: int) -> None:
        width = high - low
        self.spacing = checks.number("ladder", spacing, width * 1e-9, width * (1 + 1e-9))
        self.low, self.high, self.column = low, high, column
        self.top = (width / self.spacing + 1e-6) // 1
        self.numbers = self.low, self.spacing, self.top

    def extend(self, states: Floats) -> Floats:
        return np.hstack([states, np.tile(self.numbers, (len(states), 1))])

    def mean(self, mean: Mean) -> Mean:
        return variant(rounded_mean, mean, self.column)

    def reward(self, reward: Reward) -> Reward:
        return variant(rounded_reward, reward, self.column)

    def charged(self, price: float) -> float:
        """What a customer pays when a price in range is asked for."""
        return nearest_rung(price, self.numbers, 0)

    def around(self, prices: Floats) -> Floats:
        """For each row of prices in range, the rungs on either side of them."""
        below = (prices - self.low) // self.spacing
        rungs = np.hstack([below, below + 1]).clip(0, self.top)
        return np.minimum(self.low + self.spacing * rungs, self.high)


@callable_from_compiled
def nearest_rung(price: float, state: State, column: int) -> float:
    low, spacing, top = state[column], state[column + 1], state[column + 2]
    return low + spacing * min(((price - low) / spacing + 0.5) // 1, top)


def rounded_mean(mean: Mean, column: int) -> Mean:
    def mean_at_rung(price: float, state: State) -> float:
        return mean(nearest_rung(price, state, column), state)

    return mean_at_rung


def rounded_reward(reward: Reward, column: int) -> Reward:
    def reward_at_rung(mean: float, price: float, state: State, variate: float) -> float:
        return reward(mean, nearest_rung(price, state, column), state, variate)

    return reward_at_rung
