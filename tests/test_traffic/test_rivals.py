"""The usual ways to split traffic, against cases worked by hand or by sampling."""

import gymnasium as gym
import numpy as np
import pytest

import agents
from agents.traffic.chances import best_chances


def weights(name, *days, offered=(1, 1, 1)):
    env = gym.make("DailyTraffic-v0", n_arms=3)
    agent = agents.make(name, env.action_space, 0, observation_space=env.observation_space)
    for visits, conversions in days:
        last = agent.act({"visits": visits, "conversions": conversions, "offered": offered})
    return last


def sampled(draws):
    return np.bincount(draws.argmax(axis=1), minlength=draws.shape[1]) / len(draws)


@pytest.mark.parametrize("count", [2, 5, 40])
def test_the_chances_of_being_best_are_those_of_sampling(count):
    rng = np.random.default_rng(count)
    means, sds = rng.normal(0, 0.5, count), rng.lognormal(-1, 1.5, count)
    chances = best_chances(means[None], sds[None], np.ones((1, count), bool))[0]
    assert chances == pytest.approx(sampled(rng.normal(means, sds, (50_000, count))), abs=0.015)


def test_batch_thompson_follows_the_beta_posterior_of_its_discounted_totals():
    days = ([200, 40, 0], [10, 2, 0]), ([100, 20, 30], [1, 2, 0])
    draws = np.random.default_rng(0).beta([7, 4, 1], [195, 38, 31], (50_000, 3))
    assert weights("batch-thompson(discount=0.5)", *days) == pytest.approx(
        sampled(draws), abs=0.015
    )


def test_period_weights_undo_simpsons_paradox():
    """The second arm is better on both days, but the first had the traffic of the good day."""
    days = (
        ([90_000, 10_000, 10_000], [9000, 1100, 500]),
        ([10_000, 90_000, 10_000], [200, 2700, 100]),
    )
    assert weights("batch-thompson", *days).argmax() == 0
    assert weights("growthbook-top-one", *days) == pytest.approx(
        np.array([1, 100, 1]) / 102, abs=1e-4
    )
    assert weights("growthbook", *days) == pytest.approx(np.array([50, 50, 1]) / 101)
    assert weights("growthbook", ([50, 50, 50], [20, 0, 0])) == pytest.approx([1 / 3] * 3)


def test_a_test_commits_after_its_days_and_starts_again_for_a_newcomer():
    day = [100, 100, 0], [5, 9, 0]
    assert weights("test-then-commit(days=2)", day, offered=(1, 1, 0)).tolist() == [0.5, 0.5, 0]
    assert weights("test-then-commit(days=2)", day, day, offered=(1, 1, 0)).tolist() == [0, 1, 0]
    assert weights("test-then-commit(days=2)", day, day) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    ("day", "error"),
    [
        (([1, 1], [0, 0]), "visits must have the shape"),
        (([1, 1, 1], [0, np.nan, 0]), "conversions must be finite"),
    ],
)
def test_a_bad_observation_is_refused(day, error):
    with pytest.raises(ValueError, match=error):
        weights("split-tracker", day)


def test_the_tracker_passes_the_check_for_agents():
    env = gym.make("DailyTraffic-v0", n_arms=2)
    with np.errstate(all="ignore"):  # The check draws counts of up to 1e30.
        assert agents.check("split-tracker", env.action_space, env.observation_space) == []
