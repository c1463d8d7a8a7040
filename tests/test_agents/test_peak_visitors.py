"""The peak tracker where a step is one visitor, who seldom buys."""

import heapq

import numpy as np
import pytest

import evaluation
from agents.trackers.peak.no_sale import FixedAmount, NoSale
from benchmarks import tuned
from benchmarks.peak_tracker import coverage
from tests.test_agents.test_peak_real_life import tracker


def chance(price):
    return 0.2 / (1 + np.exp((price - 60) / 10))


def share_lost(seed, delay=lambda bought, rng: 0, cost=lambda rng: 0.0, steps=8000):
    """Of the best profit, in the second half. The highest price loses 93%."""
    agent, rng, waiting, prices = tracker(30.0, 100.0, seed), np.random.default_rng(seed), [], []
    for step in range(1, steps + 1):
        prices.append(price := agent.act().item())
        bought = rng.random() < chance(price)
        outcome = price, (price - 25) * bought - cost(rng), step
        heapq.heappush(waiting, (step + delay(bought, rng), outcome))
        while waiting and waiting[0][0] <= step:
            agent.update(*heapq.heappop(waiting)[1])
    late = np.array(prices[steps // 2 :])
    return 1 - np.mean((late - 25) * chance(late)) / (28.8 * chance(53.8))


@pytest.mark.parametrize(("sales", "zeros"), [(20, 300), (150, 800), (300, 0)])
def test_sales_may_come_in_any_order_and_zeros_later_still(sales, zeros):
    def delay(bought, rng):
        return rng.exponential(sales) + zeros * (not bought)

    assert np.mean([share_lost(seed, delay) for seed in range(16)]) < 0.05


def test_sales_alone_do_not_lure_it_to_the_highest_price():
    agent, rng, prices = tracker(30.0, 100.0), np.random.default_rng(0), []
    for step in range(1, 1001):
        prices.append(price := agent.act().item())
        if rng.random() < chance(price):
            agent.update(price, price - 25, step)
    assert np.mean(prices[500:]) < 75


@pytest.mark.parametrize("cost", [0.5, 40])
def test_a_cost_for_each_visitor_changes_nothing(cost):
    assert np.mean([share_lost(seed, cost=lambda rng: cost) for seed in range(6)]) < 0.05


@pytest.mark.parametrize(
    "cost",
    [
        lambda rng: rng.uniform(0.3, 0.7),
        lambda rng: rng.lognormal(-1, 0.7),
        lambda rng: (0, 0.4, 1.1)[rng.integers(3)],
    ],
    ids=["uniform", "skewed", "by channel"],
)
def test_a_cost_for_each_visitor_may_vary(cost):
    assert np.mean([share_lost(seed, cost=cost) for seed in range(8)]) < 0.05


def test_buyers_at_one_end_are_found_although_every_visitor_costs_another_amount():
    beliefs = []
    for seed in range(6):
        agent, rng = tracker(1.0, 500.0, seed), np.random.default_rng(seed)
        for _ in range(6000):
            price = agent.act().item()
            bought = rng.random() < 0.3 * np.exp(-price / 30)
            agent.update(price, price * bought - rng.uniform(0.3, 0.7))
        beliefs.append(agent.belief()["best_action"])
    assert np.median(beliefs) == pytest.approx(30, abs=12)


def test_varying_costs_are_taken_out_of_the_rewards():
    no_sale = NoSale()
    for reward in [-0.4, -0.6, -0.5, -0.3, 29.5, -0.4, -0.7, -0.5, -0.6, 29.4] * 5 + [-0.5]:
        no_sale.changes_with(55.0, reward, 0.0)
    assert [no_sale.net(reward) for reward in (-0.7, 0.0, 29.5, -20.5)] == [0, 0, 30, -20]


def test_a_curve_that_peaks_near_zero_is_not_taken_for_costs():
    no_sale, rewards = NoSale(), np.random.default_rng(0).standard_t(3, 20_000) - 0.5
    assert not any(no_sale.changes_with(55.0, reward, 0.0) for reward in rewards)


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([-2, -2, -2, 30] * 20, -2),
        ([-2, -2, -2, 30] * 20 + [0, 0, 0, 32] * 30, 0),
        ([30, 30, 30, -2] * 20, 0),
        ([5, 6] + [-1] * 500 + [5, 6, 7, -1] * 50, 0),
    ],
    ids=["a cost", "a cost that ends", "most buy", "placeholders"],
)
def test_no_sale_is_the_usual_reward_if_others_are_higher(rewards, expected):
    no_sale = FixedAmount()
    for reward in rewards:
        no_sale.changes_with(float(reward))
    assert no_sale.reward == expected


def test_a_window_that_narrowed_by_chance_opens_again():
    """In the worst of these runs the first sales all lie far below the best price."""
    env = tuned.cases("price-v1")["yes-or-no"].env
    results = evaluation.benchmark(env, "peak-tracker", runs=40, seed=3, jobs=1)
    assert results.runs["regret"].max() < 28_000  # To stay in that window costs 34,000 or more.


def test_the_uncertainty_is_honest_while_the_best_price_moves():
    assert 0.87 <= coverage(tuned.cases("price-v1")["yes-or-no"]) <= 0.98
