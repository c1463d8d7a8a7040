"""Many copies of a simulated environment, stepped together in compiled code."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space
from numba.extending import register_jitable

from bandit_core.machine_code import cached
from bandit_envs import checks
from bandit_envs.payoff import (
    addresses,
    as_flags,
    as_mean,
    as_reward,
    as_state,
    outcome,
    state_at,
)
from bandit_envs.registry import ENVIRONMENTS
from bandit_envs.simulated import Block, SimulatedEnv

MAX_COPIES = 100_000
CELLS = 1 << 26
"""The copies' blocks together hold at most about this many numbers of state."""

CURSOR = np.dtype(
    [(name, np.intp) for name in (*Block._fields, "mean", "reward", "width", "unread", "calm")]
    + [("best_mean", float), ("best_action", float)]
)
"""Where one copy is in its block: the addresses of its next items, and of its two functions.

`unread` counts the block's `changed` flags that are still to be read, and `calm` the steps until
the next change. So a calm step touches only the block's noise, and waits less for memory.
"""


@register_jitable(forceinline=True)
def enter(at: Any, state: Any) -> bool:
    """Take up the next stretch of steps, and return whether it begins with a change."""
    flags = as_flags(at.changed)
    if flags[0]:
        at.states += 8 * at.width
        at.optima += 8
        at.best_actions += 8
    for column in range(at.width):
        state[column] = as_state(at.states)[column]
    at.best_mean = as_mean(at.mean)(as_state(at.optima)[0], state)
    at.best_action = as_state(at.best_actions)[0]
    calm = 1
    while calm < at.unread and not flags[calm]:
        calm += 1
    at.calm, at.changed, at.unread = calm, at.changed + calm, at.unread - calm
    return flags[0] != 0


@cached
def step_all(
    cursors: Any,
    states: Any,
    playing: Any,
    actions: Any,
    points: Any,
    low: Any,
    high: Any,
    *out: Any,
) -> int:
    """Step the copies that are playing. If one has a bad action, step none and return its index."""
    observations, rewards, regrets, best_actions, applied, changed, discrete = out
    for i in range(len(cursors)):
        valid = low <= actions[i] <= high or (not discrete and np.isfinite(actions[i]))
        if playing[i] and not valid:
            return i
    for i in range(len(cursors)):
        if not playing[i]:
            observations[i, 0] = low
            continue
        at, state = cursors[i], state_at(states, i)
        if at.calm == 0:
            changed[i] = enter(at, state)
        action = min(max(actions[i], low), high)
        point = points[int(action)] if len(points) else float(action)
        world = as_mean(at.mean), as_reward(at.reward), state, at.best_mean
        rewards[i], regrets[i] = outcome(*world, point, as_state(at.variates)[0])
        observations[i, 0], observations[i, 1] = action, rewards[i]
        applied[i], best_actions[i] = action, at.best_action
        at.calm -= 1
        at.variates += 8
    return -1


class BanditVectorEnv(VectorEnv[Any, Any, Any]):
    """What `gym.make_vec` returns. Copy i equals the single environment seeded with seed + i.

    A copy whose episode has ended is reset on the next step, as in Gymnasium's own vector
    environments. `info` holds an array for each key, and a mask of the copies that have it under
    the key with an underscore in front.
    """

    def __init__(self, copies: Sequence[SimulatedEnv]) -> None:
        self.envs, self.num_envs = copies, len(copies)
        self._one = one = copies[0]
        self.metadata = one.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = None
        self.single_action_space = one.action_space
        self.single_observation_space = one.observation_space
        self.action_space = batch_space(one.action_space, self.num_envs)
        self.observation_space = batch_space(one.observation_space, self.num_envs)
        for env in copies:
            share = CELLS // (self.num_envs * max(getattr(env, "n_arms", 0), 5))
            env.openings = one.openings
            env.block_size = min(env.block_size, max(share, 1))
        self._points = np.empty(0) if one.points is None else one.points
        self._cursors = np.zeros(self.num_envs, CURSOR)
        self._states = np.zeros((self.num_envs, 0))
        self._blocks: list[Block | None] = [None] * self.num_envs
        self._observations = np.zeros((self.num_envs, 2), np.float32)
        # Times on the clock of vector steps, at which each copy's block and episode run out.
        self._clock = self._next_event = 0
        self._block_ends, self._episode_ends = np.full((2, self.num_envs), -1)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        count = self.num_envs
        seeds: Sequence[int | None]
        if isinstance(seed, int):
            seeds = range(seed, seed + count)
        else:
            seeds = [None] * count if seed is None else seed
        mask = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
        if len(seeds) != count or mask.shape != (count,) or mask.dtype != bool:
            raise ValueError(f"a list of seeds, or a boolean reset_mask, needs {count} entries")
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._observations = self._observations.copy()
        for i in np.flatnonzero(mask).tolist():
            self._observations[i] = self._restart(i, seeds[i], self._clock)
        self._next_event = self._clock
        return self._observations, {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        one, count = self._one, self.num_envs
        kind = np.int64 if one.discrete else np.float64
        array = np.asarray(actions)
        shapes, dtypes = ((count,), (count, 1)), "iu" if one.discrete else "fiu"
        if array.shape not in shapes or array.dtype.kind not in dtypes:
            raise ValueError(f"actions must be like those of {self.action_space}, not {actions!r}")
        array = np.ascontiguousarray(array.reshape(count), kind)
        playing = self._load() if self._clock >= self._next_event else np.ones(count, bool)

        observations = np.zeros((count, 2), np.float32)
        rewards, regrets = np.zeros((2, count))
        best_actions, applied = np.zeros((2, count), kind)
        changed, ended = np.zeros((2, count), bool)
        out = observations, rewards, regrets, best_actions, applied, changed, one.discrete
        bad = step_all(
            self._cursors, self._states, playing, array, self._points, one.lowest, one.highest, *out
        )
        if bad >= 0:
            one.applied(array[bad])  # It raises the single environment's error.
        self._clock += 1
        self._observations = observations

        info = {
            "regret": regrets,
            "best_action": best_actions,
            "action": applied,
            "changed": changed,
        }
        info |= dict.fromkeys(("_regret", "_best_action", "_action", "_changed"), playing)
        if self._clock < self._next_event:
            return observations, rewards, ended, ended.copy(), info
        for i in np.flatnonzero(~playing).tolist():
            self._restart(i, None, self._clock)
        truncated = self._episode_ends == self._clock
        return observations, rewards, ended, truncated, info if playing.any() else {}

    def _restart(self, i: int, seed: int | None, clock: int) -> Any:
        self._block_ends[i], self._episode_ends[i] = clock, clock + self._one.horizon
        return self.envs[i].reset(seed=seed)[0]

    def _load(self) -> Any:
        """Give a new block to each copy that needs one, and say which copies play this step."""
        if (self._episode_ends < 0).any():
            raise gym.error.ResetNeeded("call reset() before step()")
        playing = self._episode_ends > self._clock
        for i in np.flatnonzero(playing & (self._block_ends == self._clock)).tolist():
            env = self.envs[i]
            self._blocks[i] = block = env.next_block()
            functions = addresses(env.mean, env.noise.reward)
            width, places = block.states.shape[1], (part.ctypes.data for part in block)
            self._cursors[i] = *places, *functions, width, len(block.changed), 0, 0, 0
            if (wider := width - self._states.shape[1]) > 0:
                self._states = np.pad(self._states, ((0, 0), (0, wider)))
            self._block_ends[i] += len(block.changed)
        self._next_event = int(self._block_ends.min())
        return playing

    def __reduce__(self) -> Any:
        raise TypeError(
            "a native vector environment cannot be copied; use vectorization_mode='sync'"
        )


def make(env_id: str, num_envs: int = 1, **parameters: Any) -> VectorEnv[Any, Any, Any]:
    """Copies that must be rendered, or whose world is not compiled, are stepped one by one."""
    count = checks.integer("num_envs", num_envs, 1, MAX_COPIES)
    creator: Any = functools.partial(
        load_env_creator(str(gym.spec(env_id).entry_point)), **parameters
    )
    first = creator()
    if isinstance(first, SimulatedEnv) and first.compilable and first.render_mode is None:
        copies: list[Any] = [first, *(creator() for _ in range(count - 1))]
        return BanditVectorEnv(copies)
    first.close()
    return SyncVectorEnv([creator] * count)


def __getattr__(env_id: str) -> Callable[..., VectorEnv[Any, Any, Any]]:
    """Each id's vector entry point is `bandit_envs.vector:<id>`."""
    if env_id not in ENVIRONMENTS:
        raise AttributeError(env_id)
    return functools.partial(make, env_id)
