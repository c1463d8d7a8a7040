"""Ways to look at a whole simulated world."""

import math

import numpy as np


def wavy(price):
    return 10 * math.sin(price / 7) - abs(price - 160) / 5


def history(env, seed=0):
    """Each step's state, optimum and best action."""
    env.reset(seed=seed)
    blocks = [env.next_block() for _ in range(-(-env.horizon // env.block_size))]
    by_step = [
        [part[b.changed.cumsum()] for part in (b.states, b.optima, b.best_actions)] for b in blocks
    ]
    return [np.concatenate(part) for part in zip(*by_step, strict=True)]


def assert_optimal(env, seed=0):
    prices = np.linspace(*env.price_range, 501).tolist()
    states, optima, best_actions = (part[::499].tolist() for part in history(env, seed))
    for state, optimum, action in zip(states, optima, best_actions, strict=True):
        assert prices[0] <= optimum <= prices[-1]
        assert env.mean(optimum, state) >= max(env.mean(p, state) for p in prices) - 1e-9
        if env.points is not None:
            on_grid = [env.mean(price, state) for price in env.points]
            assert on_grid[int(action)] == max(on_grid)
