"""The peak tracker on the kinds of data that shops have."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import agents
import evaluation
from agents.trackers.peak.tracker import PeakTracker


def tracker(low=10.0, high=30.0, seed=0):
    return agents.make("peak-tracker", gym.spaces.Box(low, high, (1,), np.float64), seed=seed)


def regret(env, runs=8, **options):
    results = evaluation.benchmark(env, "peak-tracker", runs=runs, seed=5, jobs=1, **options)
    return results.runs["regret"].mean()


def decide(agent, count):
    decisions = agent.act_many(count)
    return [each.number for each in decisions], np.array([each.action for each in decisions])


def profit(prices, peak, rng):
    return 540 - 4 * (prices - peak) ** 2 + 10 * rng.standard_normal(len(prices))


def trade(agent, peak, days, rng, report=lambda rewards: rewards):
    """Play days of 24 prices; returns the mean loss of each. A random price loses about 170."""
    losses = []
    for _ in range(days):
        numbers, prices = decide(agent, 24)
        agent.update_many(numbers, report(profit(prices, peak, rng)))
        losses.append(np.mean(4 * (prices - peak) ** 2))
    return np.array(losses)


@pytest.mark.parametrize(
    ("level", "bound"),
    [
        ({"kind": "weekends", "day": 1}, 3),
        ({"kind": "weekends", "day": 24}, 3),
        ({"kind": "campaigns"}, 3),
        ({"kind": "time-of-day", "day": 24}, 4),
        ({"kind": "time-of-day", "day": 300}, 4),
        ({"kind": "daily-swings", "day": 50}, 3),
    ],
)
def test_a_shared_level_is_not_taken_for_a_move_of_the_peak(level, bound):
    """The level moves by 4 to 20 standard deviations of the noise. A random price loses 60,000."""
    env = "DriftingPrice-v0(curve='logit', peak=135, horizon=5000, drift={})"
    assert regret(env.format([level])) < bound * regret(env.format("'none'"))


@pytest.mark.parametrize(("days", "gliding"), [(5, False), (60, False), (40, True)])
def test_a_day_from_before_a_change_does_no_harm_after_it(days, gliding):
    agent, rng = tracker(), np.random.default_rng(days)
    trade(agent, 17, 30, rng)
    numbers, prices = decide(agent, 24)
    trade(agent, 17, 1, rng)
    for peak in np.linspace(17 if gliding else 23, 23, days):
        trade(agent, peak, 1, rng)
    never = copy.deepcopy(agent)
    agent.update_many(numbers, profit(prices, 17, rng))
    assert agent.belief()["best_action"] == pytest.approx(never.belief()["best_action"], abs=0.2)
    assert trade(agent, 23, 10, rng).mean() < 2


def test_late_rewards_count_while_nothing_has_changed():
    agent, rng = tracker(), np.random.default_rng(0)
    numbers, prices = decide(agent, 400)
    trade(agent, 17, 2, rng)
    before = agent.belief()["uncertainty"]
    agent.update_many(numbers, profit(prices, 17, rng))
    assert agent.belief()["uncertainty"] < before / 2


def test_rewards_that_come_in_any_order_still_show_a_jump():
    agent, rng, waiting, losses = tracker(), np.random.default_rng(0), [], []
    for step in range(4000):
        peak = 17 if step < 2000 else 23
        numbers, prices = decide(agent, 1)
        waiting.append((prices[0], profit(prices, peak, rng)[0], numbers[0]))
        if len(waiting) > 30:
            agent.update(*waiting.pop(rng.integers(len(waiting))))
        losses.append(4 * (prices[0] - peak) ** 2)
    assert np.mean(losses[2400:]) < 2


def test_zeros_that_come_long_after_the_sales_cost_little():
    env = "DriftingPrice-v0(curve='logit', peak=130, drift='none', noise='sale', horizon=20_000)"
    late = regret(env, runs=30, delay={"batch": 100, "zeros": 400})
    assert late < 1.5 * regret(env, runs=30, delay={"steps": 400, "batch": 100})


@pytest.mark.parametrize("history", [[21.0] * 365, [20.5] * 100 + [22.0] * 100 + [21.0] * 100])
def test_a_history_at_one_price_is_no_worse_than_none(history):
    def loss(prices, seed):
        agent, rng = tracker(seed=seed), np.random.default_rng(seed)
        agent.warm_start(prices, profit(np.array(prices), 17, rng))
        total = 0
        for _ in range(100):
            price = agent.act()
            agent.update(price, profit(price, 17, rng)[0])
            total += 4 * (price[0] - 17) ** 2
        return total

    with_it, without = (np.mean([loss(h, seed) for seed in range(20)]) for h in (history, []))
    assert with_it < 1.15 * without


@pytest.mark.parametrize("seed", range(10))
def test_a_history_at_one_price_is_not_taken_for_a_moving_level(seed):
    agent = tracker(35.0, 70.0, seed)
    agent.warm_start([50.0] * 365, 20.0 * np.random.default_rng(seed).poisson(20, 365))
    assert not agent.learner.baseline.is_quick()


def test_past_prices_just_outside_the_range_are_learnt_from():
    agent, rng = tracker(), np.random.default_rng(0)
    prices = np.concatenate([rng.uniform(7, 9.9, 100), rng.uniform(30.1, 33, 100)])
    agent.warm_start(prices := rng.permutation(prices), profit(prices, 17, rng))
    assert agent.belief()["best_action"] == pytest.approx(17, abs=1.5)


@pytest.mark.parametrize(("high", "end"), [(100, 18), (1000, 18), (300, 40)])
def test_buyers_at_one_end_of_a_wide_range_are_found(high, end):
    agent, rng, best = tracker(10.0, high), np.random.default_rng(0), (10 + end) / 2
    prices = []
    for _ in range(2500):
        prices.append(price := agent.act().item())
        agent.update(price, (price - 10) * rng.poisson(max(40 * (end - price) / (end - 10), 0)))
    assert np.median(prices[-1000:]) == pytest.approx(best, abs=(end - 10) / 12)


def test_a_narrowed_window_opens_again_when_buyers_will_pay_more():
    agent, rng = tracker(10.0, 100.0), np.random.default_rng(0)
    for end in [18] * 1000 + [90] * 2000:
        price = agent.act().item()
        agent.update(price, (price - 10) * rng.poisson(max(40 * (end - price) / (end - 10), 0)))
    assert agent.belief()["best_action"] == pytest.approx(50, abs=8)


def test_a_price_for_each_visitor_earns_nearly_the_best_revenue():
    env = (
        "StaticPrice-v0(curve={'kind': 'logit', 'steepness': 5}, price_range=(5, 50), peak=20, "
        "cost=0, noise={'kind': 'sale', 'units': 0.06}, horizon=%d)"
    )
    first, both = (regret(env % steps, runs=16, delay={"batch": 500}) for steps in (15_000, 30_000))
    assert both - first < 0.04 * 15_000 * 20 * 0.06


@pytest.mark.parametrize("spacing", [2, 5])
def test_prices_that_are_rounded_to_a_ladder_still_show_a_new_peak(spacing):
    """The old rung pays the same after the change, so only a visit to another can show it."""
    agent, rng, losses = tracker(10.0, 50.0), np.random.default_rng(0), []
    for peak, height in [(20, 500)] * 40 + [(30, 600)] * 60:
        numbers, asked = decide(agent, 24)
        charged = spacing * np.round(asked / spacing)
        rewards = height - (charged - peak) ** 2 + 15 * rng.standard_normal(24)
        agent.update_many(numbers, rewards, actions=charged)
        losses.append(np.mean((charged - peak) ** 2) / height)
    assert np.mean(losses[40:]) < 0.02


@pytest.mark.parametrize("factor", [1e-3, 0.1, 100])
def test_new_units_are_taken_up_within_days(factor):
    agent, rng = tracker(), np.random.default_rng(0)
    trade(agent, 17, 30, rng)
    steady = trade(agent, 17, 15, rng, lambda rewards: factor * rewards)
    moved = trade(agent, 23, 20, rng, lambda rewards: factor * rewards)
    assert steady[6:].mean() < 3
    assert moved[6:].mean() < 3


@pytest.mark.parametrize("placeholder", [99_999.0, -1.0, 0.0])
@pytest.mark.parametrize(("before", "days"), [(0, 1), (1, 1), (20, 1), (20, 8)])
def test_a_spell_of_placeholders_is_soon_forgotten(placeholder, before, days):
    agent, rng = tracker(), np.random.default_rng(0)
    trade(agent, 17, before, rng)
    trade(agent, 17, days, rng, lambda rewards: np.full(24, placeholder))
    assert trade(agent, 17, 12, rng)[2:].mean() < 2
    assert trade(agent, 23, 20, rng)[6:].mean() < 3


def test_placeholders_among_the_rewards_are_passed_over():
    agent, rng = tracker(), np.random.default_rng(0)
    losses = trade(agent, 17, 150, rng, lambda r: np.where(rng.random(24) < 0.05, -999.0, r))
    assert losses[10:].mean() < 1


def test_a_feed_that_sticks_at_a_likely_reward_is_passed_over():
    agent, rng = tracker(), np.random.default_rng(0)
    trade(agent, 17, 20, rng)
    noise = agent.learner.model.noise.variance
    trade(agent, 17, 15, rng, lambda rewards: np.full(24, 538.5))
    assert agent.learner.model.noise.variance == pytest.approx(noise, rel=0.2)
    assert trade(agent, 23, 20, rng)[6:].mean() < 3


def test_rewards_without_noise_are_not_taken_for_sparse_sales():
    agent = tracker()
    for peak in [17] * 1000 + [23] * 500:
        price = agent.act().item()
        agent.update(price, (price - 5) * np.exp(-price / (peak - 5)))
        assert agent.clock < 900 or agent.learner.screen.sale_share() == 1
    assert agent.belief()["best_action"] == pytest.approx(23, abs=0.5)


def test_a_peak_that_leaves_a_flat_curve_behind_is_found():
    """Campaigns have taught it that the level leaps, so the fall looks like one more of them."""
    found, campaigns = 0, ([(26, 100)] * 300 + [(26, 200)] * 150) * 6
    for seed in range(20):
        agent, rng = tracker(seed=seed), np.random.default_rng(seed)
        for peak, height in campaigns + [(26, 100)] * 300 + [(12, 40)] * 400:
            price = agent.act().item()
            r = (price - 6) / (peak - 6)
            agent.update(price, rng.normal(height * r * 7 / (6 + np.exp(7 * (r - 1))), 10))
        found += abs(agent.belief()["best_action"] - 12) < 2
    assert found >= 18


def test_buyers_who_leave_the_present_price_are_followed():
    """Zeros in a row look like an outage, but other prices show that they are real."""
    agent, rng = tracker(10.0, 100.0), np.random.default_rng(0)
    for end in [140] * 1000 + [60] * 1000:
        price = agent.act().item()
        agent.update(price, (price - 10) * rng.poisson(max(2 * (end - price), 0)))
    assert agent.belief()["best_action"] == pytest.approx(35, abs=5)


def test_a_hill_that_rises_after_a_long_calm_is_found():
    env = "DriftingPrice-v0(curve='two-hills', drift={'kind': 'comeback', 'calm': 20_000})"
    assert regret(env, runs=4, horizon=25_000) < 50_000  # To miss it costs a run 215,000.


def test_the_uncertainty_is_honest_on_drawn_problems():
    env, rng, covered = gym.make("RandomPrice-v0", horizon=1500), np.random.default_rng(0), []
    for seed in range(40):
        agent = PeakTracker(env.action_space, seed)
        env.reset(seed=int(rng.integers(2**31)))
        for step in range(1500):
            price = agent.act()
            _, reward, _, _, info = env.step(price)
            agent.update(price, reward)
            if step % 50 == 49:
                belief = agent.belief()
                error = abs(belief["best_action"] - info["best_action"])
                covered.append(error <= 2 * belief["uncertainty"])
    assert 0.9 <= np.mean(covered) <= 0.98
