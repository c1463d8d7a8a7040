"""Rank agents across problems whose regrets are in different units."""

import numpy as np
import pandas as pd

from bandit_envs.arrays import Floats

RESAMPLES = 2000
FLOOR = 1e-9
"""Stands in for a share of 0, which has no logarithm."""


def shares(runs: pd.DataFrame) -> tuple[list[str], list[str], Floats]:
    """The agents that played everything, the environments, and regret as a share of `random`'s.

    The array is by agent, environment and run. Where random play has no regret, every share is 1.
    """
    envs = list(runs["env"].unique())
    regrets = runs.pivot(index="agent", columns=["env", "run"], values="regret")[envs].dropna()
    if "random" not in regrets.index:
        raise ValueError("a ranking needs the regret of the agent `random` on every environment")
    ratios = (regrets / regrets.loc["random"]).replace(np.inf, np.nan).fillna(1).to_numpy()
    return list(regrets.index), envs, ratios.reshape(len(regrets), len(envs), -1).clip(FLOOR)


def ratios_to_best(runs: pd.DataFrame, oracles: set[str]) -> pd.DataFrame:
    """By agent and environment: the mean share, over that of the best agent that is no oracle."""
    agents, envs, by_run = shares(runs)
    means = pd.DataFrame(by_run.mean(axis=2), agents, envs)
    return means / means.drop(index=list(oracles), errors="ignore").min()


def rank(runs: pd.DataFrame, oracles: set[str]) -> pd.DataFrame:
    agents, envs, by_run = shares(runs)
    count, rng = by_run.shape[2], np.random.default_rng(0)
    # A run's seed is the same in every environment, so runs are resampled whole.
    weights = (rng.multinomial(count, np.full(count, 1 / count)) for _ in range(RESAMPLES))
    resampled = [np.log(by_run @ weight / count).mean(axis=1) for weight in weights]
    low, high = np.exp(np.quantile(resampled, [0.025, 0.975], axis=0))
    ratios = ratios_to_best(runs, oracles).to_numpy()
    table = {
        "agent": agents,
        "score": np.exp(np.log(by_run.mean(axis=2)).mean(axis=1)),
        "score_low": low if count > 1 else np.nan,
        "score_high": high if count > 1 else np.nan,
        "worst_ratio": ratios.max(axis=1),
        "worst_env": [envs[place] for place in ratios.argmax(axis=1)],
        "oracle": [agent in oracles for agent in agents],
    }
    return pd.DataFrame(table).sort_values(["score", "agent"], ignore_index=True)
