"""`split-tracker`: its mathematics, and what it promises."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import agents
import driftbandits
from agents.traffic.tracker import comparison
from agents.traffic.tracker.allocation import improvement, with_floor
from tests.splits import play, regret, steady, table


def test_two_arms_get_the_posterior_of_a_kalman_filter_on_their_difference():
    expected, variances = np.array([9000.0, 1000.0]), np.array([0.002, 0.0005])
    counts = expected * np.exp([0.01, -0.01])
    fit = comparison.compare(counts, expected, variances, 1, 0)
    prior, noise = variances.sum(), (1 / expected).sum()
    assert fit.moves[0] - fit.moves[1] == pytest.approx(0.02 * prior / (prior + noise), rel=0.01)
    posterior = comparison.posterior_variances(variances, fit).sum()
    assert posterior == pytest.approx(1 / (1 / prior + 1 / noise), rel=0.01)


def test_the_likelihood_is_the_negative_binomials_with_the_level_integrated_out():
    counts, levels = np.array([30.0, 12.0, 0.0]), np.exp(np.linspace(-2, 2, 2001))[:, None]

    def both(expected, variance):
        variances, shape = np.full(3, variance), 1 / variance
        fit = comparison.compare(counts, expected, variances, 1, 0)
        exact = stats.nbinom.pmf(counts, shape, shape / (shape + levels * expected)).prod(axis=1)
        return np.array([comparison.likelihood(counts, variances, fit)[1][0], np.log(exact.sum())])

    ours, exact = both(np.array([20.0, 20, 2]), 0.1) - both(np.array([25.0, 16, 1]), 0.001)
    assert ours == pytest.approx(exact, abs=0.05)


def test_the_gain_from_a_revision_and_the_floor_by_hand():
    gain = stats.norm(-0.1, 0.2).expect(lambda x: x, lb=0)
    assert improvement(np.array(0.1), np.array(0.04)) == pytest.approx(gain)
    floored = with_floor(np.array([[0.7, 0.3, 0.0]]), np.full((1, 3), 0.1))
    assert floored[0] == pytest.approx([0.625, 0.275, 0.1])


def test_simpsons_paradox_does_not_mislead_it():
    levels = np.repeat([2.0, 1.0], 10)[:, None]
    results = table(levels * [0.04, 0.046], np.repeat([[18_000, 2000], [2000, 18_000]], 10, axis=0))
    totals = results.groupby("arm")[["conversions", "visits"]].sum()
    assert (totals["conversions"] / totals["visits"]).idxmax() == "A"
    assert driftbandits.split(results)["weight"][1] > 0.95


def test_a_row_counts_by_its_size():
    rates, visits = steady(0.05, 0.04, days=11), np.full((11, 2), 50_000)
    rates[-1], visits[-1] = (0.0, 0.5), 6
    assert driftbandits.split(table(rates, visits))["weight"][0] > 0.95


def test_a_switch_after_a_long_calm_is_followed_within_days():
    rates = np.concatenate([steady(0.05, 0.04, 0.045, days=200), steady(0.05, 0.06, 0.045, days=4)])
    assert driftbandits.split(table(rates))["weight"][1] > 0.9


def test_a_newcomer_is_tried_by_its_promise():
    def share(*rates):
        return driftbandits.split(table(steady(*rates)), [*"ABCDEF", "new"])["weight"].iloc[-1]

    among_equals, beside_a_star = share(*[0.04] * 5, 0.042), share(*[0.04] * 5, 0.1)
    assert among_equals > 3 * beside_a_star > 0.003


def test_segments_are_pooled_as_far_as_they_agree():
    def thin_segment(others):
        parts = [table(steady(*rates), seed=s).assign(segment=s) for s, rates in enumerate(others)]
        thin = table(steady(0.05, 0.05), 2).assign(segment=9)
        return driftbandits.split(type(thin)(np.concatenate([*parts, thin]), columns=thin.columns))

    assert thin_segment([(0.04, 0.05)] * 4)["chance_best"].iloc[-1] > 0.95
    split = thin_segment([(0.04, 0.05), (0.05, 0.04)] * 2)
    assert 0.2 < split["chance_best"].iloc[-1] < 0.8
    assert (split["weight"][[1, 2, 5, 6]] > 0.95).all()


@pytest.mark.parametrize(("lag", "wait"), [(0, 0), (2, 1.8)])
def test_it_learns_how_late_conversions_are_booked(lag, wait):
    _, agent, _ = play("split-tracker", lag=lag, booked="arrival", horizon=25)
    assert agent.model.lag.mean_wait == pytest.approx(wait, rel=0.3)


def test_it_learns_an_arms_own_luck():
    rng = np.random.default_rng(0)
    results = table(0.05 * rng.lognormal(0, 0.15, (60, 4)), 10**6)
    assert driftbandits.split(results)["chance_best"].max() < 0.7


def test_equal_arms_under_a_swinging_level_are_seldom_told_apart():
    levels = np.random.default_rng(0).lognormal(0, 0.3, (30, 40, 1))
    tables = (table(level * [0.04, 0.04], seed=seed) for seed, level in enumerate(levels))
    assert sum(driftbandits.split(t)["chance_best"].max() > 0.95 for t in tables) <= 3


@pytest.mark.parametrize(
    "parameters",
    [
        {"visits": 1},
        {"visits": 10**10, "rate": 0.9, "spread": 2, "overdispersion": 1},
        {"visits": 30, "skew": 3, "segments": 5, "turnover": True, "lag": 3, "booked": "arrival"},
    ],
)
def test_every_arm_on_offer_keeps_a_weight_in_extreme_worlds(parameters):
    _, _, days = play("split-tracker", horizon=40, **parameters)
    for (_, seen, _), (weights, _, _) in itertools.pairwise(days):
        assert ((weights > 0) == seen["offered"]).all()
        assert weights.sum(axis=-1) == pytest.approx(1)


def test_it_loses_less_than_half_of_growthbooks_method():
    assert regret("split-tracker", 8) < 0.5 * regret("growthbook-top-one", 8)


def test_watching_many_arms_leaves_most_traffic_to_the_best():
    crowd = {"n_arms": 100, "drift": "none", "horizon": 40}
    assert regret("split-tracker", 2, **crowd) < 0.75 * regret("batch-thompson", 2, **crowd)


@pytest.mark.parametrize(
    ("prices", "rates", "untracked"),
    [
        ([1, 10, 100], [0.5, 0.08, 0.02], 0),
        ([5, 20, 100], [0.4, 0.05, 0.005], 0),
        ([1, 300], [1, 0.01], 0),
        ([1, 100], [1, 0.004], 0),
        ([1, 10, 100], [0.5, 0.08, 0.02], 20),
    ],
    ids=["dear", "cheap", "rare", "sure", "late start"],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_price_with_the_most_revenue_gets_the_traffic(prices, rates, untracked, seed):
    box, rng = gym.spaces.Box(0, 1, (len(prices),), np.float64), np.random.default_rng(seed)
    names = "visits", "conversions", "revenue", "offered"
    agent = agents.make(
        "split-tracker", box, observation_space=gym.spaces.Dict(dict.fromkeys(names, box))
    )
    visits = orders = np.zeros(len(prices))
    for day in range(untracked + 30):
        totals = visits, orders, orders * prices, np.ones(len(prices))
        weights = agent.act(dict(zip(names, totals, strict=True)))
        visits = rng.multinomial(1000, weights / weights.sum())
        orders = rng.binomial(visits, rates) * (day >= untracked)
    assert weights[np.multiply(prices, rates).argmax()] > 0.9
