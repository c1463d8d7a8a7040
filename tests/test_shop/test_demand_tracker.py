"""`demand-tracker`: its mathematics by brute force, and its behaviour."""

import numpy as np
import pytest

import agents
import evaluation
from agents.shop.tracker import terms
from agents.shop.tracker.anchors import Anchors
from agents.shop.tracker.belief import Belief
from agents.shop.tracker.counts import after_first_sale
from agents.shop.tracker.factors import Equations, spread
from agents.shop.tracker.outlook import mean_above
from agents.shop.tracker.priors import Priors
from bandit_envs.shop.env import CatalogueEnv


def started(name="demand-tracker", seed=0, **shop):
    env = CatalogueEnv(**shop)
    agent = agents.make(name, env.action_space, seed, observation_space=env.observation_space)
    return env, agent, env.reset(seed=seed)[0]


def test_a_prior_is_exchanged_as_if_it_had_been_there_from_the_start():
    rng, beliefs = np.random.default_rng(0), []
    rows, values = rng.normal(size=(5, 2, 1)), rng.normal(size=5)
    for variance in (0.5, 3.0):
        beliefs.append(belief := Belief(np.ones((2, 1)), np.diag([1, variance])[..., None]))
        for row, value in zip(rows, values, strict=True):
            covariance, doubt = belief.along(row)
            belief.observe(covariance, value - belief.value(row), 1 / (doubt + 1))
    beliefs[0].reweigh(1, np.ones(1), np.array([1 / 3 - 1 / 0.5]))
    precision = np.diag([1, 1 / 3]) + rows[..., 0].T @ rows[..., 0]
    mean = np.linalg.solve(precision, np.array([1, 1 / 3]) + rows[..., 0].T @ values)
    for belief in beliefs:
        assert belief.mean[:, 0] == pytest.approx(mean)
        assert belief.covariance[..., 0] == pytest.approx(np.linalg.inv(precision))


def test_eliminating_categories_solves_the_whole_system():
    rng = np.random.default_rng(0)
    shop, y = np.c_[np.ones(12), rng.normal(size=12)], rng.normal(size=12)
    groups = np.eye(3)[np.arange(12) % 3]
    found = Equations(shop.T @ shop, shop.T @ y, shop.T @ groups, groups.T @ y).solution(
        np.ones(2), np.zeros(2), 0.5
    )
    both = np.c_[shop, groups]
    covariance = np.linalg.inv(both.T @ both + np.diag([1, 1, 4, 4, 4]))
    assert [*found.mean, *found.categories] == pytest.approx(covariance @ both.T @ y)
    assert found.covariance == pytest.approx(covariance[:2, :2])


def test_the_small_formulas_match_simulation():
    rng = np.random.default_rng(0)
    seen = rng.normal(0, np.hypot(0.5, 0.2), 3000)
    assert spread(np.full(3000, 25), 25 * seen, 0.1, 1) == pytest.approx(0.5, rel=0.15)
    draws = rng.normal(0, 2, 200_000)
    assert mean_above(1, np.zeros(1), 2) == pytest.approx(draws[draws > 1].mean(), rel=0.01)
    units = rng.poisson(rng.gamma(4, 0.8 / 4, 200_000))
    assert after_first_sale(0.8, 0.25) == pytest.approx(units[units > 0].mean() - 1, rel=0.02)


def test_the_slopes_are_the_derivatives_of_the_terms():
    u, rise, promo = np.array([0.3]), np.array([[0.2], [-0.4]]), np.ones(1)
    anchors = Anchors(1, 1, Priors())
    low, high = (
        terms.values(0, (1 + u) * f - 1, anchors, rise, promo, np.ones((1, 1)))
        for f in (1, 1 + 1e-6)
    )
    assert terms.slopes(u, rise, promo, 12) == pytest.approx((low - high) / 1e-6, abs=1e-4)


def test_the_best_price_tops_its_own_curve_starts_at_todays_and_follows_a_cost():
    _, agent, seen = started(products=12, history=60, promotions=0, cost_changes=0, mispricing=0.05)
    agent.act(seen)
    outlook = agent.outlook
    for factor in (0.99, 1.01):
        assert (outlook.profit(outlook.best) > outlook.profit(outlook.best * factor)).all()
    assert np.abs(outlook.best / seen["price"][-1] - 1).mean() < 0.03
    agent.act(seen | {"next_cost": seen["next_cost"] * 1.2})
    assert (agent.outlook.best > 1.03 * outlook.best).all()


def test_the_variance_of_one_elasticity_is_the_same_as_a_total():
    _, agent, seen = started(products=6, categories=2, history=30)
    agent.act(seen)
    outlook = agent.outlook
    assert [outlook.total_variance(one) for one in np.eye(6)] == pytest.approx(outlook.doubt**2)
    assert outlook.total_variance(np.ones(6)) > 1.5 * (outlook.doubt**2).sum()


def test_it_loses_less_than_its_rivals_and_they_less_than_holding():
    rivals = ["elasticity-regression", "controlled-variance", "moving-window"]
    env = "Catalogue-v0(products=40, history=40, horizon=150, pricing='markup', overpricing=-0.1)"
    runs = evaluation.benchmark(env, ["demand-tracker", "hold-price", *rivals], runs=2, jobs=1).runs
    lost = runs.groupby("agent")["percent_lost"].mean()
    assert lost["demand-tracker"] < 0.9 * lost[rivals].min()
    assert lost[rivals].max() < lost["hold-price"]


def test_slow_sellers_and_new_products_borrow_the_elasticity_of_their_category():
    env, agent, seen = started(
        products=60, categories=1, history=20, units=(0.05, 100), pricing="markup", launches=0.3,
        horizon=10_000, overpricing=0, seed=2,
    )  # fmt: skip
    agent.act(seen)
    before = agent.outlook.elasticity
    for _ in range(80):
        seen = env.step(agent.act(seen))[0]
    true, quiet = env.shop.products.elasticity, seen["units"].sum(axis=0) < 5
    errors = [np.abs(e - true)[quiet].mean() for e in (before, agent.outlook.elasticity)]
    assert errors[1] < 0.7 * errors[0]


def test_controlled_variance_keeps_out_of_its_taboo_interval():
    env, agent, seen = started("controlled-variance(variance=0.001)", products=3, max_change=None)
    played = []
    for _ in range(50):
        played.append(seen["price"][-1] / env.shop.products.price)
        seen = env.step(agent.act(seen))[0]
    assert (np.var(played, axis=0) > 0.99 * 0.001 / 50**0.5).all()
