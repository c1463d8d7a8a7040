import gymnasium as gym
import numpy as np
import pytest
from river import bandit, proba, utils

import evaluation
from agents.third_party.check import check
from agents.third_party.river import from_river
from tests.problems import ARMS

POLICIES = [
    bandit.ThompsonSampling(proba.Beta()),
    bandit.ThompsonSampling(utils.Rolling(proba.Beta, window_size=30)),
    bandit.UCB(delta=1),
    bandit.BayesUCB(),
    bandit.EpsilonGreedy(epsilon=0.1),
    bandit.Exp3(gamma=0.1),
]


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: type(policy).__name__)
def test_it_plays_as_river_does_by_itself(policy):
    results = evaluation.benchmark(
        "SwitchingBernoulli-v0(n_arms=4)", [policy], runs=2, horizon=300, jobs=1
    )
    row, env = results.runs.iloc[1], gym.make("SwitchingBernoulli-v0", n_arms=4)
    own, regret = policy.clone({"seed": int(row["agent_seed"])}), 0
    env.reset(seed=int(row["world_seed"]))
    for _ in range(300):
        _, reward, _, _, info = env.step(arm := own.pull([0, 1, 2, 3]))
        own.update(arm, reward)
        regret += info["regret"]
    assert row["regret"] == pytest.approx(regret)
    assert policy.ranking == []
    assert check(policy) == []


def test_a_policy_can_be_named_in_text():
    players = ["river.bandit:UCB(delta=0.5)", bandit.UCB(delta=0.5, burn_in=1), bandit.BayesUCB]
    envs = ["SwitchingBernoulli-v0", "DriftingPriceDiscrete-v0", "DriftingPrice-v0"]
    results = evaluation.benchmark(envs, players, runs=1, horizon=20, jobs=1)
    assert results.runs["agent"].value_counts().to_dict() == {
        "river.bandit:UCB(delta=0.5)": 2,
        "river.bandit:UCB(delta=0.5, burn_in=1)": 2,
        "river.bandit:BayesUCB": 1,
    }
    assert (len(results.skipped), results.failures) == (4, [])


def test_a_fraction_is_not_counted_as_a_success():
    agent = from_river(bandit.BayesUCB())(ARMS, seed=0)
    for _ in range(1000):
        agent.update(0, 0.1)
    assert agent.policy._posteriors[0].mode == pytest.approx(0.1, abs=0.03)
    for reward in (-1.0, 1700.0, np.nan):
        with pytest.raises(ValueError, match="reward must be"):
            agent.update(0, reward)
