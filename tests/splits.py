"""Traffic experiments that several tests share."""

import gymnasium as gym
import numpy as np
import pandas as pd

import agents


def table(rates, visits=10_000, seed=0, arms="ABCDEFGH"):
    """From rates and visits by day and arm."""
    rates, visits = np.broadcast_arrays(rates, visits)
    days, count = rates.shape
    return pd.DataFrame(
        {
            "date": pd.date_range("2026-01-05", periods=days).repeat(count),
            "arm": list(arms[:count]) * days,
            "visits": visits.ravel(),
            "conversions": np.random.default_rng(seed).binomial(visits, rates).ravel(),
        }
    )


def steady(*rates, days=20):
    return np.tile(rates, (days, 1))


def play(name, seed=0, **parameters):
    """Returns the environment, the agent, and each day's weights, observation and info."""
    env = gym.make("DailyTraffic-v0", **parameters)
    agent = agents.make(name, env.action_space, seed, observation_space=env.observation_space)
    observation, days = env.reset(seed=seed)[0], []
    for _ in range(env.horizon):
        weights = agent.act(observation)
        observation, _, _, _, info = env.step(weights)
        days.append((weights, observation, info))
    return env, agent, days


def regret(name, seeds, **parameters):
    runs = (play(name, seed, **parameters)[2] for seed in range(seeds))
    return sum(info["regret"] for days in runs for *_, info in days)
