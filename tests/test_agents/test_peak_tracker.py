"""What the peak tracker promises its users."""

import json

import gymnasium as gym
import numpy as np
import pytest

import agents
import evaluation
from evaluation.experiments.config import suite
from tests.problems import PRICES

PROBLEMS = suite("price-v1").groups[0]["envs"]


def regret(env, runs=10, **options):
    results = evaluation.benchmark(env, "peak-tracker", runs=runs, seed=5, jobs=1, **options)
    return results.runs["regret"].mean()


def profit(price, peak=137):
    return 1700 - 0.04 * (price - peak) ** 2


def play(agent, reward, steps):
    """`reward(price, step)` is paid; returns the prices."""
    prices = []
    for step in range(1, steps + 1):
        prices.append(agent.act().item())
        agent.update(prices[-1], reward(prices[-1], step))
    return np.array(prices)


def tracker(space=PRICES, seed=0):
    return agents.make("peak-tracker", space, seed=seed)


@pytest.mark.parametrize(
    ("problem", "bound"),
    [
        ("thesis", 4400),
        ("still", 1200),
        ("level-swings", 4800),
        ("seasonal-logit", 4000),
        ("wandering-elastic", 2000),
        ("noisy", 14_000),
        ("jumps", 4000),
        ("two-hills", 5000),
        ("flat-stretch", 3800),
        ("at-a-bound", 3500),
        ("unit-sales", 80_000),
        ("yes-or-no", 15_000),
    ],
)
def test_regret_is_low_on_every_kind_of_problem(problem, bound):
    assert regret(PROBLEMS[problem], runs=16) < bound


def test_quick_swings_of_the_level_are_not_taken_for_new_shapes():
    assert regret("DriftingPrice-v0(drift=['ramps', {'kind': 'level', 'period': 100}])") < 10_000


def test_rewards_twenty_steps_late_cost_little():
    assert regret("DriftingPrice-v0", delay=20) < 1.5 * regret("DriftingPrice-v0")


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, -1e6), (1e-6, 1)])
def test_units_do_not_matter(scale, shift):
    noise = np.random.default_rng(0).normal(0, 5, 201)
    plain = play(tracker(), lambda price, step: profit(price) + noise[step], 200)
    space = gym.spaces.Box(100 * scale + shift, 200 * scale + shift, (1,), np.float64)

    def reward(price, step):
        return (profit((price - shift) / scale) + noise[step]) / scale + shift

    assert (play(tracker(space), reward, 200) - shift) / scale == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize("when", [1, 5, 30, 65, 700])
@pytest.mark.parametrize("wild", [1e100, -1e6, 0.0])
def test_one_wild_reward_does_not_throw_it_off(when, wild):
    noise = np.random.default_rng(when).normal(0, 5, 2001)
    prices = play(
        tracker(), lambda p, step: wild if step == when else profit(p) + noise[step], 2000
    )
    assert (1700 - profit(prices)).sum() < 3000  # A random price would lose 80,000.


def test_rare_sales_are_not_taken_for_wild_rewards():
    """The chance of a sale is highest at 100, but the profit peaks at 150."""
    draws = np.random.default_rng(0).random(40_001)
    prices = play(tracker(), lambda p, step: (p - 100) * (draws[step] < (200 - p) / 2000), 40_000)
    assert prices[10_000:].mean() == pytest.approx(150, abs=12)


def test_the_belief_responds_to_a_jump_and_calms_down():
    agent, rng = tracker(), np.random.default_rng(0)

    def after(steps, peak):
        play(agent, lambda price, _: profit(price, peak) + rng.normal(0, 5), steps)
        return agent.belief()

    unknown, calm, shaken, settled = (
        agent.belief(),
        after(3000, 137),
        after(15, 175),
        after(2000, 175),
    )
    assert unknown["uncertainty"] > 25
    assert max(calm["change_probability"], settled["change_probability"]) < 0.3
    assert shaken["change_probability"] > 0.8
    for belief, peak in ((calm, 137), (settled, 175)):
        assert abs(belief["best_action"] - peak) < 3 * belief["uncertainty"] < 10


def test_it_follows_the_peak_in_nightly_batches():
    agent, rng, losses = tracker(), np.random.default_rng(0), []
    for peak in np.linspace(130, 160, 30):
        numbers, prices = np.array([decision[:2] for decision in agent.act_many(300)]).T
        agent.update_many(numbers.astype(int), profit(prices, peak) + rng.normal(0, 5, 300))
        losses.append(1700 - profit(prices, peak).mean())
    assert np.mean(losses[1:]) < 0.03 * losses[0]


@pytest.mark.parametrize(
    "prices", [np.linspace(100, 200, 500), np.full(500, 170.0), np.repeat([180.0, 175.0], 250)]
)
def test_any_history_is_a_good_start(prices):
    agent, rng = tracker(), np.random.default_rng(0)
    agent.warm_start(prices, profit(prices) + rng.normal(0, 5, 500))
    played = play(agent, lambda price, _: profit(price) + rng.normal(0, 5), 1000)
    assert (1700 - profit(played)).sum() < 1500


@pytest.mark.parametrize("slope", [-1, 1])
def test_without_noise_it_keeps_to_a_bound(slope):
    prices = play(tracker(), lambda price, _: slope * price, 1000)
    assert np.mean(prices == 150 + 50 * slope) > 0.95


@pytest.mark.parametrize("seed", range(12))
def test_any_rewards_in_any_order_leave_it_sound(seed):
    agent, rng = tracker(seed=seed), np.random.default_rng(seed)
    for _ in range(25):
        size, spread = 10.0 ** rng.choice([-300, -20, 0, 0, 20, 99], 2)
        decisions = agent.act_many(rng.choice([1, 5, 300]))
        for i in rng.permutation(len(decisions))[: rng.choice([0, 3, 300])]:
            number, price, _ = decisions[i]
            assert 100 <= price <= 200
            agent.update(price, size + spread * rng.choice([0, rng.uniform(-1, 1)]), number)
        json.dumps(agent.belief(), allow_nan=False)
        assert np.isfinite(agent.learner.model.beliefs.covariances).all()
