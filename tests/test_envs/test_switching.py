import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import bandit_envs  # noqa: F401


def history(name, **parameters):
    env = gym.make(name, **parameters)
    env.reset(seed=0)
    rows = [(env.peek()["means"], *env.step(0)) for _ in range(env.horizon)]
    means, _, rewards, _, _, infos = zip(*rows, strict=True)
    return np.array(means), np.array(rewards), infos


@pytest.mark.parametrize(
    ("name", "share_of_steps"),
    [("SwitchingBernoulli-v0", 0.1), ("PerArmSwitchingBernoulli-v0", 1 - 0.9**5)],
)
def test_arms_switch_at_their_rate_to_uniform_means(name, share_of_steps):
    means, rewards, infos = history(name, switch_rate=0.1)
    moved = np.diff(means, axis=0) != 0
    assert moved.mean(axis=0) == pytest.approx([0.1] * 5, abs=0.012)
    assert moved.any(axis=1).mean() == pytest.approx(share_of_steps, abs=0.015)
    assert [info["changed"] for info in infos[1:]] == moved.any(axis=1).tolist()
    assert stats.kstest(np.unique(means), "uniform").pvalue > 0.01
    assert [info["regret"] for info in infos] == (means.max(axis=1) - means[:, 0]).tolist()
    assert rewards[means[:, 0] > 0.8].mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(("rate", "changes"), [(0, 0), (1e-300, 0), (1, 99)])
def test_extreme_rates(rate, changes):
    *_, infos = history("PerArmSwitchingBernoulli-v0", switch_rate=rate, horizon=100)
    assert sum(info["changed"] for info in infos) == changes
