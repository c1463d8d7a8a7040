"""`arm-tracker` on rewards that no built-in world makes: other prices, costs, and large swings."""

import numpy as np
import pytest

import agents
from tests.test_agents.test_arm_tracker import coins, play, tracker

PRICES = np.array([5, 12, 40, 99])


def loss(world, runs, batch=1):
    """The mean regret, as a share of that of random play."""
    shares = []
    for seed in range(runs):
        means, rewards = world(np.random.default_rng(seed))
        gaps = np.broadcast_to(means.max(axis=-1, keepdims=True) - means, rewards.shape)
        agent = tracker(rewards.shape[1], seed)
        arms = play(agents.delayed(agent, batch=batch) if batch > 1 else agent, rewards)
        shares.append(gaps[np.arange(len(arms)), arms].mean() / gaps.mean())
    return np.mean(shares)


@pytest.mark.parametrize("cost", [0, 0.5])
def test_the_cheapest_arm_does_not_win_by_selling_first(cost):
    def world(rng):
        means = np.array([1, 1.2, 2, 1.4])
        return means, (rng.random((8000, 4)) < means / PRICES) * PRICES - cost

    assert loss(world, 20) < 0.5


def test_a_rare_large_reward_is_found_beside_a_sure_small_one():
    def world(rng):
        return np.array([1.3, 3.0]), np.where(rng.random((4000, 2)) < [1, 0.1], [1.3, 30], 0)

    assert loss(world, 10) < 0.3


def test_every_arm_is_tried_although_the_leader_pays_the_most_yet_seen():
    for seed in range(20):
        assert np.mean(play(tracker(4, seed), [[0.5, 1.3, 0.2, 2.0]] * 600) == 3) > 0.8


def test_an_arm_that_never_pays_gets_few_pulls():
    table = np.random.default_rng(0).normal([0, 10, 12], [0, 1, 1], (10_000, 3))
    assert np.sum(play(tracker(3), table) == 0) < 80


def test_a_cheap_leader_is_no_change_of_units():
    agent, table = tracker(2), coins([0.3, 0.004], 6000) * [5, 99]
    table[:20, 1] = [0, 99, 0, 0, 0] * 4
    agent.warm_start([0, 1] * 20, table[:20].ravel())
    play(agent, table[20:])
    assert agent.forecaster.rewards == agent.clock


@pytest.mark.parametrize("amount", [1, 25])
def test_zeros_from_before_the_tracking_began_are_forgotten(amount):
    def world(rng):
        means = rng.permutation([0.1, 0.15, 0.2, 0.3]) * (np.arange(5000) > 800)[:, None]
        return means, amount * (rng.random(means.shape) < means)

    assert loss(world, 12) < 0.15


def test_rare_clicks_keep_their_opening_zeros():
    for seed in range(10):
        agent = tracker(4, seed)
        play(agent, coins([0.001, 0.002, 0.002, 0.01], 4000, seed))
        assert agent.forecaster.rewards == 4000


def test_a_fall_of_the_leader_is_found_under_a_daily_cycle():
    def world(rng):
        steps = np.arange(9000)[:, None]
        means = np.where(steps < 3000, [0.45, 0.15, 0.12], [0.27, 0.5, 0.12])
        means = means * (1 + 0.5 * np.sin(steps / 70))
        return means, rng.random(means.shape) < means

    assert loss(world, 16) < 0.14


def test_a_level_of_costs_is_followed():
    def world(rng):
        cycle = 1 + 0.5 * np.sin(np.arange(8000)[:, None] / 100)
        means = -rng.permutation([100, 110, 120, 140]) * cycle
        return means, means * rng.lognormal(-0.125, 0.5, means.shape)

    assert loss(world, 16) < 0.26
