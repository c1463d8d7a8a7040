"""What holds for every registered environment."""

import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import bandit_envs
from bandit_core.signatures import keywords
from bandit_envs.arms.base import ArmEnv
from bandit_envs.noise import Bernoulli
from tests.problems import PERIODIC, SIMULATED

every_env = pytest.mark.parametrize("name", bandit_envs.names())
every_simulated = pytest.mark.parametrize("name", SIMULATED)


@every_env
def test_gymnasiums_checker_passes(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*symmetric and normalized")
        check_env(gym.make(name).unwrapped)


@every_env
def test_rendering_shows_the_last_step(name):
    env = gym.make(name, render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(env.action_space.sample() * 0)
    assert before.shape == (400, 640, 3)
    assert (env.render() != before).any()


@every_env
def test_bad_actions_and_parameters_are_refused(name):
    env = gym.make(name)
    env.reset(seed=0)
    bad_arms = (
        [-1, env.highest + 1, 0.5] if isinstance(env.action_space, gym.spaces.Discrete) else []
    )
    for action in [np.nan, np.array([np.inf]), np.zeros(2), "1", None, *bad_arms]:
        with pytest.raises(ValueError, match=r"arm|price|weight"):
            env.step(action)
    for parameter in keywords(type(env)):
        with pytest.raises((ValueError, TypeError), match=parameter):
            gym.make(name, **{parameter: np.nan}) if parameter != "render_mode" else type(env)(
                render_mode=1
            )


@pytest.mark.parametrize("name", SIMULATED + PERIODIC)
def test_an_episode_ends_at_its_horizon(name):
    env = gym.make(name, horizon=7)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(env.action_space.sample())
    env.reset(seed=0)
    ends = [env.step(env.action_space.sample())[2:4] for _ in range(7)]
    assert ends == [(False, False)] * 6 + [(False, True)]
    with pytest.raises(gym.error.ResetNeeded):
        env.step(env.action_space.sample())


def episode(name, block_size, policy):
    env = gym.make(name)
    env.block_size = block_size
    env.reset(seed=3)
    return [env.step(policy(env))[1:] for _ in range(min(env.horizon, 3000))]


@every_simulated
def test_the_world_depends_on_neither_blocks_nor_actions(name):
    fixed = episode(name, 4096, lambda env: env.highest)
    assert episode(name, 37, lambda env: env.highest) == fixed
    truth = [(info["changed"], info["best_action"]) for *_, info in fixed]
    others = episode(name, 4096, lambda env: env.lowest)
    assert [(info["changed"], info["best_action"]) for *_, info in others] == truth
    assert not truth[0][0]


@every_simulated
def test_the_best_action_has_no_regret_and_info_is_plain(name):
    on_grid = gym.make(name).points is not None
    for reward, _, _, info in episode(name, 500, lambda env: env.peek()["best_action"]):
        assert info["regret"] == 0 or on_grid
        assert (type(reward), type(info["regret"]), type(info["changed"])) == (float, float, bool)
        assert info["action"] == info["best_action"]


def test_too_few_means_never_reach_compiled_code():
    class Narrow(ArmEnv):
        def means(self, start, steps):
            return np.zeros(steps, bool), np.full((1, 2), 0.5)

    env = Narrow(3, Bernoulli(), horizon=10, render_mode=None)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=r"Narrow\.means must return a column for each of 3 arms"):
        env.next_block()
