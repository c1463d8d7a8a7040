import functools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from bandit_envs import vector
from tests.problems import SIMULATED


def transcript(envs, steps):
    """Everything that comes back over several episodes, with a partial reset on the way."""
    envs.action_space.seed(0)
    seen = [envs.reset(seed=5)]
    for step in range(steps):
        if step == 17:
            seen.append(envs.reset(options={"reset_mask": np.array([False, True, False])}))
        actions = envs.action_space.sample()
        seen.append(envs.step(actions * 1.1 if actions.dtype.kind == "f" else actions))
    envs.close()
    return seen


@pytest.mark.parametrize("name", SIMULATED)
@pytest.mark.parametrize("horizon", [1, 40, 1100])
def test_the_native_version_equals_gymnasiums_own(name, horizon, monkeypatch):
    monkeypatch.setattr(vector, "CELLS", 15 * horizon // 3)
    native = gym.make_vec(name, 3, horizon=horizon)
    assert isinstance(native, vector.BanditVectorEnv)
    synced = gym.make_vec(name, 3, "sync", horizon=horizon)
    assert (native.action_space, native.observation_space) == (
        synced.action_space,
        synced.observation_space,
    )
    steps = horizon + 100
    assert data_equivalence(transcript(native, steps), transcript(synced, steps), exact=True)


def test_worker_processes_give_the_same():
    name, spawned = "bandit_envs:DriftingPrice-v0", {"context": "spawn"}
    in_workers = transcript(gym.make_vec(name, 3, "async", spawned, horizon=20), 50)
    assert data_equivalence(
        transcript(gym.make_vec(name, 3, horizon=20), 50), in_workers, exact=True
    )


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("SwitchingBernoulli-v0", 0, bad) for bad in (5, -1, 0.5)]
    + [("DriftingPrice-v0", 150, np.nan)],
)
def test_a_bad_action_steps_no_copy(name, good, bad):
    envs, twins = gym.make_vec(name, 2), gym.make_vec(name, 2)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([good, good])
    envs.reset(seed=0)
    twins.reset(seed=0)
    for actions in ([good, bad], [good]):
        with pytest.raises(ValueError, match=r"arm|price|actions"):
            envs.step(actions)
    for _ in range(20):
        assert data_equivalence(envs.step([good, good]), twins.step([good, good]), exact=True)


def test_a_users_curve_and_rendering_work_too():
    envs = gym.make_vec("StaticPrice-v0", 2, curve=lambda price: -abs(price - 120), noise=0)
    envs.reset(seed=0)
    assert envs.step(np.array([[100.0], [150.0]]))[1].tolist() == [-20, -30]
    envs = gym.make_vec("StaticPrice-v0", 2, render_mode="rgb_array")
    envs.reset(seed=0)
    assert len(envs.render()) == 2


@pytest.mark.parametrize("name", ["DriftingPrice-v0", "SwitchingBernoulli-v0"])
def test_sb3s_worker_processes_give_the_same(name):
    from stable_baselines3.common.vec_env import SubprocVecEnv

    native = gym.make_vec(name, 2)
    native.reset(seed=5)
    workers = SubprocVecEnv([functools.partial(gym.make, f"bandit_envs:{name}")] * 2, "spawn")
    try:
        workers.seed(5)
        workers.reset()
        for _ in range(50):
            actions = native.action_space.sample()
            assert workers.step(actions)[1].tolist() == native.step(actions)[1].tolist()
    finally:
        workers.close()
