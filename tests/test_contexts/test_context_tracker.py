import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from scipy.stats import norm

import agents
from agents.trackers.context.filters import FIRST_DRIFT, RATES, Filters
from agents.trackers.context.index import expected_gain
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.run import Run
from tests.contexts import make

APART = {"kind": "per-arm-switching", "switch_rate": 3e-4}


def played(name="context-tracker", runs=3, horizon=4000, **parameters):
    """The mean regret, and the agents."""
    env = gym.make("DriftingContext-v0", horizon=horizon, **parameters)
    players = [make(name, env.observation_space, env.action_space, seed) for seed in range(runs)]
    rows = [Run(env, horizon, False).play(a, 100 + n, CompiledLoop) for n, a in enumerate(players)]
    return np.mean([row["regret"] for row in rows]), players


def test_a_filter_whose_prior_is_exchanged_is_bayesian_regression_under_the_new_prior():
    rng, filters = np.random.default_rng(0), Filters(1, 4)
    x, y = rng.normal(size=(9, 4)), rng.normal(size=9)
    filters.extend(3)
    x[:4, 3] = 0
    for row in range(9):
        filters.extend(3 + (row >= 4))
        mean, variance = filters.project(0, 2, x[row])
        filters.correct(0, 2, (y[row] - mean) / (variance + 0.5), 1 / (variance + 0.5))
    filters.change_prior(1, 0.7, 0.01)
    filters.change_prior(3, -1.0, 9.0)
    precision = np.diag([1, 100, 1, 1 / 9])
    covariance = np.linalg.inv(precision + x.T @ x / 0.5)
    assert filters.covariances[0, 2] == pytest.approx(covariance[np.tril_indices(4)])
    mean = covariance @ (precision @ [0, 0.7, 0, -1] + x.T @ y / 0.5)
    assert filters.means[0, 2] == pytest.approx(mean)
    filters.square(x[8])
    assert filters.forecast(0, 2, x[8], 0) == pytest.approx((mean @ x[8], x[8] @ covariance @ x[8]))


def test_a_wandering_filter_returns_to_its_prior():
    filters = Filters(1, 1)
    filters.extend(1)
    filters.means[0, FIRST_DRIFT], filters.covariances[0, FIRST_DRIFT] = 2, 0.2
    filters.drift(0, FIRST_DRIFT, round(math.log(2) / RATES[0]))
    assert filters.project(0, FIRST_DRIFT, np.ones(1)) == pytest.approx((1, 0.8), rel=1e-4)


@pytest.mark.parametrize("z", [-3, -2, -1, -0.3, 0, 1, 3])
def test_the_expected_gain_is_that_of_a_normal_distribution(z):
    exact = z * norm.cdf(z) + norm.pdf(z)
    assert expected_gain.py_func(2 * z, 2) == pytest.approx(2 * exact, rel=0.05)


@pytest.mark.parametrize(
    ("drift", "world"),
    [
        ({"kind": "switching", "switch_rate": 1e-3}, "together"),
        ({"kind": "per-arm-switching", "switch_rate": 1e-3}, "apart"),
        ("random-walk", "wandering"),
        ({"kind": "rotating", "period": 5000}, "trending"),
    ],
)
def test_it_learns_how_the_world_changes_and_the_noise(drift, world):
    beliefs = [
        agent.belief() for agent in played(horizon=8000, drift=drift, spread=8, noise=4.0)[1]
    ]
    assert np.mean([belief["worlds"][world] for belief in beliefs]) > 0.6
    assert [belief["noise"] for belief in beliefs] == pytest.approx([4] * 3, rel=0.15)


def test_it_learns_which_features_and_products_matter():
    agent, rng = make("context-tracker", spaces.Box(-9, 9, (5,))), np.random.default_rng(0)
    for x in rng.normal(size=(2000, 5)):
        arm = agent.act(x)
        agent.update(arm, (arm - 1.5) * x[1] + (-1) ** arm * x[2] * x[4] + rng.normal(0, 0.5))
    effects = agent.belief()["effects"]
    assert {name for name in effects if effects[name] > 0.15} == {"x[1]", "x[2] × x[4]"}
    assert agent.predict([5, 2, 1, -5, -1])["means"][3] == pytest.approx(4, abs=0.4)


def test_units_make_no_difference():
    plain = played(drift=APART)[0]
    raw = played(drift=APART, raw_units=True, baseline=-5e6, spread=1e3, noise=500.0)[0]
    assert raw / 1e3 == pytest.approx(plain, rel=0.1)


@pytest.mark.parametrize(
    ("trouble", "bound"),
    [
        ({"noise": [0.5, "wild-first"]}, 1.4),
        ({"noise": [0.5, {"kind": "placeholders", "every": 1500}]}, 1.4),
        ({"noise": [0.5, {"kind": "new-units", "factor": 100, "at": 2000}]}, 1.8),
        ({"noise": [0.5, {"kind": "new-units", "factor": 0.01, "at": 2000}]}, 2.5),
        ({"drift": [APART, {"kind": "weekends", "day": 100, "factor": 0.8}]}, 2.0),
        ({"common": 3}, 1.6),
    ],
)
def test_what_real_data_has_costs_little(trouble, bound):
    clean = {"drift": APART, "baseline": 10, "runs": 5}
    assert played(**clean | trouble)[0] < bound * played(**clean)[0]


def test_zeros_that_come_late_do_not_mislead_it():
    agent, rng = make("context-tracker"), np.random.default_rng(0)
    late = agents.delayed(agent, batch=100, zeros=600)
    for x in rng.normal(size=(4000, 3)):
        arm = late.act(x)
        late.update(arm, float(rng.random() < (0.3 if arm == 2 else 0.1)))
    forecast = agent.predict([0, 0, 0])
    assert (forecast["best_action"], forecast["means"][2]) == (2, pytest.approx(0.3, abs=0.05))


def test_an_added_arm_starts_from_what_is_usual_for_the_others():
    agent, rng = make("context-tracker"), np.random.default_rng(0)
    contexts, arms = rng.normal(size=(500, 3)), rng.integers(4, size=500)
    slopes = np.array([3, 5, 3, 5])[arms]
    agent.warm_start(arms, slopes * contexts[:, 0] + rng.normal(size=500), contexts)
    new, forecast = agent.add_arm(), agent.predict([1, 0, 0])
    assert forecast["means"][new] == pytest.approx(4, abs=1)
    assert 0.7 < forecast["uncertainties"][new] < 3


def test_a_batch_with_a_new_category_is_still_spread():
    agent, rng = make("context-tracker", spaces.Text(9)), np.random.default_rng(0)
    agent.warm_start(rng.integers(4, size=200), rng.normal(size=200), ["old"] * 200)
    assert all(decision.probability < 1 for decision in agent.act_many(["old", "new"]))


def test_a_feature_whose_unit_changes_is_measured_again():
    agent, rng = make("context-tracker"), np.random.default_rng(0)
    for step, x in enumerate(rng.normal(size=(4000, 3))):
        arm = agent.act(x * [1000 if step > 2000 else 1, 1, 1])
        agent.update(arm, (arm - 1.5) * x[0] + rng.normal(0, 0.5))
    assert agent.predict([1000, 0, 0])["means"][3] == pytest.approx(1.5, abs=0.2)


def test_it_beats_a_discounted_rival_and_plays_a_hundred_arms_with_a_hundred_features():
    assert played(drift=APART)[0] < 0.7 * played("discounted-linucb", drift=APART)[0]
    large = {"n_arms": 100, "n_features": 100, "useless": 99, "drift": "none", "horizon": 600}
    assert played(runs=1, **large)[0] < 0.7 * played("random", runs=1, **large)[0]


def share_lost(seed, prices, rates, untracked=0, first=None, steps=4000):
    """Of the best revenue, in the second half. A reward is the arm's price, or 0."""
    rng, revenues = np.random.default_rng(seed), np.multiply(prices, rates)
    features = gym.spaces.Box(-9, 9, (2,), np.float64)
    agent = agents.make(
        "context-tracker", gym.spaces.Discrete(len(prices)), observation_space=features, seed=seed
    )
    arms = []
    for step, context in enumerate(rng.standard_normal((untracked + steps, 2))):
        arms.append(arm := agent.act(context))
        reward = prices[arm] * (step >= untracked and rng.random() < rates[arm])
        agent.update(arm, first if first and step == 0 else reward)
    return 1 - revenues[arms[-steps // 2 :]].mean() / revenues.max()


@pytest.mark.parametrize(
    ("prices", "rates", "untracked"),
    [
        ([1, 10, 100], [0.5, 0.08, 0.02], 0),
        ([5, 20, 100], [0.4, 0.05, 0.005], 0),
        ([1, 100], [1, 0.03], 0),
        ([1, 100], [1, 0.004], 0),
        ([1, 1, 1], [0.05, 0.1, 0.05], 2000),
        ([1, 10, 100], [0.5, 0.08, 0.02], 2000),
    ],
    ids=["dear", "cheap", "rare", "sure", "late start", "late start with prices"],
)
def test_the_arm_with_the_most_revenue_is_found(prices, rates, untracked):
    """To stay on another arm loses half or more."""
    assert max(share_lost(seed, prices, rates, untracked) for seed in range(6)) < 0.2


def test_a_wild_first_sale_is_not_taken_for_a_price():
    assert (
        max(share_lost(seed, [1, 1, 1], [0.05, 0.15, 0.05], first=9999) for seed in range(6)) < 0.2
    )
