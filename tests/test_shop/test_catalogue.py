"""`Catalogue-v0`."""

import gymnasium as gym
import numpy as np
import pytest

import evaluation
from bandit_envs.shop.curves import SHAPES
from bandit_envs.shop.env import CatalogueEnv
from benchmarks.shop import problems
from benchmarks.shop_sample import sales_of


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_curve_has_its_elasticity_and_its_best_price(shape):
    e, cost, grid = np.array(2.5), np.array(0.7), np.linspace(0.7, 3, 23_001)
    assert shape.demand(np.array(1.0), e) == pytest.approx(1)
    assert np.log(shape.demand(np.exp(1e-6), e)) == pytest.approx(-2.5e-6, rel=1e-4)
    best = grid[((grid - cost) * shape.demand(grid, e)).argmax()]
    assert shape.best(cost, e) == pytest.approx(best, abs=1e-4)


def test_the_best_prices_of_substitutes_beat_all_others():
    env = CatalogueEnv(3, 1, history=2, substitutes=0.4, stock_outs=0)
    env.reset(seed=0)
    shop = env.shop
    tried = shop.best * np.random.default_rng(0).lognormal(0, 0.03, (300, 3))
    profits = [
        shop.world.demand(prices, shop.offered) @ (prices - shop.world.cost)
        for prices in (shop.best, *tried.clip(*shop.allowed(None)))
    ]
    assert np.argmax(profits) == 0


def test_the_oracle_loses_nothing_and_others_keep_the_rules_in_the_same_world():
    oracle, wild = (CatalogueEnv(8, history=5, jumps=12, cost_changes=30) for _ in range(2))
    seen, rng = [env.reset(seed=3)[0] for env in (oracle, wild)][1], np.random.default_rng(0)
    for _ in range(40):
        truth = oracle.step(oracle.shop.ideal)[4]
        before, copy = seen, seen["units"].copy()
        seen, profit, _, _, info = wild.step(rng.uniform(0, 50, 8))
        assert truth["regret"] == 0 < info["regret"]
        assert truth["best_price"] == info["best_price"]
        assert np.array_equal(before["units"], copy)
        assert np.array_equal(before["units"][1:], seen["units"][:-1])
        price, cost = seen["price"][-1], seen["cost"][-1]
        assert profit == pytest.approx((price - cost) @ seen["units"][-1])
        assert ((abs(price / before["price"][-1] - 1) < 0.1001) | (price == cost)).all()
        assert (price >= cost).all()


def test_the_history_has_steady_prices_cut_for_promotions_and_overdispersed_counts():
    seen = CatalogueEnv(40, history=200, promotions=0.2, stock_outs=0.1).reset(seed=0)[0]
    relative, promo = seen["price"] / seen["price"][-1], seen["promo"] > 0
    assert relative[~promo].std() < 0.03
    assert relative[promo].mean() == pytest.approx(0.8, abs=0.02)
    assert (promo.mean(), seen["in_stock"].mean()) == pytest.approx((0.2, 0.9), abs=0.04)
    assert not seen["units"][seen["in_stock"] == 0].any()
    assert np.median(seen["units"].var(axis=0) / seen["units"].mean(axis=0)) > 2


def test_holding_loses_nothing_where_prices_are_right():
    suite = problems()
    assert len(suite) > 10
    runs = evaluation.benchmark(
        suite["already-right"], "hold-price", runs=2, horizon=9, jobs=1
    ).runs
    assert runs["percent_lost"].max() < 1e-9


def test_a_world_is_fitted_to_a_table_and_called_a_simulation(tmp_path):
    real = CatalogueEnv(10, history=300, horizon=300, curve="power", units=(20, 80), wander=0,
                        jumps=0, sensitivity=0, popularity=0, max_change=None)  # fmt: skip
    today, rng = real.reset(seed=0)[0]["price"][-1], np.random.default_rng(0)
    for _ in range(300):
        seen = real.step(today * rng.uniform(0.85, 1.15, 10))[0]
    sales_of(seen).to_csv(tmp_path / "mine.csv", index=False)
    env = gym.make("Catalogue-v0", file=tmp_path / "mine.csv")
    env.reset(seed=0)
    fitted, true = env.assortment.typical, real.shop.products
    assert env.note.startswith("A simulation fitted to mine.csv")
    assert fitted.elasticity == pytest.approx(true.elasticity, abs=0.7)
    assert fitted.lift.mean() == pytest.approx(true.lift.mean(), abs=0.1)
    assert fitted.dispersion.mean() == pytest.approx(true.dispersion.mean(), abs=0.05)
    assert fitted.weekdays.mean(axis=1).argmax() == true.weekdays.mean(axis=1).argmax()
    assert env.step(fitted.price)[4]["regret"] > 0
