"""`DailyTraffic-v0`."""

import gymnasium as gym
import numpy as np
import pytest

from bandit_envs.traffic import levels, sales
from evaluation.experiments import config
from tests.splits import play

BUSY = {"segments": 3, "turnover": True, "drift": ["switch", "novelty"], "skew": 1, "lag": 1}


def test_the_world_does_not_depend_on_the_weights():
    runs = [play(name, horizon=15, **BUSY)[2] for name in ("random", "even-split")]
    for (_, seen, info), (_, other, other_info) in zip(*runs, strict=True):
        assert np.array_equal(info["rates"], other_info["rates"])
        assert np.array_equal(seen["offered"], other["offered"])
        assert np.array_equal(seen["visits"].sum(axis=1), other["visits"].sum(axis=1))


def test_regret_is_what_the_weights_lose_and_only_arms_on_offer_are_shown():
    env = gym.make("DailyTraffic-v0", turnover=True)
    assert env.reset(seed=0)[0]["offered"].tolist() == [1, 1, 0, 0, 0, 0]
    seen, reward, _, _, info = env.step(np.array([0.1, 0.3, 1, 1, 1, 1]))
    assert info["weights"] == pytest.approx([0.25, 0.75, 0, 0, 0, 0])
    lost = info["rates"][:2].max() - info["weights"] @ info["rates"]
    assert info["regret"] == pytest.approx(seen["visits"].sum() * lost)
    assert (reward, seen["visits"][2:].sum()) == (seen["conversions"].sum(), 0)
    assert env.step(np.zeros(6))[4]["weights"][:2].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("booked", ["visit", "arrival"])
def test_late_revenue_all_arrives_in_the_end(booked):
    _, _, days = play("even-split", lag=2, skew=1, booked=booked, level="flat", drift="none")
    paid = [seen["revenue"].sum() + np.sum(seen.get("late_revenue", 0)) for _, seen, _ in days]
    due = [seen["visits"] @ info["rates"] for _, seen, info in days]
    assert sum(paid[10:]) == pytest.approx(sum(due[10:]), rel=0.02)
    assert paid[0] == pytest.approx(due[0] / 3, rel=0.25)


@pytest.mark.parametrize("orders", [3, 5000])
def test_revenue_has_the_moments_of_its_orders(orders):
    totals = sales.revenue(np.full(50_000, orders), 0.7, np.random.default_rng(0))
    assert totals.mean() == pytest.approx(orders, rel=0.01)
    assert totals.var() == pytest.approx(orders * np.expm1(0.49), rel=0.05)


def test_the_real_level_is_followed_and_credited():
    env, _, days = play("even-split", level="asos", drift="none", spread=0, horizon=10)
    seen = [round(info["rates"][0] / env.rate, 3) for *_, info in days]
    assert seen in [experiment[:10] for experiment in levels.asos_experiments()]
    assert "ASOS" in env.note


def test_every_problem_of_the_suite_is_played_by_every_agent_that_splits():
    plan = config.suite("traffic").played_by(["split-tracker", "growthbook"]).plan()
    assert (len(plan.pairs), plan.skipped) == (30, [])
