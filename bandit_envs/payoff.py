"""What an action pays. The same plain functions run in `Env.step` and in compiled loops.

A world is two functions of floats, both of which Numba can compile on their own:

    mean(point, state) -> the expected reward of a price or an arm's number
    reward(mean, point, state, variate) -> the reward, made from one random number

`state` is the row of numbers that describes the world on this step. Compiled loops call the two
by address, so that a loop is compiled once for all worlds.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import extending, types
from numba.core.typing import signature as signature_of

from bandit_core.machine_code import cached, callback
from bandit_envs.arrays import Floats

State = Sequence[float]
Mean = Callable[[float, State], float]
Reward = Callable[[float, float, State, float], float]

COST, PEAK, HEIGHT, SHAPE = range(4)
"""A price's state: the cost of a unit, the peak, the profit there, then the curve's own numbers."""

ROW = types.CPointer(types.float64)
MEAN = types.float64(types.float64, ROW)
REWARD = types.float64(types.float64, types.float64, ROW, types.float64)


@extending.register_jitable(forceinline=True)
def outcome(
    mean: Mean, reward: Reward, state: State, best_mean: float, point: float, variate: float
) -> tuple[float, float]:
    """The reward and the regret of one step. `best_mean` is the `mean` of the state's optimum."""
    expected = mean(point, state)
    regret = best_mean - expected
    return reward(expected, point, state, variate), regret if regret > 0 else 0.0


@functools.cache
def machine_code(function: Callable[..., float], signature: Any) -> Any:
    return callback(inspect.unwrap(function), signature, error_model="numpy", forceinline=True)


@functools.cache
def addresses(mean: Mean, reward: Reward) -> tuple[int, int]:
    return machine_code(mean, MEAN).address, machine_code(reward, REWARD).address


def pointer_cast(target: Any) -> Any:
    """A compiled function that takes an address for a value of the pointer type `target`."""

    def typer(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(target))

        return signature_of(target, types.intp), generate

    return extending.intrinsic(typer)


as_mean = pointer_cast(types.ExternalFunctionPointer(MEAN, get_pointer=int))
as_reward = pointer_cast(types.ExternalFunctionPointer(REWARD, get_pointer=int))
as_state = pointer_cast(ROW)
as_flags = pointer_cast(types.CPointer(types.uint8))


@extending.register_jitable(forceinline=True)
def state_at(states: Any, row: int) -> Any:
    """In compiled code, a row of a C-ordered table as a `State`."""
    return as_state(types.intp(states.ctypes.data) + row * states.strides[0])


@cached
def best_columns(mean_address: int, states: Floats, candidates: Floats) -> Any:
    """For each state, which column of its row of `candidates` has the highest mean."""
    mean = as_mean(mean_address)
    best = np.zeros(len(states), np.int64)
    for row in range(len(states)):
        top = -np.inf
        for column in range(candidates.shape[1]):
            value = mean(candidates[row, column], state_at(states, row))
            if value > top:
                best[row], top = column, value
    return best
