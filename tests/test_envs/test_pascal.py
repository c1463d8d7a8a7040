"""Each PASCAL-style task has the shape that its description states."""

import numpy as np
import pytest

from bandit_envs.arms.pascal import LADDER, TASKS, PascalStyleEnv

DAY, DAYS = 24, 280


def rates(task, seed=0, block_size=1000):
    env = PascalStyleEnv(task, day=DAY, horizon=DAY * DAYS)
    env.block_size = block_size
    env.reset(seed=seed)
    blocks = [env.next_block() for _ in range(0, env.horizon, block_size)]
    return np.concatenate([block.states[block.changed.cumsum()] for block in blocks])


@pytest.mark.parametrize("task", TASKS)
def test_rates_are_chances_that_follow_from_the_seed_alone(task):
    first = rates(task)
    assert first.shape == (DAY * DAYS, 5)
    assert 0 < first.min() < first.max() < 1
    assert np.array_equal(first, rates(task, block_size=77))
    assert not np.array_equal(first, rates(task, seed=1))


@pytest.mark.parametrize(("task", "changes"), [("constant", 0), ("frequent-swaps", DAYS / 2)])
def test_the_ladder_is_dealt_out(task, changes):
    table = rates(task)
    assert (np.sort(table) == LADDER).all()
    assert np.diff(table, axis=0).any(axis=1).sum() == pytest.approx(changes, rel=0.05)


@pytest.mark.parametrize(
    ("task", "period", "lead"), [("daily", 1, 0.4), ("weekly", 7, 0.4), ("weekly-close", 7, 0.06)]
)
def test_the_gaps_between_options_cycle(task, period, lead):
    table = rates(task)
    gaps = table - table[:, :1]
    np.testing.assert_allclose(gaps[period * DAY :], gaps[: -period * DAY], atol=1e-9)
    np.testing.assert_allclose(gaps[period * DAY // 2 :], -gaps[: -period * DAY // 2], atol=1e-9)
    assert lead / 2 < np.ptp(table, axis=1).max() <= lead


def test_bumps_are_smooth_and_each_option_leads_at_times():
    table = rates("long-bumps")
    assert np.abs(np.diff(table, axis=0)).max() < 0.11 / DAY
    assert set(table.argmax(axis=1)) == set(range(5))
