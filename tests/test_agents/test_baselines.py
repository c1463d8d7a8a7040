import math

import numpy as np
import pytest
from gymnasium.spaces import Discrete

import agents
from agents.prices.parabola import ParabolaFit, highest_point
from tests.problems import PRICES


def test_ucb_indices_by_hand():
    agent = agents.make("ucb", Discrete(2))
    for arm, reward in [(0, 1), (0, 0), (1, 1)]:
        agent.update(arm, reward)
    assert agent.act() == 1
    assert agent.scores == pytest.approx([0.5 + math.log(3) ** 0.5, 1 + (2 * math.log(3)) ** 0.5])


def test_discounted_ucb_fades_every_arm_on_every_step():
    agent = agents.make("discounted-ucb", Discrete(2), discount=0.5)
    for arm, reward in [(0, 1), (1, 1), (1, 0)]:
        agent.update(agent.act(mask=[arm == 0, arm == 1]), reward)
    assert (agent.pulls.tolist(), agent.totals.tolist()) == ([0.25, 1.5], [0.25, 0.5])


def test_thompson_plays_an_arm_with_the_chance_that_it_is_best():
    agent = agents.make("thompson", Discrete(2), seed=0)
    agent.update(0, 1)  # Beta(2, 1) beats U(0, 1) two times in three.
    assert np.mean([agent.act() == 0 for _ in range(10_000)]) == pytest.approx(2 / 3, abs=0.015)


def noisy_parabola(count):
    rng = np.random.default_rng(0)
    prices = rng.uniform(100, 200, count)
    return prices, 1e6 - 0.04 * (prices - 140) ** 2 + rng.normal(0, 5, count)


def test_the_running_fit_is_least_squares():
    prices, rewards = noisy_parabola(30)
    fit = ParabolaFit(100, 200)
    for price, reward in zip(prices, rewards, strict=True):
        fit.add(price, reward)
    (bend, slope, level), [squares], *_ = np.polyfit((prices - 150) / 50, rewards, 2, full=True)
    assert (*fit.coefficients(), fit.value(0.0)) == pytest.approx((slope, bend, level))
    assert fit.noise() == pytest.approx(math.sqrt(squares / 27))


@pytest.mark.parametrize(
    ("slope", "bend", "best"), [(1, -1, 0.5), (5, -1, 1), (-1, 0, -1), (0.1, 2, 1)]
)
def test_the_highest_point_is_in_range(slope, bend, best):
    assert highest_point(float(slope), float(bend)) == best


@pytest.mark.parametrize("joint", [True, False])
def test_quadratic_ts_draws_from_the_coefficients_distribution(joint):
    prices, rewards = noisy_parabola(100)
    agent = agents.make("quadratic-ts", PRICES, seed=0, samples=4, joint=joint)
    for price, reward in zip(prices, rewards, strict=True):
        agent.update(price, reward)
    played = [agent.act()[0] for _ in range(5000)][4:]
    mean, covariance = np.polyfit(prices, rewards, 2, cov=True)
    covariance = covariance if joint else np.diag(np.diag(covariance))
    a, b, _ = np.random.default_rng(0).multivariate_normal(mean, covariance, 20_000).T
    assert np.std(played) == pytest.approx(np.std(-b / (2 * a)), rel=0.05)


def test_epsilon_first_commits_after_its_share_of_the_horizon():
    agent = agents.make("epsilon-first", PRICES, seed=0, horizon=200)
    prices = []
    for _ in range(40):
        prices.append(agent.act()[0])
        agent.update(prices[-1], -((prices[-1] - 137) ** 2))
    assert len(set(prices)) == 21
    assert prices[20:] == pytest.approx([137] * 20)
