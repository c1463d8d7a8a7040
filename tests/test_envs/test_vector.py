import functools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence

import bandit_envs
from bandit_envs import vector
from bandit_envs.arms.base import ArmEnv
from bandit_envs.noise import Bernoulli
from bandit_envs.wrappers import for_rl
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


def test_a_bad_action_does_not_lose_a_copys_reset():
    envs, twins = (gym.make_vec("SwitchingBernoulli-v0", 2, horizon=2) for _ in range(2))
    for each in envs, twins:
        each.reset(seed=0)
        each.step([0, 0])
        each.reset(options={"reset_mask": np.array([False, True])})
        each.step([0, 0])
    with pytest.raises(ValueError, match="no arm 9"):
        envs.step([0, 9])
    for _ in range(4):
        assert data_equivalence(envs.step([0, 0]), twins.step([0, 0]), exact=True)


@pytest.mark.parametrize("name", ["RandomPrice-v0", "RandomArms-v0"])
def test_copies_may_differ_in_the_width_of_their_states(name):
    native, synced = (
        gym.make_vec(name, 3, mode, horizon=15, realistic=True) for mode in (None, "sync")
    )
    assert data_equivalence(transcript(native, 60), transcript(synced, 60), exact=True)


@pytest.mark.parametrize("name", ["DriftingPrice-v0", "SwitchingBernoulli-v0", "ClickLog-v0"])
@pytest.mark.parametrize(
    "options",
    [
        {"max_episode_steps": 3},
        {"wrappers": [for_rl]},
        {"wrappers": [for_rl], "max_episode_steps": 3},
        {"vector_kwargs": {"autoreset_mode": "SameStep"}, "horizon": 3},
    ],
)
def test_make_vecs_options_need_no_mode(name, options):
    unnamed, synced = (gym.make_vec(name, 3, mode, **options) for mode in (None, "sync"))
    rebuilt = gym.make_vec(unnamed.spec)
    expected = transcript(synced, 8)
    assert data_equivalence(transcript(unnamed, 8), expected, exact=True)
    assert data_equivalence(transcript(rebuilt, 8), expected, exact=True)
    assert expected[3][3].tolist() == [options.keys() != {"wrappers"}] * 3


def test_a_spec_survives_json():
    spec = EnvSpec.from_json(gym.make("StaticPrice-v0", peak=120).spec.to_json())
    assert isinstance(gym.make_vec(spec, 2), vector.BanditVectorEnv)


class RotatingEnv(ArmEnv):
    def __init__(self, turn=1000, horizon=30, render_mode=None):
        super().__init__(3, Bernoulli(), horizon, render_mode)
        self.turn = turn

    def means(self, start, steps):
        turns = np.arange(start - 1, start + steps).clip(0) // self.turn
        return np.diff(turns) > 0, 0.3 + 0.4 * np.eye(3)[np.unique(turns) % 3]


class DoubledEnv(RotatingEnv):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, 2 * reward, *rest


@pytest.mark.parametrize(("kind", "is_native"), [(RotatingEnv, True), (DoubledEnv, False)])
def test_an_environment_from_elsewhere_gets_a_vector_version(kind, is_native):
    gym.register("Plain-v0", kind, kwargs={"turn": 4})
    bandit_envs.register("mine/Quick-v0", kind, turn=4)
    try:
        plain, quick = gym.make_vec("Plain-v0", 3), gym.make_vec("mine/Quick-v0", 3)
    finally:
        del gym.registry["Plain-v0"], gym.registry["mine/Quick-v0"]
    assert isinstance(quick, vector.BanditVectorEnv) == is_native
    assert data_equivalence(transcript(quick, 70), transcript(plain, 70), exact=True)
