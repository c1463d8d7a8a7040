"""`arm-tracker` on single placeholders that keep coming, and on real rewards like them."""

import numpy as np
import pytest

from agents.trackers.arm.placeholders import Placeholders, is_all_nines
from tests.test_agents.test_arm_tracker import coins, play, tracker
from tests.test_agents.test_arm_tracker_shops import PRICES, loss


def amounts(rng):
    means = rng.permutation([10, 10.2, 10.5, 11])
    return means, rng.normal(means, 1, (3000, 4))


def sales(rng):
    means = rng.permutation([1, 1.2, 1.4, 2.5])
    return means, (rng.random((8000, 4)) < means / PRICES) * PRICES.astype(float)


def spoilt(world, value, share, first=False):
    def spoil(rng):
        means, rewards = world(rng)
        rewards[rng.random(len(rewards)) < share] = value
        if first:
            rewards[0] = value
        return means, rewards

    return spoil


@pytest.mark.parametrize("first", [False, True], ids=["later", "from the first step"])
@pytest.mark.parametrize(
    ("value", "share"), [(9999, 0.01), (-999, 0.01), (1e6, 0.01), (2**31 - 1, 0.1)]
)
def test_placeholders_among_amounts_do_no_harm(value, share, first):
    assert loss(spoilt(amounts, value, share, first), 5) < 0.1


@pytest.mark.parametrize("value", [99_999, -999, 1e6])
def test_placeholders_among_sparse_sales_do_little_harm(value):
    assert loss(spoilt(sales, value, 0.01), 10) < 0.4


@pytest.mark.parametrize(("small", "rare"), [(199, 9999), (10, -99), (0.02, 50)])
def test_a_rare_sale_or_refund_is_no_placeholder(small, rare):
    agent = tracker(2)
    table = np.where(coins([0.03, 0.03], 4000, seed=1), rare, small * coins([0.3, 0.3], 4000))
    agent.warm_start([0, 1] * 4000, table.ravel())
    assert agent.belief()["means"] == pytest.approx(table.mean(axis=0), abs=0.012 * abs(rare))


def test_zeros_beside_nearly_equal_amounts_count():
    agent, rng = tracker(2), np.random.default_rng(0)
    table = coins([0.7, 0.75], 2000) * rng.choice([19.99, 20], (2000, 2))
    agent.warm_start([0, 1] * 2000, table.ravel())
    assert agent.belief()["means"] == pytest.approx(table.mean(axis=0), abs=0.5)


def test_a_price_of_four_nines_counts():
    agent = tracker(2)
    table = coins([0.2, 0.02], 3000) * [199, 9999]
    agent.warm_start([0, 1] * 3000, table.ravel())
    assert agent.belief()["means"][1] == pytest.approx(table[:, 1].mean(), rel=0.3)


@pytest.mark.parametrize("value", [-500, -999, 99_999])
def test_a_prize_or_penalty_that_one_arm_gives_more_often_counts(value):
    agent, table = tracker(2), np.random.default_rng(0).normal(10, 1, (8000, 2))
    table[coins([0.002, 0.03], 8000)] = value
    agent.warm_start([0, 1] * 8000, table.ravel())
    assert agent.belief()["means"][1] == pytest.approx(table[:, 1].mean(), rel=0.5)


def test_a_prize_that_all_arms_give_counts_beside_clicks():
    agent = tracker(2)
    table = np.where(coins([0.005, 0.02], 12_000, seed=1), 500, coins([0.5, 0.4], 12_000))
    agent.warm_start([0, 1] * 12_000, table.ravel())
    assert agent.belief()["means"] == pytest.approx(table.mean(axis=0), rel=0.35)


def test_an_arm_that_gives_nothing_but_a_placeholder_is_dropped():
    table = np.random.default_rng(0).normal([10, 11, 12], 1, (3000, 3))
    table[1000:, 2] = -9999
    assert np.sum(play(tracker(3), table)[1000:] == 2) < 40


def test_which_numbers_are_rows_of_nines():
    assert all(map(is_all_nines, [9999.0, 999_999_999_999.0, -999.0, -99_999.0]))
    assert not any(map(is_all_nines, [0.0, -1.0, -99.0, 999.0, 9999.5, 10_000.0, 19_999.0, 1e100]))


def test_the_evidence_that_arms_differ_worked_by_hand():
    placeholders = Placeholders(3)
    placeholders.sightings[:], placeholders.pulls[:] = [4, 1, 0], [10, 20, 70]
    assert placeholders.evidence() == pytest.approx(4 * np.log(0.4 / 0.05) - 2)
