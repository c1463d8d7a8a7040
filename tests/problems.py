"""Small problems and loops that many tests share."""

import gymnasium as gym
import numpy as np

import agents
import bandit_envs
from bandit_envs.periods import PeriodEnv
from bandit_envs.simulated import SimulatedEnv

ARMS = gym.spaces.Discrete(4)
PRICES = gym.spaces.Box(100.0, 200.0, (1,), np.float64)


def fits(name, space, observation_space=None):
    try:
        agents.make(name, space, observation_space=observation_space)
    except agents.UnsuitableError:
        return False
    return True


ARM_AGENTS = [name for name in agents.names() if fits(name, ARMS)]
PRICE_AGENTS = [name for name in agents.names() if fits(name, PRICES)]
EVERY_AGENT = [(name, "arms") for name in ARM_AGENTS] + [(name, "prices") for name in PRICE_AGENTS]
"""Each registered agent, with each kind of problem that it fits."""

SIMULATED = [name for name in bandit_envs.names() if isinstance(gym.make(name), SimulatedEnv)]
PERIODIC = [name for name in bandit_envs.names() if isinstance(gym.make(name), PeriodEnv)]
WORLDS = {
    "arms": ("PerArmSwitchingBernoulli-v0", {"n_arms": 4, "switch_rate": 0.005}),
    "prices": ("DriftingPrice-v0", {"drift": [(150, 300, -20), (500, 501, 30)]}),
}


def world(kind, horizon=800):
    name, parameters = WORLDS[kind]
    return gym.make(name, horizon=horizon, **parameters)


def step(agent, env):
    """Play one step; returns the action and its info."""
    action = agent.act(truth=env.peek()) if agent.oracle else agent.act()
    _, reward, _, _, info = env.step(action)
    agent.update(action, reward)
    return action, info


def play(agent, env, steps=None, seed=0):
    """Play from a reset; returns the actions and the total regret."""
    env.reset(seed=seed)
    infos = [step(agent, env)[1] for _ in range(steps or env.horizon)]
    return [info["action"] for info in infos], sum(info["regret"] for info in infos)
